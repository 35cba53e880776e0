"""Find the small data files that a program names, so that its port can run without the original."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from porter.port import Port, PortedFile
from porter.program import Program

FILE_LIMIT_BYTES = 4 << 20
TOTAL_LIMIT_BYTES = 32 << 20

_FILE_NAME = re.compile(rb'"((?:\./)?\w[\w /-]*\.\w{1,10})"')
_CODE_SUFFIXES = (".c", ".cc", ".cpp", ".cu", ".cuh", ".cxx", ".h", ".hh", ".hip", ".hpp", ".inc", ".inl")


def collect(
    originals: Sequence[Program], port: Port, copied: Iterable[PurePosixPath] = ()
) -> tuple[list[PortedFile], list[str]]:
    """Copies of the files whose relative paths are string literals, and notes on those left behind."""
    copies, notes = [], []
    room = TOTAL_LIMIT_BYTES
    taken = {*copied, *(file.path for file in port.files)}
    for source, path in _named_files(originals, port):
        if path in taken:
            continue
        taken.add(path)
        try:
            if source.stat().st_size > min(room, FILE_LIMIT_BYTES):
                notes.append(f"{source}: the program may read this file, which is too large to copy")
                continue
            copies.append(PortedFile(path, source.read_bytes(), source))
            room -= len(copies[-1].content)
        except OSError as error:
            notes.append(f"{source}: the program may read this file, which wasn't copied ({error.strerror})")
    return copies, notes


def names_in(source: bytes) -> list[str]:
    """The string literals that look like relative paths of data files."""
    names = map(os.fsdecode, dict.fromkeys(_FILE_NAME.findall(source)))
    return [name for name in names if not name.endswith(_CODE_SUFFIXES)]


def _named_files(originals: Sequence[Program], port: Port) -> Iterator[tuple[Path, PurePosixPath]]:
    ported_roots = {program.name: program.root.as_posix() for program in port.programs}
    roots = {
        program.root: ported_roots[program.name] for program in originals if program.name in ported_roots
    }
    for file in port.files if roots else ():
        names = names_in(file.content)
        if not names or file.source is None:
            continue
        for root in [parent for parent in file.source.parents if parent in roots] or roots:
            for name in names:
                source = root / name
                if os.path.isfile(source) and source.resolve().is_relative_to(root):
                    yield source, PurePosixPath(roots[root], name)
