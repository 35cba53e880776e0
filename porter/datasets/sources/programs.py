"""The units of one program on disk: the whole of it, and each of its kernels."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from porter import program as built
from porter.datasets import build_flags
from porter.datasets.sources import reading, specs
from porter.datasets.sources.kernels import extracting
from porter.datasets.sources.kernels.extracting import Compiled, text_of
from porter.datasets.sources.kernels.flattening import as_directive
from porter.datasets.sources.origins import Origins
from porter.datasets.sources.reading import printable
from porter.datasets.units import Kind, Unit, Unusable
from porter.errors import PorterError
from porter.files import read_text
from porter.frontends.code import Code
from porter.frontends.tree import Extent, Shelf, Tree
from porter.output import data_files
from porter.source import read_bytes

_LARGEST_DATA = 1 << 20  # of all a program's data files
_LARGEST_PROGRAM = 8 << 20


class _Shelf(Shelf):
    def __init__(self) -> None:
        super().__init__()
        self._read = cache(lambda path: extracting.as_utf8(Path(path), read_bytes(Path(path))))

    def code(self, path: str) -> Code:
        return self._read(path)


class ProgramReader:
    def __init__(self, program: built.Program, arguments: Sequence[str], origins: Origins) -> None:
        self._program, self._arguments, self._origins = program, tuple(arguments), origins
        extent = Extent(others=(), shelf=_Shelf())
        self._trees = {
            unit: Tree(program.root, [program._replace(units=(unit,))], extent) for unit in program.units
        }
        self.files = {path: file for tree in self._trees.values() for path, file in tree.files.items()}

    def units(self, kinds: Sequence[Kind]) -> Iterator[Unit | Unusable]:
        compiled: dict[built.Unit, Compiled] = {}
        is_whole = True
        for unit in self._program.units:
            try:
                compiled[unit] = self._compiled(unit)
            except PorterError as error:
                is_whole = False
                yield self._unusable(unit.path, reading.UNREADABLE, error)
        main = next((unit for unit, one in compiled.items() if one.has_main), None)
        if main and is_whole and "program" in kinds and any(unit.language == "cuda" for unit in compiled):
            yield self._whole(main)
        if "kernel" not in kinds:
            return
        # Without a main, the files only happen to lie together.
        for group in [[*compiled]] if main else [[unit] for unit in compiled]:
            yield from self._kernels({unit: compiled[unit] for unit in group})

    def _compiled(self, unit: built.Unit) -> Compiled:
        tree = self._trees[unit]
        for error in tree.unreadable.values():
            raise error
        paths = map(tree.locate, (*unit.forced_includes, unit.path))
        return Compiled([tree.files[path] for path in paths if path in tree.files], unit.defines)

    def _kernels(self, units: dict[built.Unit, Compiled]) -> Iterator[Unit | Unusable]:
        given: dict[str, specs.Table] = {}
        names = [kernel.qualified_name for one in units.values() for kernel in one.kernels]
        for path in (unit.path.with_suffix(".toml") for unit in units if unit.language == "cuda" and names):
            try:
                tables = specs.read(read_text(path), path.name) if os.path.isfile(path) else {}
                given |= tables
                for unknown in specs.unknown_kernels(tables, names):
                    raise PorterError(f"{path.name}: there is no kernel `{unknown}`")
            except PorterError as error:
                yield self._unusable(path, reading.BAD_SPEC, error)
        flags = build_flags.for_kernels(self._program._replace(units=tuple(units)))
        for kernel in extracting.extract([*units.values()], given, self._arguments):
            texts = {Path(path): text_of(self.files[path]) for path in kernel.paths}
            yield kernel.as_unit(*self._origins.of(texts), flags)

    def _whole(self, main: built.Unit) -> Unit | Unusable:
        units = sorted(self._program.units, key=lambda unit: unit is not main)
        compiled = [self._trees[unit].locate(unit.path) for unit in units]
        texts = {Path(path): text_of(self.files[path]) for path in (compiled[0], *self.files)}
        origin, group = self._origins.of(texts)
        is_nameless = self._program.name.rpartition("-")[2] == "main"
        name = printable(Path(compiled[0]).parent.name if is_nameless else self._program.name)
        for include in (one for file in self.files.values() for one in file.includes if one.targets):
            if include.name.startswith("/"):
                return Unusable(name, origin, reading.FOREIGN_INCLUDE, "an #include has an absolute path")
        if (size := sum(map(len, texts.values()))) > _LARGEST_PROGRAM:
            return Unusable(name, origin, "the program is too large", f"{size:,} characters")
        searched = (folder for unit in units for folder in self._trees[unit].search_path(unit.include_dirs))
        folders = [folder for folder in dict.fromkeys(searched) if self._serves(folder)]
        top = os.path.commonpath([*folders, *(path.parent for path in texts)])
        files = {_relative(path, top): text for path, text in texts.items()}
        shared = [define for define in main.defines if all(define in unit.defines for unit in units)]
        for unit, path in zip(units, compiled, strict=True):
            files[_relative(path, top)] = self._preamble(unit, shared) + files[_relative(path, top)]
        return Unit(
            "program",
            name,
            files | {name: text for name, text in self._data(texts.values()) if name not in files},
            tuple(_relative(path, top) for path in compiled),
            origin,
            group,
            arguments=self._arguments,
            include_dirs=tuple(_relative(folder, top) for folder in folders),
            defines=tuple(shared),
            flags=build_flags.of(self._program._replace(units=tuple(units))),
        )

    def _serves(self, folder: str) -> bool:
        """Whether an #include is found through it."""
        return any(
            os.path.realpath(os.path.join(folder, include.name)) == os.path.realpath(target.path)
            for file in self.files.values()
            for include in file.includes
            for target in include.targets
        )

    def _preamble(self, unit: built.Unit, shared: Sequence[str]) -> str:
        """The flags that not all units have, as text."""
        tree = self._trees[unit]
        home = os.path.dirname(tree.locate(unit.path))
        forced = [path for path in map(tree.locate, unit.forced_includes) if path in tree.files]
        lines = [as_directive(define) for define in unit.defines if define not in shared]
        return "".join(lines + [f'#include "{_relative(path, home)}"\n' for path in forced])

    def _data(self, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The small text files that the program or its arguments name."""
        named = [name for text in texts for name in data_files.names_in(text.encode())]
        root, room = self._program.root.resolve(), _LARGEST_DATA
        for name in dict.fromkeys(map(os.path.normpath, (*self._arguments, *named))):
            path = root / name
            with suppress(OSError, ValueError):
                is_inside = not name.startswith(("/", ".")) and path.resolve().is_relative_to(root)
                if is_inside and path.is_file() and path.stat().st_size <= room:
                    text = path.read_bytes().decode()
                    if "\0" not in text:
                        room -= len(text)
                        yield printable(name), text

    def _unusable(self, path: Path, cause: str, error: PorterError) -> Unusable:
        origin, _ = self._origins.of({path: ""})
        return Unusable(printable(path.name), origin, cause, reading.without_folders(error))


def _relative(path: Path | str, folder: str) -> str:
    return printable(Path(os.path.relpath(path, folder)).as_posix())
