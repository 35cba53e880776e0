"""Puts a row's texts on disk, as the programs that the checker takes. They may be a stranger's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from porter import builds, program
from porter.api import targets
from porter.builds import sources
from porter.checker.compiler import BuildError
from porter.checker.opencl import description
from porter.datasets import build_flags
from porter.datasets.units import Unit
from porter.errors import PorterError
from porter.output import manifest
from porter.program import Program

_LONGEST_NAME = 255
_OPENCL_OPTION = re.compile(r"-(?:cl-|D\w)[\w.=-]*", re.A)


class PortTexts(NamedTuple):
    files: Mapping[str, str]
    main: str  # the file with the kernels
    model: str | None = None  # that wrote some of it


def inside(folder: Path, name: str) -> Path:
    """Raises PorterError for a name that leads anywhere else."""
    path = PurePosixPath(name)
    is_plain = not {"\0", "\\", "\n", '"'}.intersection(name) and not path.is_absolute()
    if not is_plain or any(part == ".." or len(part.encode()) > _LONGEST_NAME for part in path.parts):
        raise PorterError(f"{name!r} is not the name of a file inside a folder")
    return folder / path


def write_files(files: Mapping[str, str], folder: Path) -> None:
    paths = {inside(folder, name): text for name, text in files.items()}
    if len(paths) < len(files) or not paths.keys().isdisjoint(up for path in paths for up in path.parents):
        raise PorterError("two files have one name")
    if folder in paths:
        raise PorterError("a file has no name")
    for path, text in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))


def original_in(folder: Path, unit: Unit) -> Program:
    """Raises PorterError if the unit is malformed."""
    if not unit.compiled or not set(unit.compiled) <= set(unit.files):
        raise PorterError("a file to compile is missing")
    if any("\0" in word for word in (*unit.arguments, *unit.defines)):
        raise PorterError("an argument or a macro holds a NUL")
    builds.require_flags((), unit.defines)
    write_files(unit.files, folder)
    include_dirs = tuple(inside(folder, name) for name in unit.include_dirs)
    paths = [inside(folder, name) for name in unit.compiled]
    units = (
        program.Unit(path, sources.guess_language(path, "cuda"), include_dirs, unit.defines) for path in paths
    )
    return build_flags.applied(unit.flags, Program(sources.stem(paths[0]), folder, tuple(units)))


def port_in(folder: Path, port: PortTexts, unit: Unit, target: str) -> Program:
    """Raises PorterError if the port is malformed. No build file is ever read, since that could run it."""
    has_manifest = manifest.NAME in port.files
    if port.main not in port.files or (unit.kind == "program" and not has_manifest):
        raise PorterError(f"the port lacks its main file or {manifest.NAME}")
    write_files(port.files, folder)
    place = folder if has_manifest else inside(folder, port.main)
    found = builds.find_programs(place, dialect=targets.find(target).dialect).programs[0]
    if inside(folder.resolve(), port.main) not in (one.path for one in found.units):
        raise PorterError(f"{port.main} is not among the files that the port is built from")
    _require_plain_flags(found)
    return found


def _require_plain_flags(port: Program) -> None:
    """Of the words that a compiler gets from the port's manifest and descriptions."""
    words = [name for name in port.libraries if not build_flags.LIBRARY.fullmatch(name)]
    for unit in port.units:
        builds.require_flags((), unit.defines)
        words += [define for define in unit.defines if "\0" in define]
        try:
            described = description.read(unit.path) if unit.language == "opencl" else None
            options = description.build_options(unit, described["options_if_supported"]) if described else []
        except (BuildError, TypeError) as error:
            raise PorterError(f"the description of {unit.path.name} is damaged") from error
        words += [str(one) for one in options if not _OPENCL_OPTION.fullmatch(str(one))]
    if words:
        raise PorterError(f"the port can't give its compiler {words[0]!r}")
