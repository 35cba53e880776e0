"""What a tuning found, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from porter.diagnostics import Diagnostic
from porter.timings import duration
from porter.tuning import decision
from porter.tuning.decision import Race
from porter.tuning.search import Tried

SCHEMA = 1

_LONGEST_REASON = 200


@dataclass(frozen=True)
class Change:
    kind: Literal["constant", "block", "grid", "shared_bytes", "code"]
    name: str
    place: str
    before: str
    after: str


@dataclass(frozen=True)
class Tuning:
    outcome: Literal["tuned", "unchanged", "not_run"]
    target: str
    device: str | None = None
    cause: str | None = None
    is_port_at_fault: bool = False
    output: Path | None = None
    changes: Sequence[Change] = ()
    patch: str = ""  # that makes the winner's source of the input
    tried: Sequence[Tried] = ()
    left_alone: Mapping[str, str] = field(default_factory=dict)
    held_out: Sequence[str] = ()
    rounds: int = decision.ROUNDS
    model: Mapping[str, object] | None = None  # its settings, and the transcript
    model_failure: str | None = None  # such as a bad key; what the search found still stands
    assumptions: Sequence[str] = ()
    warnings: Sequence[str] = ()
    diagnostics: Sequence[Diagnostic] = ()

    @property
    def winner(self) -> Tried | None:
        return next((one for one in self.tried if one.status == "won"), None)

    @property
    def speedup(self) -> float | None:
        """At the size that was searched."""
        return next(iter(self.winner.races.values())).speedup if self.winner else None

    @property
    def exit_status(self) -> int:
        if self.model_failure:
            return 2
        return 0 if self.outcome != "not_run" else 1 if self.is_port_at_fault else 3

    def to_json(self) -> dict[str, object]:
        rule = {
            "rounds": self.rounds,
            "wins_needed": decision.wins_needed(self.rounds),
            "margin": decision.MARGIN,
        }
        return {
            "schema": SCHEMA,
            "outcome": self.outcome,
            "cause": self.cause,
            "target": self.target,
            "device": self.device,
            "output": self.output and str(self.output),
            "speedup": self.speedup,
            "changes": [vars(one) for one in self.changes],
            "patch": self.patch,
            "rule": rule,
            "held_out": list(self.held_out),
            "variants": list(map(_record, self.tried)),
            "left_alone": dict(self.left_alone),
            "model": self.model,
            "assumptions": list(self.assumptions),
            "warnings": list(self.warnings),
            "diagnostics": [one.to_json() for one in self.diagnostics],
        }

    def render(self) -> str:
        summary = f"{self.speedup:.3g} times as fast as the plain port" if self.speedup else self.cause
        rows = (f"  {label + ':':13}{text}" for label, text in self._rows())
        return "\n".join([f"{self.outcome}: {summary}", *rows])

    def _rows(self) -> Iterator[tuple[str, str]]:
        yield from [("device", self.device)] if self.device else []
        yield from (
            ("changed", f"{one.name} ({one.place}): {one.before} -> {one.after}") for one in self.changes
        )
        for size, race in self.winner.races.items() if self.winner else ():
            plain, variant = map(duration, race.medians)
            figures = f"{plain} -> {variant}, {race.speedup:.3g}x, won {race.wins} of {len(race.pairs)} pairs"
            yield "held out" if size in self.held_out else "measured", f"{size}: {figures}"
        yield from (("tried", _describe(one)) for one in self.tried if one.status != "won")
        yield from (("left alone", f"{name}: {why}") for name, why in self.left_alone.items())
        yield from (("assumed", one) for one in self.assumptions)
        yield from (("warning", one) for one in self.warnings)
        yield from [("wrote", str(self.output))] if self.output else []


def _describe(entry: Tried) -> str:
    text = f"{entry.variant.label}: {entry.status.replace('_', ' ')}"
    if entry.seconds and entry.rival_seconds:
        text += f" ({duration(entry.seconds)} against {duration(entry.rival_seconds)})"
    reason = (entry.reason or "").partition("\n")[0]
    return text + f": {reason[:_LONGEST_REASON]}" * bool(reason)


def _record(entry: Tried) -> dict[str, object]:
    return {
        "variant": entry.variant.label,
        "status": entry.status,
        "reason": entry.reason,
        "seconds": entry.seconds,
        "rival_seconds": entry.rival_seconds,
        "races": [_race_record(size, race) for size, race in entry.races.items()],
    }


def _race_record(size: str, race: Race) -> dict[str, object]:
    return {
        "size": size,
        "speedup": race.speedup,
        "wins": race.wins,
        "pairs": [list(one) for one in race.pairs],
    }
