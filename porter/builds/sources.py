"""Guess a build from the sources alone: one program for each `main`, with the units that lie near it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from porter.builds.build import SourceDialect
from porter.program import Language, Program, Unit

UNIT_SUFFIXES = frozenset({".cu", ".hip", ".c", ".cpp", ".cc", ".cxx", ".c++", ".C"})
HEADER_SUFFIXES = frozenset({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".tpp", ".ipp"})

_BYTES_READ = 32 << 20
# Patterns stay uncompiled until used: a single .cu file needs few of them.
_INCLUDE = rb'#[ \t]*include[ \t]*([<"])([^>"\n]+)[>"]'
_MAIN = rb"main(?<![\w.:>]main)\s*\([^;{]{0,400}\{"
_DEVICE_CODE = rb"__(?:global|device)__|<<<"
_OF_HIP = rb'#[ \t]*include[ \t]*[<"]hip/|\bhip[A-Z]'
_OF_CUDA = rb'#[ \t]*include[ \t]*[<"]cuda|\bcuda[A-Z]'
_NOT_CODE = rb"//.*|/\*(?s:.*?)(?:\*/|\Z)|\"[^\"\\\n]*(?:\\.[^\"\\\n]*)*\"?|'\\?.'"


def has_main(program: Program) -> bool:
    """Whether a unit, or a file that one includes, defines `main`."""
    pending = [(unit.path, unit) for unit in program.units]
    seen = {path for path, _ in pending}
    for path, unit in pending:
        text = _searchable(path)
        if _defines_main(text):
            return True
        for name, _ in _includes(text):
            places = (os.path.realpath(folder / name) for folder in (path.parent, *unit.include_dirs))
            found = next((Path(place) for place in places if os.path.isfile(place)), None)
            if found and found not in seen:
                seen.add(found)
                pending.append((found, unit))
    return False


def _searchable(path: Path) -> bytes:
    """An unreadable file looks empty here; whatever reads it in earnest reports the cause."""
    try:
        with open(path, "rb") as file:
            return file.read(min(_BYTES_READ, os.fstat(file.fileno()).st_size)).replace(b"\0", b"")  # UTF-16
    except OSError:
        return b""


def _in_code(pattern: bytes, text: bytes) -> Iterator[re.Match[bytes]]:
    """The matches outside comments and literals. Lexing is slow, so it covers only what leads up to one."""
    position = 0  # known to lie in code
    for found in re.finditer(pattern, text):
        start = found.start()
        if start < position:
            continue
        opening = text.rfind(b"/*", position, start)
        is_closed = opening < 0 or text.find(b"*/", opening + 2, start) > 0
        line = text.rfind(b"\n", position, start) + 1
        if is_closed and text.find(b"*/", max(position, line), start) < 0:
            position = max(position, line)
        if any(text.find(mark, position, start) >= 0 for mark in b"/\"'"):
            position = _first_code_from(start, text, position)
        if position <= start:
            position = found.end()
            yield found


def _first_code_from(start: int, text: bytes, position: int) -> int:
    for skipped in re.compile(_NOT_CODE).finditer(text, position):
        if skipped.end() > start:
            return skipped.end() if skipped.start() < start else start
    return start


def _defines_main(text: bytes) -> bool:
    return any(_in_code(_MAIN, text))


def has_device_code(path: Path) -> bool:
    return any(_in_code(_DEVICE_CODE, _searchable(path)))


def _includes(text: bytes) -> list[tuple[str, bool]]:
    """Each name, and whether it is in quotes."""
    return [(os.fsdecode(at[2]).replace("\\", "/"), at[1] == b'"') for at in _in_code(_INCLUDE, text)]


def stem(path: Path) -> str:
    """The name without its suffixes, of which HIP files often have two: `a.cu.hip`, `a.hip.cpp`."""
    return path.stem.removesuffix(".cu").removesuffix(".hip")


def macro_name(define: str) -> str:
    return define.partition("=")[0].partition("(")[0]


def guess_language(path: Path, dialect: SourceDialect) -> Language:
    if path.suffix == ".c":
        return dialect if has_device_code(path) else "c"
    if dialect == "hip" or path.suffix not in UNIT_SUFFIXES - {".cu", ".hip"}:
        return dialect
    return "cuda" if has_device_code(path) else "c++"


def are_plainly_cuda(units: Sequence[Path]) -> bool:
    """Whether these name CUDA's runtime, and never HIP's. Kernels alone may be either."""
    texts = list(map(_searchable, units))
    if any(".hip" in unit.suffixes for unit in units) or any(any(_in_code(_OF_HIP, text)) for text in texts):
        return False
    return any(any(_in_code(_OF_CUDA, text)) for text in texts)


def hip_twin(path: Path) -> Path:
    """The port of `path` that a renaming tool left beside it or in its place, or else `path`."""
    names = (f"{path.stem}.hip", f"{path.name}.hip", f"{path.stem}.hip.cpp")
    return next((path.with_name(name) for name in names if os.path.isfile(path.with_name(name))), path)


def walk(folder: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """The sources and headers that count."""
    from porter.selection import Selection  # late: one file needs none

    for name in Selection(folder).files(skip):
        suffix = os.path.splitext(name)[1]
        if (suffix in UNIT_SUFFIXES or suffix in HEADER_SUFFIXES) and os.path.isfile(name):
            yield Path(name)


def guess_programs(folder: Path, files: Sequence[Path], dialect: SourceDialect) -> list[Program]:
    if dialect == "hip":
        files = [path for path in files if hip_twin(path) == path]
    else:
        files = [path for path in files if ".hip" not in path.suffixes]
    graph = IncludeGraph(files)
    paths = [path for path in files if path.suffix in UNIT_SUFFIXES and path not in graph.included]
    if not paths:  # a header-only library
        paths = [path for path in files if path not in graph.included]
    units = [Unit(path, guess_language(path, dialect), graph.include_dirs(path)) for path in paths]
    return group(folder, units, graph)


def group(folder: Path, units: Sequence[Unit], graph: IncludeGraph) -> list[Program]:
    """Give each unit without a `main` to the programs that likeliest need it."""
    members = {unit: [unit] for unit in units if graph.has_main(unit.path)}
    homes: dict[Path, list[Unit]] = {}
    users: dict[Path | str, list[Unit]] = {}
    for main in members:
        homes.setdefault(main.path.parent, []).append(main)
        for mark in graph.marks_of(main.path, as_user=True) if len(members) > 1 else ():
            users.setdefault(mark, []).append(main)
    unclaimed = []
    for unit in units:
        if unit in members:
            continue
        neighbours = next((homes[parent] for parent in unit.path.parents if parent in homes), [])
        owners: Collection[Unit] = neighbours or members
        if len(owners) > 1:
            found = {
                main for mark in graph.marks_of(unit.path, as_user=False) for main in users.get(mark, ())
            }
            home = neighbours[0].path.parent if neighbours else None
            owners = [main for main in found if home in (None, main.path.parent)] or neighbours
        for main in owners:
            members[main].append(unit)
        if not owners:
            unclaimed.append(unit)
    programs = [
        Program(stem(main.path), folder if len(members) == 1 else main.path.parent, tuple(linked))
        for main, linked in members.items()
    ]
    if unclaimed:
        name = stem(unclaimed[0].path) if len(unclaimed) == 1 else folder.name
        programs.append(Program(name, folder, tuple(unclaimed)))
    return programs


class IncludeGraph:
    """Which of a folder's files include which, ignoring conditions."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._includes: dict[Path, list[tuple[str, bool]]] = {}
        self._mains: set[Path] = set()
        for path in files:
            text = _searchable(path)
            self._includes[path] = _includes(text)
            if _defines_main(text):
                self._mains.add(path)
        self._by_name: dict[str, list[Path]] = {}
        for path in self._includes:
            self._by_name.setdefault(path.name, []).append(path)
        self._edges = {path: dict(self._resolve(path)) for path in self._includes}
        self._closures: dict[Path, list[Path]] = {}
        self.included = {file for path, edges in self._edges.items() for file in edges if file != path}

    def has_main(self, path: Path) -> bool:
        return not self._mains.isdisjoint(self._closure(path))

    def include_dirs(self, path: Path) -> tuple[Path, ...]:
        needed = (folder for file in self._closure(path) for folder in self._edges[file].values())
        return tuple(dict.fromkeys(folder for folder in needed if folder))

    def marks_of(self, path: Path, *, as_user: bool) -> set[Path | str]:
        """A user shares one with a unit if it includes a header named after it, or one of its headers."""
        headers = self._closure(path)[1:]
        return {*headers, *map(stem, headers if as_user else [path])}

    def _closure(self, path: Path) -> list[Path]:
        if path not in self._closures:
            reached, seen = [path], {path}
            for file in reached:
                reached += [other for other in self._edges[file] if other not in seen]
                seen.update(self._edges[file])
            self._closures[path] = reached
        return self._closures[path]

    def _resolve(self, path: Path) -> Iterator[tuple[Path, Path | None]]:
        """Each included file, and the folder that must be on the include path to find it."""
        for name, quoted in self._includes[path]:
            namesakes = self._by_name.get(name.rpartition("/")[2])
            if not namesakes:
                continue
            beside = Path(os.path.normpath(path.parent / name))
            if beside in self._includes:
                yield beside, None if quoted else path.parent
                continue
            parts = Path(name).parts
            matches = [(file, file.parents[len(parts) - 1]) for file in namesakes if _ends_with(file, parts)]
            if not quoted:  # <math.h> must not find a user's util/math.h
                matches = [match for match in matches if match[1].name in ("include", "inc")]
            if matches:
                yield max(matches, key=lambda match: len(os.path.commonpath([path, match[1]])))


def _ends_with(path: Path, parts: tuple[str, ...]) -> bool:
    return len(path.parts) > len(parts) and path.parts[-len(parts) :] == parts
