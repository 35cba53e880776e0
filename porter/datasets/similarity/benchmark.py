"""The code that `--exclude` keeps out."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from porter.builds.sources import HEADER_SUFFIXES, UNIT_SUFFIXES
from porter.datasets.similarity.dataflow import hashed
from porter.datasets.similarity.fingerprints import Fingerprint, fingerprint
from porter.datasets.similarity.relatives import Relatives
from porter.datasets.store import Dataset, is_dataset
from porter.datasets.units import Unit
from porter.errors import PorterError
from porter.evaluation import tables
from porter.source import Source, read_bytes

_Code = tuple[str, Mapping[str, str], Sequence[str], Sequence[str]]  # name, files, those compiled, defines


class Benchmark:
    """Every kernel in some folders, files, tables or datasets, whether or not it builds.

    `identity` stands for that code wherever it lies, and is None if there is none.
    """

    def __init__(self, paths: Sequence[str | os.PathLike[str]] = ()) -> None:
        self._relatives = Relatives()
        computations = set()
        with ExitStack() as on_failure:
            on_failure.enter_context(closing(self._relatives))
            for path in map(Path, paths):
                is_empty = True
                for name, found in _fingerprints(path):
                    is_empty = False
                    for part in found.parts:
                        if part.computation not in computations:
                            computations.add(part.computation)
                            self._relatives.add(name.encode(errors="replace").decode(), part)
                if is_empty:
                    raise PorterError(f"{path}: has no kernel or program to exclude")
            on_failure.pop_all()
        self.identity = hashed(*sorted(computations)) if computations else None

    def __enter__(self) -> Benchmark:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._relatives.close()

    def likeness(self, unit: Unit, found: Fingerprint) -> str | None:
        """What the benchmark has that is like a part of the unit, even one that an #if leaves out."""
        if not self.identity:
            return None
        parts = found.parts + fingerprint(unit.files, unit.compiled, unit.defines, every_branch=True).parts
        like = min((relative for part in parts for relative in self._relatives.of(part)), default=None)
        return like and (f"`{like[1]}` in {like[0]}" if like[1] else like[0])


class _Files(Mapping[str, str]):
    """Source files, read when they are asked for."""

    def __init__(self, root: Path, names: Sequence[str]) -> None:
        self._root, self._names = root, dict.fromkeys(names)

    def __getitem__(self, name: str) -> str:
        path = self._root / name
        source = Source(path, read_bytes(path))
        return source.decode(source.text)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _fingerprints(path: Path) -> Iterator[tuple[str, Fingerprint]]:
    if not path.exists():
        raise PorterError(f"{path}: no such file or folder to exclude")
    root, names = (path, list(_walk(path))) if path.is_dir() else (path.parent, [path.name])
    files = _Files(root, [name for name in names if _suffix(name) in UNIT_SUFFIXES | HEADER_SUFFIXES])
    mains = set()
    for name in files:
        # Its build may define anything, so the kernels behind every #if count too.
        for every_branch in (False, True):
            found = fingerprint(files, [name], every_branch=every_branch)
            if found.has_main:
                mains.add(name)
            if found.has_kernels or found.has_main:
                yield name, found
    for folder, linked in _programs(
        [name for name in files if _suffix(name) in UNIT_SUFFIXES], mains
    ).items():
        if len(linked) > 1 and ((found := fingerprint(files, linked)).has_kernels or found.has_main):
            yield (path.name / folder).as_posix(), found
    for name in names:
        for label, texts, compiled, defines in _stored_code(root / name):
            for every_branch in (False, True):
                found = fingerprint(texts, compiled, defines, every_branch=every_branch)
                if found.has_kernels or found.has_main:
                    yield label, found


def _programs(names: Sequence[str], mains: set[str]) -> dict[Path, list[str]]:
    """A kernel may call into another file. These are the largest folders with at most one `main`."""
    counts = Counter(folder for name in mains for folder in Path(name).parents)
    programs = defaultdict(list)
    for name in names:
        folders = Path(name).parents
        programs[next((one for one in reversed(folders) if counts[one] <= 1), folders[0])].append(name)
    return programs


def _suffix(name: str) -> str:
    return Path(name).suffix.lower()


def _walk(root: Path) -> Iterator[str]:
    """Files, and datasets as wholes. Ignored files count, since leaving one out would let it in."""

    def refuse(error: OSError) -> None:
        raise PorterError(f"{error.filename}: {error.strerror}")

    visited = set()
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        is_new = os.path.realpath(folder) not in visited
        visited.add(os.path.realpath(folder))
        is_whole = is_dataset(Path(folder))
        folders[:] = sorted(set(folders) - {".git"}) if is_new and not is_whole else []
        for name in [] if not is_new else ["."] if is_whole else sorted(files):
            if is_whole or (Path(folder, name).is_file() and not name.startswith("._")):
                yield Path(folder, name).relative_to(root).as_posix()


def _stored_code(path: Path) -> Iterator[_Code]:
    """Every cell of a table counts, so that neither a column's name nor a missing header lets a kernel in."""
    if is_dataset(path):
        for row in Dataset(path).rows():
            yield row.name, row.cuda_files, row.translation_units, row.defines
    elif tables.is_table(path):
        for record in tables.stream(path, {}):
            if isinstance(record, tables.Malformed):
                raise PorterError(f"{record.message}; mend or remove it, since its code can't be kept out")
            for text in _texts_in(record.values):
                if "__global__" in text or "main" in text:
                    yield record.place.replace(str(path), path.name), {"": text}, [""], ()


def _texts_in(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str | bytes):
            yield value if isinstance(value, str) else value.decode(errors="replace")
        elif isinstance(value, Mapping | list | tuple):
            waiting += value.values() if isinstance(value, Mapping) else value
