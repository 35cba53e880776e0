"""The result of a check, and what it rests on."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from porter import timings
from porter.runners import hipcc, nvcc
from porter.runners.hipcc import Compiled

Verdict = Literal["match", "mismatch", "inconclusive", "not_run"]

C_REFERENCE = "c-reference"  # the executor of a plain C function that stands for the original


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
    kernel_times: tuple[timings.KernelTime, ...] = ()
    transfers: tuple[timings.Transfers, ...] = ()
    peak_bytes_per_second: float | None = None  # as measured on the device
    isolation: str | None = None
    caveat: str | None = None  # what such a run can't show, which the verdict repeats


@dataclass(frozen=True)
class Difference:
    """A place where the two sides disagree, with each one's value."""

    place: str
    original: str
    candidate: str
    kernel: str | None = None  # these four are set for a difference in device memory
    launch: int | None = None  # counted from 1
    buffer: str | None = None
    index: int | None = None


@dataclass(frozen=True)
class Stage:
    """One way of testing a port, over one or more runs."""

    name: str
    verdict: Verdict
    detail: str | None = None
    runs: int = 0


@dataclass(frozen=True)
class Finding:
    """Something wrong or unsettled in the original, which is no fault of the port."""

    kind: Literal[
        "race", "order", "out_of_bounds", "uninitialised", "varies", "rounding", "compiler", "cast", "shift"
    ]
    message: str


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
    partial: str | None = None  # what part was checked, if not the whole
    stages: tuple[Stage, ...] = ()
    findings: tuple[Finding, ...] = ()
    assumptions: tuple[str, ...] = ()  # about the inputs of a kernel without a program
    compiled_as_cuda: Compiled | None = None  # a single source's other build

    @property
    def caveat(self) -> str | None:
        return self.candidate.caveat

    @property
    def exit_status(self) -> int:
        if self.verdict == "match":
            return 0
        return 1 if self.verdict == "mismatch" or not self.candidate_builds else 3

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self) | {"caveat": self.caveat}
        for name, compiled in (("compiled", self.compiled), ("compiled_as_cuda", self.compiled_as_cuda)):
            if compiled and compiled.missing:
                lack = f"the port was not compiled, as {compiled.missing} is not installed"
                compiled, fields["warnings"] = None, [*self.warnings, lack]
            fields[name] = compiled and {
                "ok": compiled.ok,
                "compiler": compiled.compiler,
                "architectures": list(_architectures(compiled)),
            }
        return {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}

    def render(self) -> str:
        label = f"{self.verdict} (partial: {self.partial})" if self.partial else self.verdict
        label += f" ({self.caveat})" * bool(self.caveat)
        lines = [f"{label}: {self.cause}" if self.cause else label]
        if self.difference:
            lines += [
                f"  first at {self.difference.place}",
                f"    {self._first_role + ':':11}{self.difference.original}",
                f"    candidate: {self.difference.candidate}",
            ]
        lines += [f"  {line}" for line in (self.detail or "").splitlines()]
        lines += [f"  {label + ':':16}{text}" for label, text in self._evidence() if text]
        is_emulated = all(side.executor.endswith("emulator") for side in (self.original, self.candidate))
        if not is_emulated and self.original.executor != C_REFERENCE:
            lines += [f"  {line}" for line in timings.render(self.original, self.candidate)]
        return "\n".join(lines)

    @property
    def _first_role(self) -> str:
        return "reference" if self.original.executor == C_REFERENCE else "original"

    def _evidence(self) -> list[tuple[str, str]]:
        rows = [(self._first_role, _describe_run(self.original))]
        rows += [("candidate", _describe_run(run)) for run in self.candidate_runs]
        if self.compiled is None and self.candidate.executor == "hip-emulator":
            rows.append(("compiled", "not tried, as hipcc is not installed or is off (see `porter doctor`)"))
        elif self.compiled and self.compiled.missing:
            rows.append(("compiled", f"not tried, as {self.compiled.missing} is not installed"))
        elif self.compiled and self.compiled.ok:
            gpus = " and ".join(_architectures(self.compiled))
            rows.append(("compiled", f"{self.compiled.compiler}, for {gpus}"))
        elif (
            not self.compiled
            and self.candidate.executor == "cuda-emulator"
            and self._first_role == "original"
        ):
            rows.append(("compiled", "not tried, as nvcc or a library that the port needs is not installed"))
        if (other := self.compiled_as_cuda) and other.ok:
            rows.append(("compiled", f"{other.compiler}, for {nvcc.ARCHITECTURE}"))
        rows.append(("compared", "; ".join(self.compared)))
        if self.largest_error is not None:
            limits = ", ".join(f"{name} {limit:g}" for name, limit in self.tolerance.items())
            rows.append(("largest error", f"{self.largest_error:.3g} (allowed: {limits})"))
        rows.append(("never launched", ", ".join(self.never_launched)))
        rows += [("assumed", assumption) for assumption in self.assumptions]
        rows += [("stage", _describe_stage(stage)) for stage in self.stages if len(self.stages) > 1]
        rows += [("finding", finding.message) for finding in self.findings]
        if "none" in (self.original.isolation, self.candidate.isolation):
            rows.append(("warning", "the programs ran without isolation (see `porter doctor`)"))
        return rows + [("warning", warning) for warning in self.warnings]


def _architectures(compiled: Compiled) -> tuple[str, ...]:
    return (nvcc.ARCHITECTURE,) if compiled.program == "nvcc" else hipcc.ARCHITECTURES


def _describe_stage(stage: Stage) -> str:
    runs = f" in {stage.runs} run{'s' * (stage.runs > 1)}" * (stage.verdict == "match")
    return f"{stage.name + ' ':8}{stage.verdict.replace('_', ' ')}{runs}" + f": {stage.detail}" * bool(
        stage.detail
    )


def _describe_run(side: Side) -> str:
    if side.exit_code is None:
        return ""
    if side.executor == C_REFERENCE:
        return side.device
    if side.executor == "command":
        return f"{side.device}; exit status {side.exit_code}"
    launches = f"{side.launches} launch" + "es" * (side.launches != 1)
    return f"{side.device}; {launches}, exit status {side.exit_code}"
