"""A dataset's figures as one picture of six panels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from porter.datasets.stats.model import Stats, Yield
from porter.datasets.stats.text import clipped
from porter.evaluation.plot import save

_MOST_BARS = 16
_WIDEST_LABEL = 48
_BINS = 24
_BLUE, _ORANGE, _GREY = "#0072b2", "#e69f00", "#b0b7bf"


def write(path: Path, stats: Stats) -> None:
    from matplotlib.figure import Figure  # without pyplot, so that no display is looked for

    figure = Figure(figsize=(15, 9), layout="constrained")
    targets, families, causes, rates, features, lengths = figure.subplots(2, 3).flat
    _yields(targets, "Yield by target", stats.targets)
    _yields(families, "Yield by family", stats.families)
    counts = {cause: sum(by_target.values()) for cause, by_target in stats.causes.items()}
    _bars(causes, "Causes of rejection", "rows", counts, _GREY)
    known = {
        name: stats.pairs_per_core_hour[name] for name in stats.targets if name in stats.pairs_per_core_hour
    }
    _bars(rates, "Rate", "pairs per core-hour", known, _BLUE)
    _bars(features, "Features", "originals that use it", stats.features, _BLUE)
    _lengths(lengths, stats.lines.get("cuda", Counter()))
    originals = f"{stats.distinct_kernels} distinct kernels"
    originals += f" and {stats.distinct_programs} programs" * bool(stats.programs)
    name = clipped(Path(stats.folder).resolve().name, _WIDEST_LABEL)
    figure.suptitle(f"{name}: {stats.total.pairs} verified pairs, from {originals}", parse_math=False)
    if stats.targets:
        figure.legend(
            *targets.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
        )
    save(figure, path)


def _yields(panel: Any, title: str, yields: Mapping[str, Yield]) -> None:
    shown = [(name, one) for name, one in yields.items() if one.tried][:_MOST_BARS]
    starts = [0] * len(shown)
    for field, label, colour in (
        ("pairs", "verified", _BLUE),
        ("compiled", "only compiled", _ORANGE),
        ("rejects", "rejected", _GREY),
    ):
        widths = [getattr(one, field) for _, one in shown]
        if shown and (field != "compiled" or any(widths)):
            panel.barh(range(len(shown)), widths, left=starts, label=label, color=colour)
            starts = [start + width for start, width in zip(starts, widths, strict=True)]
    ends = [(name, one.tried, f"{100 * one.pairs // one.tried}%") for name, one in shown]
    _label(panel, title, "rows", ends, len(yields))


def _bars(panel: Any, title: str, unit: str, values: Mapping[str, float], colour: str) -> None:
    shown = list(values.items())[:_MOST_BARS]
    panel.barh(range(len(shown)), [value for _, value in shown], color=colour)
    _label(panel, title, unit, [(name, value, f"{value:.0f}") for name, value in shown], len(values))


def _label(panel: Any, title: str, unit: str, ends: list[tuple[str, Any, str]], count: int) -> None:
    """`ends` has each bar's name, its length, and the text after it."""
    if not ends:
        return _empty(panel, title)
    for place, (_, length, text) in enumerate(ends):
        panel.annotate(text, (length, place), (3, 0), textcoords="offset points", va="center", fontsize=9)
    panel.set_yticks(range(len(ends)), [clipped(name, _WIDEST_LABEL) for name, *_ in ends], parse_math=False)
    panel.set(
        title=title + f" (the largest {len(ends)} of {count})" * (count > len(ends)),
        xlabel=unit,
        xlim=(0, 1.15 * max(1, *(length for _, length, _ in ends))),
        ylim=(max(len(ends), 5) - 0.4, -0.6),
    )
    panel.locator_params("x", integer=True, nbins=5)
    panel.spines[["top", "right"]].set_visible(False)


def _lengths(panel: Any, lengths: Counter[int]) -> None:
    title = "Length of originals"
    if not lengths:
        return _empty(panel, title)
    least, most = max(1, min(lengths)), max(lengths) + 1
    if most > 30 * least:  # programs beside kernels
        edges = sorted({round(least * (most / least) ** (step / _BINS)) for step in range(_BINS + 1)})
        panel.set_xscale("log")
    else:
        step = -((least - most - 1) // _BINS)
        edges = list(range(least, most + step + 1, step))
    panel.hist(list(lengths), edges, weights=list(lengths.values()), color=_BLUE, edgecolor="white")
    panel.set(title=title, xlabel="lines", ylabel="originals")
    panel.locator_params("y", integer=True)
    panel.spines[["top", "right"]].set_visible(False)


def _empty(panel: Any, title: str) -> None:
    panel.set_title(title)
    panel.text(0.5, 0.5, "none", ha="center", color="grey", transform=panel.transAxes)
    panel.set_axis_off()
