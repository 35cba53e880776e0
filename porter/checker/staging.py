"""Gives a run a scratch copy of the files that it may read, so that it can't change the user's own."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from porter.program import Program

_LEVELS_UP = 3  # that a relative path may climb
_UNNAMED_FILES, _UNNAMED_BYTES = 500, 32 << 20
_SOURCE_SUFFIXES = frozenset(".cu .cuh .hip .c .cc .cpp .cxx .h .hh .hpp .hxx .inc .inl".split())
_PATH_IN_SOURCE = re.compile(r'"([^"\\\n%]{1,200})["%]')

Inputs = dict[Path, Path]  # the source of each file, by its path from the working folder


def find_inputs(program: Program, arguments: Sequence[str]) -> Inputs:
    """Files that the arguments or sources name, and others of the program's folder up to a budget."""
    inputs: Inputs = {}
    words = [part for argument in arguments for part in {argument, argument.partition("=")[2]}]
    for word in words:
        inputs |= _named(program.root, word) | _named(Path.cwd(), word)
    for unit in program.units:
        with suppress(OSError):
            for word in set(_PATH_IN_SOURCE.findall(unit.path.read_text(errors="surrogateescape"))):
                if Path(word).suffix not in _SOURCE_SUFFIXES:
                    inputs = _named(program.root, word) | inputs
    return dict(_some_files(program.root, Path())) | inputs


def _named(base: Path, word: str) -> Inputs:
    relative = Path(os.path.normpath(word.replace("\0", "")))
    if relative.is_absolute() or relative.name in ("", "..") or relative.parts.count("..") > _LEVELS_UP:
        return {}
    if os.path.isdir(base / relative):
        return {relative: base / relative, **dict(_some_files(base / relative, relative))}
    return {relative: base / relative} if os.path.isfile(base / relative) else {}


def _some_files(folder: Path, relative: Path) -> Iterator[tuple[Path, Path]]:
    """Breadth first, so that the budget goes to the nearest."""
    queue, seen, room = [(folder, relative)], 0, _UNNAMED_BYTES
    for source, target in queue:
        with suppress(OSError):
            for entry in sorted(os.scandir(source), key=lambda entry: entry.name):
                if entry.name.startswith(".") or Path(entry.name).suffix in _SOURCE_SUFFIXES:
                    continue
                if (seen := seen + 1) > _UNNAMED_FILES:
                    return
                if entry.is_dir():
                    queue.append((Path(entry), target / entry.name))
                    yield target / entry.name, Path(entry)
                elif entry.is_file() and entry.stat().st_size <= room:
                    room -= entry.stat().st_size
                    yield target / entry.name, Path(entry)


class Stage:
    def __init__(self, top: Path, inputs: Inputs) -> None:
        self._top = top
        self.working_folder = top.joinpath(*["porter"] * _LEVELS_UP)
        self.working_folder.mkdir(parents=True)
        for relative, source in inputs.items():
            target = Path(os.path.normpath(self.working_folder / relative))
            with suppress(OSError):  # the program will say that it misses the file
                (target if source.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
                if not source.is_dir():
                    shutil.copyfile(source, target)
                    os.utime(target, (0, 0))

    def written_files(self) -> dict[str, Path]:
        paths = (Path(folder, name) for folder, _, names in os.walk(self._top) for name in names)
        return {
            os.path.relpath(path, self.working_folder): path
            for path in paths
            if not path.is_symlink() and path.is_file() and path.stat().st_mtime
        }
