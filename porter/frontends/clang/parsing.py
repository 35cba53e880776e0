"""Runs clang on a unit, after a prelude that is compiled once and cached."""

from __future__ import annotations

import ctypes
import hashlib
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from ctypes import byref, c_char_p, c_uint, c_ulong, c_void_p
from functools import cache
from pathlib import Path
from typing import NamedTuple

from porter import cache as caches
from porter.errors import PorterError
from porter.files import discard
from porter.frontends.clang import flags
from porter.frontends.clang.cursors import Cursor, Location, Range
from porter.frontends.clang.native import Handle, call
from porter.program import Program, Unit

_RECORD_PREPROCESSING, _INCOMPLETE, _FOR_SAVING, _KEEP_GOING = 0x1, 0x2, 0x10, 0x200
_ERROR = 3
_KEPT_PRELUDES = 8
_prelude_lock = threading.Lock()


class Complaint(NamedTuple):
    """One of clang's errors. `notes` are where its notes point, such as the uses of a template."""

    message: str
    location: Location
    notes: tuple[Location, ...]


class _Replacement(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("content", c_char_p), ("length", c_ulong))


class _Ranges(ctypes.Structure):
    _fields_ = (("count", c_uint), ("ranges", ctypes.POINTER(Range)))


class Parsed:
    """A unit's tree. Its cursors are valid until it is closed."""

    def __init__(self, path: Path, words: Sequence[str], options: int, content: bytes | None = None) -> None:
        # Leaving out the prelude's declarations also makes libclang list every instantiated function.
        self._index = call.createIndex(1, 0)
        self.handle = Handle()
        name = os.fsencode(path)
        line = (c_char_p * len(words))(*map(os.fsencode, words))
        replaced = (None, 0) if content is None else (byref(_Replacement(name, content, len(content))), 1)
        call.parseTranslationUnit2(
            self._index, name, line, len(words), *replaced, options, byref(self.handle)
        )

    def close(self) -> None:
        call.disposeTranslationUnit(self.handle)
        call.disposeIndex(self._index)

    @property
    def root(self) -> Cursor:
        root: Cursor = call.getTranslationUnitCursor(self.handle)
        return root

    def complaints(self) -> list[Complaint]:
        found = []
        for index in range(call.getNumDiagnostics(self.handle)):
            diagnostic = call.getDiagnostic(self.handle, index)
            if call.getDiagnosticSeverity(diagnostic) >= _ERROR:
                notes = call.getChildDiagnostics(diagnostic)
                count = call.getNumDiagnosticsInSet(notes)
                places = (
                    call.getDiagnosticLocation(call.getDiagnosticInSet(notes, at)) for at in range(count)
                )
                message = call.getDiagnosticSpelling(diagnostic).take()
                found.append(Complaint(message, call.getDiagnosticLocation(diagnostic), tuple(places)))
        return found

    def included_files(self) -> list[int]:
        found: list[int] = []
        visitor = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint, c_void_p)
        call.getInclusions(self.handle, visitor(lambda file, *_: found.append(file)), None)
        return found

    def skipped(self, file: int) -> list[tuple[int, int]]:
        """The spans of a file that `#if` leaves out."""
        listed = call.getSkippedRanges(self.handle, c_void_p(file))
        ranges = listed.contents.ranges[: listed.contents.count]
        spans = [(span.start.expanded()[1], span.end.expanded()[1]) for span in ranges]
        call.disposeSourceRangeList(listed)
        return spans


def parse(program: Program, unit: Unit, appended: str = "") -> Parsed:
    """`appended` is read as if it stood at the end of the unit."""
    try:
        content = unit.path.read_bytes()
    except OSError as error:
        raise PorterError(f"{unit.path}: {error.strerror}") from error
    shared = flags.prelude_flags(program, unit)
    for is_stale in (False, True):
        words = [*shared, "-include-pch", str(_prelude(shared, is_stale)), *flags.unit_flags(program, unit)]
        changed = content + b"\n\n" + appended.encode() if appended else None
        parsed = Parsed(unit.path, words, _RECORD_PREPROCESSING | _KEEP_GOING, changed)
        if parsed.handle:
            return parsed
        parsed.close()
    raise PorterError(f"{unit.path}: libclang failed on this file")


def _prelude(words: tuple[str, ...], is_stale: bool) -> Path:
    """Clang itself refuses a precompiled header once a file in it has changed."""
    identity = repr((words, call.getClangVersion().take(), _headers_stamp()))
    path = caches.directory("clang") / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.pch"
    with _prelude_lock:
        if is_stale or not path.is_file():
            _compile_prelude(words, path)
    return path


@cache
def _headers_stamp() -> int:
    return max(path.stat().st_mtime_ns for path in flags.HEADERS.rglob("*.h"))


def _compile_prelude(words: tuple[str, ...], path: Path) -> None:
    parsed = Parsed(flags.PRELUDE, words, _INCOMPLETE | _FOR_SAVING)
    try:
        if not parsed.handle:
            raise PorterError("libclang can't read porter's declarations of CUDA")
        for complaint in parsed.complaints():
            file, _ = complaint.location.expanded()
            name = call.getFileName(c_void_p(file)).take()
            raise PorterError(f"{name}: libclang can't read this header: {complaint.message}")
        if call.saveTranslationUnit(parsed.handle, os.fsencode(path), 0):  # it renames a finished file
            raise PorterError(f"{path}: can't be written; set XDG_CACHE_HOME to a writable folder")
    finally:
        parsed.close()
    with suppress(OSError):
        for old in sorted(path.parent.glob("*.pch"), key=os.path.getmtime)[:-_KEPT_PRELUDES]:
            discard(old)


call.returning(Handle, "createIndex getDiagnostic getChildDiagnostics getDiagnosticInSet")
call.returning(ctypes.POINTER(_Ranges), "getSkippedRanges")
