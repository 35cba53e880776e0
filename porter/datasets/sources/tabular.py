"""Units from the rows of a JSONL or Parquet file. A row is read in memory, and never leads to a file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from porter.datasets.sources import checkouts, licences, reading, specs
from porter.datasets.sources.kernels import extracting
from porter.datasets.sources.reading import Reading, printable
from porter.datasets.units import Origin, Unit, Unusable
from porter.errors import PorterError
from porter.evaluation import tables
from porter.evaluation.tables import Malformed, Record
from porter.frontends.tree import File

ROLES = ("name", "source", "spec", "arguments", "family", "licence", "url", "revision", "generator")
MALFORMED = "the row is malformed"

_ROWS_TRIED = 100


def require_columns(path: Path, options: Reading) -> None:
    """A table whose first rows all lack a column is the user's mistake, and not a matter of bad rows."""
    first = [*islice(tables.stream(path, options.columns), _ROWS_TRIED)]
    records = [row for row in first if isinstance(row, Record)]
    if not records:
        faults = (row.message for row in first if isinstance(row, Malformed))
        raise PorterError(next(faults, f"{path}: has no rows"))
    for role in dict.fromkeys(("source", *options.columns)):
        if not any(record.column(role) for record in records):
            records[0].require(role)


def read_table(path: Path, options: Reading) -> Iterator[Unit | Unusable]:
    source = printable(path.name)
    try:
        for row in tables.stream(path, options.columns):
            if isinstance(row, Malformed):
                name = str(row.position)
                yield Unusable(name, Origin(source, name), MALFORMED, _detail(row.message, path))
            else:
                yield from _read_row(row, path, options)
    except PorterError as error:
        yield Unusable(source, Origin(source, ""), reading.UNREADABLE, _detail(error, path))


def _detail(error: PorterError | str, path: Path) -> str:
    return printable(str(error).replace(str(path), path.name))


def _read_row(record: Record, path: Path, options: Reading) -> Iterator[Unit | Unusable]:
    origin = Origin(printable(path.name), str(record.position))
    cause = MALFORMED
    try:
        origin = replace(origin, path=record.label("name") or origin.path)
        text = record.text("source", record.require("source"))
        origin = replace(
            origin,
            url=checkouts.public_url(record.label("url") or ""),
            revision=record.label("revision"),
            generator=record.label("generator"),
            licence=licences.with_notice(text, _licence(record) or options.licence),
        )
        repository = origin.url and checkouts.repository_name(origin.url)
        group = record.label("family") or repository or f"{origin.source}:{origin.path}"
        arguments = options.arguments.get(origin.path, record.arguments())
        spec = record.label("spec")
        cause = reading.BAD_SPEC
        given = specs.read(spec, f"{record.place}: {record.column('spec')!r}") if spec else {}
        cause = reading.UNREADABLE
        name = extracting.file_name(origin.path)
        file = File(name, extracting.as_utf8(Path(name), text.encode()))
        unit = extracting.Compiled([file], options.defines)
    except PorterError as error:
        yield Unusable(origin.path, origin, cause, _detail(error, path))
        return
    if foreign := [one.name for one in file.includes if _leaves_folder(one.name)]:
        yield Unusable(origin.path, origin, reading.FOREIGN_INCLUDE, foreign[0])
        return
    if not unit.has_main and not unit.kernels:
        yield Unusable(origin.path, origin, reading.NO_KERNEL)
    if unknown := specs.unknown_kernels(given, [one.qualified_name for one in unit.kernels]):
        yield Unusable(origin.path, origin, reading.BAD_SPEC, f"there is no kernel `{unknown[0]}`")
    if unit.has_main and "program" in options.kinds:
        files = {name: extracting.text_of(file)}
        yield Unit(
            "program", origin.path, files, (name,), origin, group, None, arguments, (), options.defines
        )
    if "kernel" in options.kinds:
        yield from (kernel.as_unit(origin, group) for kernel in extracting.extract([unit], given, arguments))


def _licence(record: Record) -> str | None:
    value = record.get("licence")
    if isinstance(value, list):
        return licences.combined(record.text("licence", one).strip() for one in value)
    return record.label("licence")


def _leaves_folder(header: str) -> bool:
    return header.startswith("/") or ".." in PurePosixPath(header).parts
