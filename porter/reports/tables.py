"""A report as rows, for CSV and for pandas."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from porter.diagnostics import printable
from porter.errors import PorterError
from porter.reports.model import Report

if TYPE_CHECKING:
    import pandas

Row = tuple[str | int | float | bool | None, ...]

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def _items(report: Report) -> Iterator[Row]:
    for target in report.targets:
        verdicts = {one.program: one.verdict for one in target.checks}
        for item in target.items():
            verdict = verdicts.get(item.name) if item.kind == "program" else None
            head = (target.target, item.kind, item.name, item.path, item.line, item.lines, item.status)
            yield (*head, item.reason, item.errors, item.warnings, " | ".join(item.blocked_by), verdict)
        for gap in (*report.not_assessed, *target.not_assessed):
            place = (target.target, "other", gap.kind, gap.path, gap.line)
            yield (*place, 0, "not_assessed", gap.reason, 0, 0, "", None)


def _findings(report: Report) -> Iterator[Row]:
    for target in report.targets:
        for one in target.findings:
            head = (target.target, one.code, one.severity, one.path, one.line, one.column, one.message)
            yield (*head, one.cause, one.help, one.source_line, one.fingerprint, one.is_new)


def _blockers(report: Report) -> Iterator[Row]:
    for target in report.targets:
        for rank, one in enumerate(target.blockers, 1):
            tallies = (count for t in (one.frees, one.blocks) for count in (t.files, t.kernels, t.programs))
            yield (target.target, rank, one.cause, " ".join(one.codes), len(one.places), *tallies, one.help)


def _hazards(report: Report) -> Iterator[Row]:
    return ((one.kind, one.path, one.line, one.what, " ".join(one.diagnosed_for)) for one in report.hazards)


def _apis(report: Report) -> Iterator[Row]:
    return ((one.name, one.group, at.path, at.line) for one in report.apis for at in one.places)


def _libraries(report: Report) -> Iterator[Row]:
    return ((one.name, at.path, at.line) for one in report.libraries for at in one.places)


TABLES: dict[str, tuple[str, Callable[[Report], Iterator[Row]]]] = {
    "items": ("target kind name path line lines status reason errors warnings blocked_by verdict", _items),
    "findings": (
        "target code severity path line column message cause help source_line fingerprint is_new",
        _findings,
    ),
    "blockers": (
        "target rank cause codes places frees_files frees_kernels frees_programs "
        "blocks_files blocks_kernels blocks_programs help",
        _blockers,
    ),
    "hazards": ("kind path line what diagnosed_for", _hazards),
    "apis": ("name group path line", _apis),
    "libraries": ("name path line", _libraries),
}


def render_csv(report: Report, table: str = "items") -> str:
    columns, rows = _table(report, table)
    text = io.StringIO()
    # Every text is quoted, so that a spreadsheet that splits at semicolons finds no cell within it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(text).writerow(columns)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def to_dataframe(report: Report, table: str) -> pandas.DataFrame:
    columns, rows = _table(report, table)
    try:
        import pandas
    except ImportError as error:
        raise PorterError("a DataFrame needs pandas: pip install pandas") from error
    return pandas.DataFrame(list(rows), columns=columns)


def _table(report: Report, name: str) -> tuple[list[str], Iterator[Row]]:
    if name not in TABLES:
        raise PorterError(f"the table {name!r} is unknown; available: {', '.join(TABLES)}")
    columns, rows = TABLES[name]
    return columns.split(), rows(report)


def _as_text(cell: str) -> str:
    """A spreadsheet takes a cell that begins with an apostrophe for text."""
    cell = printable(cell)
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell
