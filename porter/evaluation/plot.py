"""A bar chart of the scores, with a panel for each target."""

from __future__ import annotations

import importlib.util
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from porter.errors import PorterError
from porter.evaluation.scores import Score
from porter.files import write_atomically

_FORMATS = (".png", ".svg", ".pdf")


def require(path: Path) -> None:
    """Asked before a long run, rather than after it."""
    if path.suffix.lower() not in _FORMATS:
        raise PorterError(f"{path}: --plot writes {', '.join(_FORMATS)}")
    if path.is_dir() or not path.parent.is_dir():
        raise PorterError(f"{path}: --plot needs a file in a folder that exists")
    if importlib.util.find_spec("matplotlib") is None:
        raise PorterError("--plot needs matplotlib: pip install matplotlib")


def write(path: Path, scores: Sequence[Score], title: str) -> None:
    from matplotlib.figure import Figure  # without pyplot, so that no display is looked for

    targets = dict.fromkeys(score.target for score in scores)
    size = (2.5 + 4 * len(targets), 1.8 + 0.36 * len(scores) / len(targets))
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(targets), squeeze=False)[0]
    for panel, target in zip(panels, targets, strict=True):
        _draw(panel, [score for score in scores if score.target == target])
    figure.suptitle(title, parse_math=False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    save(figure, path)


def save(figure: Any, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix.lower()[1:], dpi=120)
    try:
        write_atomically(path, image.getvalue())
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error


def _draw(panel: Any, scores: Sequence[Score]) -> None:
    series = {
        ("compiled", "#b0b7bf"): [(score.compiled or 0) / score.programs for score in scores],
        ("pass@1", "#0072b2"): [score.pass_at[1] for score in scores],
        ("matched after repair", "#e69f00"): [one.matched_after_repair / one.programs for one in scores],
    }
    for offset, ((label, colour), shares) in enumerate(series.items(), -1):
        if label != "compiled" or scores[0].compiled is not None:
            places = [at + 0.27 * offset for at in range(len(scores))]
            panel.barh(places, [100 * share for share in shares], 0.25, label=label, color=colour)
    labels = [f"{'level ' * (score.by == 'level')}{score.group} ({score.programs})" for score in scores]
    panel.set_yticks(range(len(scores)), labels, parse_math=False)
    panel.set(title=scores[0].target, xlim=(0, 100), ylim=(len(scores) - 0.4, -0.6), xlabel="% of programs")
    panel.spines[["top", "right"]].set_visible(False)
