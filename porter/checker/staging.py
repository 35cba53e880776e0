"""Gives a run a scratch copy of the files that it may read, so that it can't change the user's own."""

from __future__ import annotations

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from porter.errors import PorterError
from porter.program import Program

LEVELS_UP = 3  # that a relative path may climb
ROOT = Path("porter-root")  # in the working folder, it stands for / in arguments

_NEARBY_FILES, _NEARBY_BYTES = 500, 32 << 20
_COPIED_DATA_BYTES = 64 << 20
_SOURCE_SUFFIXES = frozenset(".cu .cuh .hip .c .cc .cpp .cxx .h .hh .hpp .hxx .inc .inl".split())
_PATH_IN_SOURCE = re.compile(r'"([^"\\\n%]{1,200})["%]')
_ABSOLUTE_ARGUMENT = re.compile(r"(-[A-Za-z]|[^=/]*=)?(/[^/\0][^\0]*)")
_SYSTEM_FOLDERS = ("/dev", "/proc", "/sys")
_UNREAD = 1_000_000_000  # an access time, in nanoseconds, that any read moves


class Input(NamedTuple):
    source: Path  # a file, or a folder, which is made empty
    reason: Literal["named", "data", "nearby"] = "named"


@dataclass
class Inputs:
    files: dict[Path, Input] = field(default_factory=dict)  # by their paths from the working folder
    arguments: tuple[str, ...] = ()  # in which absolute paths lead into the working folder
    notes: list[str] = field(default_factory=list)

    def add_named(self, base: Path, word: str) -> None:
        if (relative := within_reach(word.replace("\0", ""))) is None or relative.name in ("", ".."):
            return
        if os.path.isdir(base / relative):
            self.add_nearby(base / relative, relative)
        if os.path.isdir(base / relative) or os.path.isfile(base / relative):
            self.files[relative] = Input(base / relative)
        elif relative.parent.name not in ("", "..") and os.path.isdir(base / relative.parent):
            self.files.setdefault(relative.parent, Input(base / relative.parent))  # for a file to be written

    def add_nearby(self, folder: Path, relative: Path, *, with_sources: bool = False) -> None:
        entries = (one for one in _walk(folder, relative) if with_sources or not _is_source(one[0]))
        for target, source in _within_budget(entries):
            self.files.setdefault(target, Input(source, "nearby"))

    def add_data(self, given: Path, root: Path) -> None:
        """At each path by which a program might know it."""
        source = Path(os.path.abspath(given))
        places = [within_reach(os.path.relpath(source, base)) for base in (Path.cwd(), root)]
        if not (source.is_relative_to(Path.cwd()) or source.is_relative_to(root)):
            places.append(Path(source.name))
        for place in filter(None, dict.fromkeys(places)):
            self._add_all(source, place)

    def redirect(self, argument: str, data: Sequence[Path] = ()) -> str:
        """An absolute path may name an output, which must land where each run's can be told apart."""
        found = _ABSOLUTE_ARGUMENT.fullmatch(argument)
        path = Path(os.path.normpath(found[2] if found else "/"))
        if not found or len(path.parts) < 2 or not os.path.isdir(Path(*path.parts[:2])):
            return argument
        if any(map(path.is_relative_to, _SYSTEM_FOLDERS)) and not path.is_relative_to("/dev/shm"):
            return argument
        if not self.redirect_to_data(argument, data):
            if not os.path.isdir(path):
                self._add_with_neighbours(path)
            elif not self._add_if_small(path):
                self.notes.append(f"{path} is too large to copy, so nothing written there is compared")
                return argument
        return f"{found[1] or ''}{_under_root(path)}{'/' * argument.endswith('/')}"

    def redirect_to_data(self, argument: str, data: Sequence[Path]) -> bool:
        """Adds the folder of `data` in which the argument's absolute path lies, if there is one."""
        found = _ABSOLUTE_ARGUMENT.fullmatch(argument)
        for folder in (Path(os.path.abspath(one)) for one in data):
            if found and Path(os.path.normpath(found[2])).is_relative_to(folder):
                self._add_all(folder, _under_root(folder))
                return True
        return False

    def _add_all(self, source: Path, place: Path) -> None:
        for target, path in [(place, source), *_walk(source, place, hidden=True)]:
            if target not in self.files or self.files[target].reason == "nearby":
                self.files[target] = Input(path, "data")

    def _add_if_small(self, folder: Path) -> bool:
        entries = _walk(folder, _under_root(folder), hidden=True)
        first = [entry for entry, _ in zip(entries, range(_NEARBY_FILES + 1), strict=False)]
        if len(list(_within_budget(first))) < len(first):
            return False
        self.files[_under_root(folder)] = Input(folder)
        for target, source in first:
            self.files.setdefault(target, Input(source, "nearby"))
        return True

    def _add_with_neighbours(self, path: Path) -> None:
        """A file may refer to others beside it, and a name may be the stem of several."""
        folder = next(parent for parent in path.parents if os.path.isdir(parent))
        self.files.setdefault(_under_root(folder), Input(folder))
        if folder != path.parent:
            return
        neighbours = [(_under_root(one), one) for one in _entries(folder, False) if os.path.isfile(one)]
        for target, source in _within_budget(neighbours if os.path.isfile(path) else ()):
            self.files.setdefault(target, Input(source, "nearby"))
        for target, source in neighbours:
            if source.name.startswith(path.stem + ".") or source.name.startswith(path.name):
                self.files.setdefault(target, Input(source, "nearby"))
        if os.path.isfile(path):
            self.files[_under_root(path)] = Input(path)


def find_inputs(program: Program, arguments: Sequence[str], data: Sequence[Path] = ()) -> Inputs:
    """Files that the arguments or sources name, the data, and some others of the program's folder."""
    inputs = Inputs()
    for unit in program.units:
        with suppress(OSError):
            for word in sorted(set(_PATH_IN_SOURCE.findall(unit.path.read_text(errors="surrogateescape")))):
                if not _is_source(Path(word)):
                    inputs.add_named(program.root, word)
    for word in paths_in(arguments):
        inputs.add_named(program.root, word)
        inputs.add_named(Path.cwd(), word)
    inputs.add_nearby(program.root, Path())
    for folder in data:
        inputs.add_data(folder, program.root)
    inputs.arguments = tuple(inputs.redirect(argument, data) for argument in arguments)
    return inputs


def doubts_about(arguments: Sequence[str], data: Sequence[Path]) -> list[str]:
    """What a check with these arguments can't see."""
    inputs = Inputs()
    for argument in arguments:
        inputs.redirect(argument, data)
    return inputs.notes


def paths_in(arguments: Iterable[str]) -> list[str]:
    """Whatever may be one: an argument, or the value in `--name=value` or `-ovalue`."""
    parts = ((one, one.partition("=")[2], one[2:] * one.startswith("-")) for one in arguments)
    return list(dict.fromkeys(part for some in parts for part in some if part))


def within_reach(word: str) -> Path | None:
    """The path from the working folder, if it stays in the run's own."""
    relative = Path(os.path.normpath(word))
    return None if relative.is_absolute() or relative.parts.count("..") > LEVELS_UP else relative


def _under_root(path: Path) -> Path:
    return ROOT / path.relative_to("/")


def _is_source(path: Path) -> bool:
    return path.suffix in _SOURCE_SUFFIXES


def _entries(folder: Path, hidden: bool) -> list[Path]:
    with suppress(OSError):
        return [folder / name for name in sorted(os.listdir(folder)) if hidden or not name.startswith(".")]
    return []


def _walk(folder: Path, relative: Path, *, hidden: bool = False) -> Iterator[tuple[Path, Path]]:
    """Breadth first, so that a budget goes to the nearest. Links are followed, but not in circles."""
    queue = [(relative, folder, {os.path.realpath(folder)})]
    for target, source, above in queue:
        for entry in _entries(source, hidden):
            if os.path.isdir(entry):
                if (real := os.path.realpath(entry)) in above:
                    continue
                queue.append((target / entry.name, entry, {*above, real}))
            elif not os.path.isfile(entry):
                continue
            yield target / entry.name, entry


def _within_budget(entries: Iterable[tuple[Path, Path]]) -> Iterator[tuple[Path, Path]]:
    room = _NEARBY_BYTES
    for (target, source), _ in zip(entries, range(_NEARBY_FILES), strict=False):
        with suppress(OSError):
            if (size := 0 if source.is_dir() else source.stat().st_size) <= room:
                room -= size
                yield target, source


class Stage:
    def __init__(self, top: Path, files: dict[Path, Input], *, may_link: bool = False) -> None:
        """Large data is linked rather than copied if `may_link`, which says that runs can't write to it."""
        self._top = top
        self._copies: dict[str, tuple[int, ...]] = {}
        self.working_folder = top.joinpath(*["porter"] * LEVELS_UP)
        self.working_folder.mkdir(parents=True)
        room = _COPIED_DATA_BYTES
        for relative, (source, reason) in files.items():
            target = Path(os.path.normpath(self.working_folder / relative))
            try:
                (target if source.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
                if source.is_dir() or os.path.lexists(target):
                    continue
                size = source.stat().st_size
                if reason == "data" and may_link and size > room:
                    target.symlink_to(source.resolve())
                else:
                    room -= size * (reason == "data")
                    self._copy(source, target)
            except OSError as error:  # for the others, the program will say that it misses the file
                if reason == "data":
                    raise PorterError(
                        f"{source}: can't be given to the program ({error.strerror})"
                    ) from error

    def _copy(self, source: Path, target: Path) -> None:
        before = source.stat()
        shutil.copyfile(source, target)
        os.chmod(target, before.st_mode & 0o777 | 0o600)
        # Well in the past, so that a write shows; by the same for all, so that make sees the same order.
        os.utime(target, ns=(_UNREAD, max(0, before.st_mtime_ns - 3600 * 10**9)))
        self._copies[str(target)] = _identity(target.stat())

    def written_files(self) -> dict[str, Path]:
        """By the names that the user knows."""
        written = {}
        for path, status in regular_files(self._top):
            if self._copies.get(path) != _identity(status):
                name = os.path.relpath(path, self.working_folder)
                written[name.removeprefix(ROOT.name) if name.startswith(f"{ROOT}/") else name] = Path(path)
        return written

    def unread_files(self) -> set[Path]:
        """The copies that no program opened; none where the file system keeps no access times."""
        canary = self._top.with_name("canary")
        canary.write_bytes(b".")
        os.utime(canary, ns=(_UNREAD, 2 * _UNREAD))
        canary.read_bytes()
        if canary.stat().st_atime_ns == _UNREAD:
            return set()
        return {
            Path(os.path.relpath(path, self.working_folder))
            for path, status in regular_files(self._top)
            if path in self._copies and status.st_atime_ns == _UNREAD
        }

    def bytes_written(self) -> int:
        files = regular_files(self._top)
        return sum(status.st_size for path, status in files if self._copies.get(path) != _identity(status))

    def remove_copies(self) -> None:
        """A check may make hundreds of runs, and keeps them all."""
        for path, status in regular_files(self._top):
            if self._copies.get(path) == _identity(status):
                with suppress(OSError):
                    os.unlink(path)


def regular_files(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    for folder, _, names in os.walk(top):
        for name in names:
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(path := os.path.join(folder, name))).st_mode):
                    yield path, status


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns
