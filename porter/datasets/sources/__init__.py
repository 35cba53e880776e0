"""From files, folders, Git checkouts and tables to units. docs/dataset-sources.md has the rules."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from porter import builds
from porter.api import inputs
from porter.api.inputs import StrPath
from porter.datasets.sources import licences, tabular
from porter.datasets.sources.folders import Folder
from porter.datasets.sources.reading import Reading
from porter.datasets.sources.tabular import ROLES
from porter.datasets.units import Kind, Unit, Unusable
from porter.errors import PorterError
from porter.evaluation import suite, tables
from porter.frontends.tree import is_source
from porter.selection import Selection

__all__ = ["ROLES", "count_rows", "read_units"]

_KINDS: tuple[Kind, ...] = ("program", "kernel")
_Reader = Callable[[], Iterator[Unit | Unusable]]


def read_units(
    sources: Sequence[StrPath],
    *,
    columns: str | None = None,
    args: StrPath | None = None,
    licence: str | None = None,
    only: Kind | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    leave_out: Sequence[StrPath] = (),
) -> Iterator[Unit | Unusable]:
    """Lazily, and in a fixed order.

    The call raises PorterError for a mistake in the options or a source that is wrong as a whole. After that,
    what can't be used is an `Unusable`.
    """
    inputs.require_lists(sources=sources, include_dirs=include_dirs, defines=defines, leave_out=leave_out)
    if only not in (None, *_KINDS):
        raise PorterError(f"--only: {only!r} is neither `kernel` nor `program`")
    options = Reading(
        tables.parse_columns(columns, ROLES),
        {} if args is None else suite.read_arguments(inputs.as_path(args)),
        None if licence is None else licences.require_expression(licence),
        _KINDS if only is None else (only,),
        tuple(map(inputs.as_path, include_dirs)),
        tuple(defines),
        tuple(inputs.as_path(path).resolve() for path in leave_out),
    )
    builds.require_flags(options.include_dirs, options.defines)
    readers = [reader for source in sources for reader in _readers(inputs.as_path(source), options)]
    return (unit for reader in readers for unit in reader())


def count_rows(sources: Sequence[StrPath]) -> int | None:
    """None unless all the sources are tables."""
    paths = [*map(inputs.as_path, sources)]
    return sum(map(tables.count, paths)) if all(map(tables.is_table, paths)) else None


def _readers(path: Path, options: Reading) -> list[_Reader]:
    if not os.path.exists(path):
        advice = "; clone it, and name the folder" * (":/" in str(path) or str(path).startswith("git@"))
        raise PorterError(f"{path}: no such file or folder{advice}")
    if not os.path.isdir(path) and not os.path.isfile(path):
        raise PorterError(f"{path}: not a regular file or a folder")
    found = [path]
    if not tables.is_table(path):
        if not path.is_dir() and not is_source(path.name):
            raise PorterError(f"{path}: is not a CUDA source, a folder, or a .jsonl or .parquet file")
        folder = Folder(path, options)
        if folder.has_sources():
            return [folder.units]
        found = [*filter(tables.is_table, map(Path, Selection(path, options.leave_out).files()))]
        if not found:
            raise PorterError(f"{path}: no CUDA sources and no tables in this folder")
    for table in found:
        tabular.require_columns(table, options)
    return [partial(tabular.read_table, table, options) for table in found]
