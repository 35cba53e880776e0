"""A dataset's figures for the terminal. Long lists are cut short, and the JSON has them whole."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from porter.datasets.stats.model import Stats, Yield, spread
from porter.diagnostics import printable

_MOST_ROWS = 15
_WIDEST_NAME = 70


def render(stats: Stats) -> str:
    total = stats.total
    heading = f"{stats.folder}: {total.pairs} verified of {total.tried} tried"
    heading += f"; {total.dropped} dropped before any check" * bool(total.dropped)
    if stats.doubtful:
        heading += f"\n{stats.doubtful} of the verified were edited since, or failed a later check"
    sections = [
        _yields("target", stats.targets, stats.pairs_per_core_hour),
        _yields("source", stats.sources, {}),
        _yields("family", stats.families, {}),
        _table(["cause of rejection", "rows", "targets"], list(_causes(stats)), left=(0, 2)),
        _table(["originals", "verified", "distinct once normalised"], list(_originals(stats))),
        _table(["feature", "originals", "share"], list(_features(stats)), most=None),
        _table(
            ["lines", "least", "median", "p90", "most"],
            [[name, *spread(lengths).values()] for name, lengths in stats.lines.items()],
        ),
        _table(
            ["split", "pairs", "originals", "families"],
            [[name, *counts.values()] for name, counts in stats.splits.items() if total.pairs],
        ),
        _table(["licence", "pairs"], list(stats.licences.items())),
        _table(["original and port ran on", "pairs"], list(stats.evidence.items())),
        _table(["assembly", "listings"], list(stats.listings.items())),
    ]
    return "\n\n".join([heading, *filter(None, sections)])


def _yields(title: str, yields: Mapping[str, Yield], rates: Mapping[str, float]) -> str:
    columns: dict[str, list[object]] = {
        title: list(yields),
        "pairs": [one.pairs for one in yields.values()],
        "compiled": [one.compiled for one in yields.values()],
        "rejects": [one.rejects for one in yields.values()],
        "yield": ["-" if one.share is None else _percent(one.pairs, one.tried) for one in yields.values()],
        "dropped": [one.dropped for one in yields.values()],
        "pairs/core-hour": [round(rates[name]) if name in rates else "" for name in yields],
    }
    optional = ("compiled", "dropped", "pairs/core-hour")
    shown = {name: cells for name, cells in columns.items() if name not in optional or any(cells)}
    return _table(list(shown), list(zip(*shown.values(), strict=True)))


def _causes(stats: Stats) -> Iterator[Sequence[object]]:
    for cause, counts in stats.causes.items():
        yield cause, sum(counts.values()), ", ".join(f"{name} {n}" for name, n in counts.items() if name)


def _originals(stats: Stats) -> Iterator[Sequence[object]]:
    if stats.kernels:
        yield "kernels", stats.kernels, stats.distinct_kernels
    if stats.programs:
        yield "programs", stats.programs, stats.distinct_programs


def _features(stats: Stats) -> Iterator[Sequence[object]]:
    for name, count in stats.features.items():
        yield name, count, _percent(count, stats.kernels + stats.programs)


def _percent(part: int, whole: int) -> str:
    """Never 100% while something is missing."""
    return f"{1000 * part // whole / 10:.1f}%"


def _table(
    titles: Sequence[str],
    rows: Sequence[Sequence[object]],
    left: Sequence[int] = (0,),
    most: int | None = _MOST_ROWS,
) -> str:
    if not rows:
        return ""
    cells = [[_cell(cell) for cell in row] for row in (titles, *rows[:most])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if place in left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]
    if hidden := len(rows) - len(cells) + 1:
        lines.append(f"and {hidden} more, which --json lists")
    return "\n".join(lines)


def _cell(value: object) -> str:
    return clipped(str(value), _WIDEST_NAME)


def clipped(text: str, width: int) -> str:
    text = printable(text)
    return text if len(text) <= width else f"{text[: width - 3]}..."
