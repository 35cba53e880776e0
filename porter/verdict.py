"""The result of a check, and what it rests on."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from porter.runners.hipcc import ARCHITECTURES, Compiled

Verdict = Literal["match", "mismatch", "inconclusive", "not_run"]


@dataclass(frozen=True)
class Side:
    """One run of the original or of the candidate. `exit_code` is None if it didn't run."""

    executor: str
    device: str
    compiler: str | None
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""
    launches: int = 0


@dataclass(frozen=True)
class Difference:
    """A place where the two sides disagree, with each one's value."""

    place: str
    original: str
    candidate: str


@dataclass(frozen=True)
class CheckResult:
    verdict: Verdict
    original: Side
    candidate: Side  # the run that decided the verdict
    cause: str | None = None  # short, and alike for programs that fail alike
    detail: str | None = None
    candidate_runs: tuple[Side, ...] = ()
    compiled: Compiled | None = None  # by the target's own compiler, if there is one here
    candidate_builds: bool = True
    difference: Difference | None = None  # the first
    tolerance: dict[str, float] = field(default_factory=dict)
    largest_error: float | None = None  # relative, as the tolerance is
    compared: tuple[str, ...] = ()
    never_launched: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        if self.verdict == "match":
            return 0
        return 1 if self.verdict == "mismatch" or not self.candidate_builds else 3

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        fields["compiled"] = self.compiled and {
            "ok": self.compiled.ok,
            "compiler": self.compiled.compiler,
            "architectures": list(ARCHITECTURES),
        }
        return {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}

    def render(self) -> str:
        lines = [f"{self.verdict}: {self.cause}" if self.cause else self.verdict]
        if self.difference:
            lines += [
                f"  first at {self.difference.place}",
                f"    original:  {self.difference.original}",
                f"    candidate: {self.difference.candidate}",
            ]
        lines += [f"  {line}" for line in (self.detail or "").splitlines()]
        lines += [f"  {label + ':':16}{text}" for label, text in self._evidence() if text]
        return "\n".join(lines)

    def _evidence(self) -> list[tuple[str, str]]:
        rows = [("original", _describe_run(self.original))]
        rows += [("candidate", _describe_run(run)) for run in self.candidate_runs]
        if self.compiled is None:
            rows.append(("compiled", "not tried, as hipcc is not installed (see `porter doctor`)"))
        elif self.compiled.ok:
            rows.append(("compiled", f"{self.compiled.compiler}, for {' and '.join(ARCHITECTURES)}"))
        rows.append(("compared", "; ".join(self.compared)))
        if self.largest_error is not None:
            limits = ", ".join(f"{name} {limit:g}" for name, limit in self.tolerance.items())
            rows.append(("largest error", f"{self.largest_error:.3g} (allowed: {limits})"))
        rows.append(("never launched", ", ".join(self.never_launched)))
        return rows + [("warning", warning) for warning in self.warnings]


def _describe_run(side: Side) -> str:
    if side.exit_code is None:
        return ""
    launches = f"{side.launches} launch" + "es" * (side.launches != 1)
    return f"{side.device}; {launches}, exit status {side.exit_code}"
