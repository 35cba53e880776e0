"""Runs clang on a unit, after a prelude that is compiled once and cached."""

from __future__ import annotations

import ctypes
import hashlib
import os
import re
import threading
from collections.abc import Mapping, Sequence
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
from porter.frontends.clang.repairs import Repairs, Spot, by_text, is_harmless
from porter.program import Program, Unit
from porter.source import read_bytes, replaced_texts

_RECORD_PREPROCESSING, _INCOMPLETE, _FOR_SAVING, _KEEP_GOING = 0x1, 0x2, 0x10, 0x200
_ERROR = 3
_KEPT_PRELUDES = 8
_MOST_REPAIRS = 3
_WIDE_FILE = re.compile(r"byte order mark detected in '(.*)'")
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

    def __init__(self, path: Path, words: Sequence[str], options: int, contents: Mapping[str, bytes]) -> None:
        """`contents` are read in place of the files with those paths."""
        # Leaving out the prelude's declarations also makes libclang list every instantiated function.
        self._index = call.createIndex(1, 0)
        self.handle = Handle()
        line = (c_char_p * len(words))(*map(os.fsencode, words))
        files = (_Replacement * len(contents))(
            *(_Replacement(os.fsencode(name), text, len(text)) for name, text in contents.items())
        )
        call.parseTranslationUnit2(
            self._index, os.fsencode(path), line, len(words), files, len(files), options, byref(self.handle)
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
                if not is_harmless(message):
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


def file_path(file: int | None) -> str:
    name = call.getFileName(c_void_p(file)).take() if file else ""
    plain = os.path.abspath(name) if name else ""
    passes_link = ".." in name and os.path.realpath(plain) != os.path.realpath(name)
    return os.path.realpath(name) if passes_link else plain


def parse(program: Program, unit: Unit, appended: str = "") -> Parsed:
    """Parses again for as long as there is text to repair. `appended` is read at the end of the unit."""
    library = flags.library_folders(unit)
    repairs = Repairs()
    own = os.path.realpath(unit.path)
    repairs.texts = {
        path: by_text(Path(path), text) for path, text in replaced_texts().items() if path != own
    }
    repairs.texts[os.path.abspath(unit.path)] = (
        by_text(unit.path, read_bytes(unit.path)) + f"\n\n{appended}".encode()
    )
    parsed = _parse_once(program, unit, repairs)
    for _ in range(_MOST_REPAIRS):
        if not _repair(parsed, repairs, library):
            break
        parsed.close()
        parsed = _parse_once(program, unit, repairs)
    return parsed


def _repair(parsed: Parsed, repairs: Repairs, library: tuple[str, ...]) -> bool:
    """Whether it changed anything."""
    complaints = parsed.complaints()
    paths = list(map(file_path, parsed.included_files()))
    paths += [os.path.abspath(wide[1]) for one in complaints if (wide := _WIDE_FILE.search(one.message))]
    as_read = dict(repairs.texts)
    for path in paths:
        is_read = path in as_read or os.path.realpath(path) in replaced_texts()
        if not is_read and not path.startswith(library):
            with suppress(PorterError):  # clang has its own complaint about such a file
                content = read_bytes(Path(path))
                repairs.texts[path], as_read[path] = by_text(Path(path), content), content

    def spot(location: Location) -> Spot:
        """In the definition of a macro, if that is the user's."""
        spots = [Spot(file_path(file), offset) for file, offset in (location.spelled(), location.written())]
        return spots[0] if spots[0].path in repairs.texts else spots[1]

    for complaint in complaints:
        repairs.answer(complaint.message, spot(complaint.location), list(map(spot, complaint.notes)))
    return repairs.texts != as_read


def _parse_once(program: Program, unit: Unit, repairs: Repairs) -> Parsed:
    shared = flags.prelude_flags(program, unit)
    own = flags.unit_flags(program, unit) + [
        f"-D{name.decode()}={body.decode()}" for name, body in repairs.macros.items()
    ]
    for is_stale in (False, True):
        words = [*shared, "-include-pch", str(_prelude(shared, is_stale)), *own]
        parsed = Parsed(unit.path, words, _RECORD_PREPROCESSING | _KEEP_GOING, repairs.texts)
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
    # From C++20 on clang has modules, and then refuses a header that was not recorded as its user is.
    has_modules = any(word.startswith("-std=gnu++2") for word in words)
    parsed = Parsed(flags.PRELUDE, words, _INCOMPLETE | _FOR_SAVING | _RECORD_PREPROCESSING * has_modules, {})
    try:
        if not parsed.handle:
            raise PorterError("libclang can't read porter's declarations of CUDA")
        for complaint in parsed.complaints():
            name = file_path(complaint.location.expanded()[0])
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
