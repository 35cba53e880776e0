"""Totals and ranked causes for a set of scored programs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from porter.evaluation import scores
from porter.evaluation.scoring import Row
from porter.timings import duration

SCHEMA = 1

_UNSETTLED = ("undecided", "partly_matched", "not_checked")
_NAMES_SHOWN = 5
_WARNINGS_SHOWN = 3  # for each program


class Cause(NamedTuple):
    target: str
    outcome: str
    cause: str
    programs: list[str]


class Scoreboard:
    def __init__(self, rows: Sequence[Row], planned: int, settings: Mapping[str, object]) -> None:
        """`settings` says what made the ports."""
        self.rows = sorted(rows, key=lambda row: (row.target, row.name))
        self.planned = planned
        self.settings = settings
        self.scores = scores.tabulate(self.rows)

    @property
    def exit_status(self) -> int:
        outcomes = {row.outcome for row in self.rows}
        if outcomes & {"not_translated", "not_compiled", "mismatched"}:
            return 1
        return 3 if "undecided" in outcomes else 0

    def totals(self) -> dict[str, dict[str, int | None]]:
        """By target. `compiled` is None where there was no compiler to ask."""
        totals = {}
        for target in dict.fromkeys(row.target for row in self.rows):
            rows = [row for row in self.rows if row.target == target]
            compiled = [row.compiled for row in rows if row.compiled is not None]
            outcomes = [row.outcome for row in rows]
            totals[target] = {
                "programs": len(rows),
                "translated": sum(row.translated for row in rows),
                "compiled": sum(compiled) if compiled else None,
                "matched": outcomes.count("matched"),
                "partly_matched": outcomes.count("partly_matched"),
                "mismatched": outcomes.count("mismatched"),
                "undecided": outcomes.count("undecided"),
            }
        return totals

    def causes(self) -> list[Cause]:
        programs: dict[tuple[str, str, str], list[str]] = {}
        for row in self.rows:
            if row.cause:
                programs.setdefault((row.target, row.outcome, row.cause), []).append(row.name)
        ranked = sorted(programs.items(), key=lambda item: (-len(item[1]), item[0]))
        return [Cause(*key, names) for key, names in ranked]

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "interrupted": len(self.rows) < self.planned,
            "totals": self.totals(),
            "settings": dict(self.settings),
            "scores": [score._asdict() for score in self.scores],
            "causes": [cause._asdict() for cause in self.causes()],
            "programs": [asdict(row) for row in self.rows],
        }

    def render(self) -> str:
        width = max((len(row.name) for row in self.rows), default=0)
        lines = [_line(row, width) for row in self.rows]
        if warned := [row for row in self.rows if row.check_warnings]:
            lines += ["", "Warnings:"]
            lines += [
                f"  {row.name}: {text}" for row in warned for text in row.check_warnings[:_WARNINGS_SHOWN]
            ]
        if causes := self.causes():
            lines += ["", "Causes, most frequent first:"]
        for cause in causes:
            names = ", ".join(cause.programs[:_NAMES_SHOWN]) + (
                ", ..." if cause.programs[_NAMES_SHOWN:] else ""
            )
            lines.append(f"{len(cause.programs):4}  {cause.outcome}: {cause.cause} ({names})")
        if self.settings["engine"] != "rules" or any(row.domain or row.level for row in self.rows):
            for target in self.totals():
                lines += ["", *scores.render([score for score in self.scores if score.target == target])]
                own = [row for row in self.rows if row.target == target]
                if unsettled := sum(row.outcome in _UNSETTLED for row in own):
                    lines.append(f"{unsettled} of these have no full verdict: they score 0, and may be right")
            stated = (f"{name} {value}" for name, value in self.settings.items() if value is not None)
            lines += ["", f"Settings: {', '.join(stated)}"]
        for target, totals in self.totals().items():
            total = totals.pop("programs")
            counts = ("compiling not tried" if n is None else f"{n} {name}" for name, n in totals.items())
            caveats = dict.fromkeys(
                f" ({row.caveat})" for row in self.rows if row.target == target and row.caveat
            )
            lines += ["", f"{target}: of {total}, {', '.join(counts)}{''.join(caveats)}"]
        if len(self.rows) < self.planned:
            lines.append(f"interrupted after {len(self.rows)} of {self.planned}")
        return "\n".join(lines)


def _line(row: Row, width: int) -> str:
    line = f"{row.name:{width}}  {row.target}  {row.outcome:14} {row.seconds:6.1f} s"
    findings = f"[{', '.join(row.findings)}]" if row.findings else None
    sampled = f"{row.samples_matched} of {row.samples} samples" if row.samples > 1 else None
    repaired = f"in round {row.round}" if row.round > 1 else None
    timed = row.kernel_seconds and f"kernels {duration(row.kernel_seconds)}"
    return "  ".join(
        filter(None, (line, sampled, repaired, timed or None, row.cause or row.partial, findings))
    )
