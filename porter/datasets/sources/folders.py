"""Finds the programs of a file or a folder, and the sources that no build reaches."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from porter.api import inputs
from porter.builds import sources
from porter.datasets.sources import reading
from porter.datasets.sources.origins import Origins
from porter.datasets.sources.programs import ProgramReader
from porter.datasets.sources.reading import Reading, printable, without_folders
from porter.datasets.units import Unit, Unusable
from porter.errors import PorterError
from porter.evaluation import datasets, suite
from porter.program import Program
from porter.selection import Selection


class Folder:
    """A source that is a folder or one file. Raises PorterError for a damaged index.tsv or porter.toml."""

    def __init__(self, path: Path, options: Reading) -> None:
        self._options = options
        is_folder = path.is_dir()
        self._root = (path if is_folder else path.parent).resolve()
        self._links = _links_in(self._root) if is_folder else {}
        self._places = [self._root if is_folder else self._root / path.name, *self._links]
        self._input = inputs.given(self._places[0], options.include_dirs, options.defines)
        datasets.with_index([], self._root)

    def has_sources(self) -> bool:
        return not self._places[0].is_dir() or any(any(self._sources(place)) for place in self._places)

    def units(self) -> Iterator[Unit | Unusable]:
        origins = Origins(self._root, self._links, self._options.licence)
        for place in self._places:
            try:
                yield from self._units_in(place, origins)
            except PorterError as error:
                origin, _ = origins.of({place if place.is_file() else place / "*": ""})
                yield Unusable(printable(place.name), origin, reading.UNREADABLE, without_folders(error))

    def _units_in(self, place: Path, origins: Origins) -> Iterator[Unit | Unusable]:
        is_folder = place.is_dir()
        files = [*self._sources(place)] if is_folder else [place]
        if not files:
            return
        reached: set[str] = set()
        is_barren = True
        for program in self._programs(place, files, reached):
            reader = ProgramReader(program, self._arguments(program, origins), origins)
            reached.update(reader.files, (str(unit.path) for unit in program.units))
            for unit in reader.units(self._options.kinds):
                is_barren = False
                yield unit
        if is_barren and not is_folder and "kernel" in self._options.kinds:
            origin, _ = origins.of({place: ""})
            yield Unusable(printable(place.name), origin, reading.NO_KERNEL)

    def _sources(self, folder: Path) -> Iterator[Path]:
        return sources.walk(folder, skip=lambda inner: inner in self._options.leave_out)

    def _programs(self, place: Path, files: Sequence[Path], reached: set[str]) -> Iterator[Program]:
        """`reached` grows as the caller reads them."""
        programs = self._input._replace(path=place).find_programs().programs
        for program in programs:
            paths = [unit.path for unit in program.units]
            is_left_out = any(path.is_relative_to(out) for path in paths for out in self._options.leave_out)
            if not is_left_out and any(unit.language == "cuda" for unit in program.units):
                yield program
        rest = [file for file in files if str(file) not in reached and sources.has_device_code(file)]
        if not rest:
            return
        graph = sources.IncludeGraph(files)
        searched = Counter(folder for program in programs for folder in program.units[0].include_dirs)
        usual = [folder for folder, count in searched.items() if 2 * count > len(programs)]
        for file in sorted(rest, key=lambda file: file in graph.included):
            if str(file) not in reached and ".hip" not in file.suffixes:
                folders = (*self._input.include_dirs, *graph.include_dirs(file), *usual)
                yield from self._input._replace(path=file, include_dirs=folders).find_programs().programs

    def _arguments(self, program: Program, origins: Origins) -> tuple[str, ...]:
        """As for `porter eval`, a program goes by the name of its file or of a folder above it."""
        main = origins.as_named(program.units[0].path)
        folders = [folder for folder in main.parents if folder.is_relative_to(self._root)]
        entries = [suite.Entry(program.name, main), *(suite.Entry(one.name, one) for one in folders)]
        listed = suite.with_arguments(entries, self._options.arguments)
        candidates = (*listed, *datasets.with_index(entries, self._root))
        return next((entry.arguments for entry in candidates if entry.arguments), ())


def _links_in(folder: Path) -> dict[Path, Path]:
    """The folders elsewhere that links directly in this one lead to, each with its link."""
    try:
        links = sorted(child for child in folder.iterdir() if child.is_symlink() and os.path.isdir(child))
    except OSError as error:
        raise PorterError(f"{folder}: {error.strerror}") from error
    counts = Selection(folder).counts
    found: dict[Path, Path] = {}
    for link in (link for link in links if counts(link) and not link.name.startswith(".")):
        real = link.resolve()
        if not real.is_relative_to(folder) and not folder.is_relative_to(real):
            found.setdefault(real, link)
    return found
