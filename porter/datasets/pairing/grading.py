"""What a check's result means for a pair, and the evidence that is kept of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, timezone

import numpy as np

import porter
from porter.checker.kernels.enclosing import NAMESPACE
from porter.checker.reference import DEPENDS_ON_ORDER, MAY_BE_SORTED
from porter.datasets.pairing.porting import Objection
from porter.datasets.rows import Evidence, Run
from porter.verdict import CheckResult, Finding, Side

PARTIAL = "the match is partial"

_FAULTS_OF_ORIGINALS = {
    "race": "the original races",
    "out_of_bounds": "the original goes out of bounds",
    "uninitialised": "the original reads memory that nothing has set",
    "cast": "the original casts a float that is out of range",
    "shift": "the original shifts by a count that is out of range",
    "varies": "the original varies from run to run",
}
_SHOWS_A_FAULT = re.compile(
    r"candidate|malformed|spec does not fit"
    r"|^the original (?:races|casts|shifts|goes out|reads|varies|crashes|fails|overruns)"
)
_PARTICULARS = re.compile(r": |, (?:with|at) |(?<=does not build) ")
# A folder of this machine's, or a batch's name for a unit.
_LOCAL = re.compile(rf"(?<![\w.)\]/:])(?:(?:\.\.)?/[^\s/:'\"`]+)+/|{NAMESPACE}\d+(?:::|/)")
_LONGEST_DETAIL = 4000


def objection_to(result: CheckResult) -> Objection | None:
    """None for a full match of a sound original."""
    if result.verdict != "match":
        cause = result.cause or result.verdict
        short = _PARTICULARS.split(cause)[0]
        lines = [cause * (cause != short), result.detail]
        if one := result.difference:
            lines.append(
                f"first at {one.place}: the original has {one.original}, and the port {one.candidate}"
            )
        if finding := _excuse_for_mismatch(result):
            lines = [finding.message, cause, *lines[1:]]
            return Objection(
                _FAULTS_OF_ORIGINALS[finding.kind], "\n".join(filter(None, lines)), "inconclusive"
            )
        return Objection(short, "\n".join(filter(None, lines)), result.verdict)
    for finding in result.findings:
        if finding.kind in _FAULTS_OF_ORIGINALS:
            return Objection(_FAULTS_OF_ORIGINALS[finding.kind], finding.message, "inconclusive")
    if result.partial:
        return Objection(PARTIAL, f"it covers {result.partial}", "inconclusive")
    # Real threads keep the original's order only by chance, so another build or `verify` would disagree.
    said = (finding.message for finding in result.findings)
    unordered = [one for one in said if one.endswith(MAY_BE_SORTED) or one.startswith(DEPENDS_ON_ORDER)]
    if unordered and not result.candidate.executor.endswith("emulator"):
        return Objection(PARTIAL, unordered[0], "inconclusive")
    return None


def blames_port(result: CheckResult) -> bool:
    """Whether another port could do better."""
    is_suspect = result.verdict == "inconclusive" and "candidate" in (result.cause or "")
    return (result.exit_status == 1 or is_suspect) and not _excuse_for_mismatch(result)


def blames_original(evidence: Evidence) -> bool:
    return evidence.cause in _FAULTS_OF_ORIGINALS.values()


def out_of_range(result: CheckResult) -> Finding | None:
    """The emulator's result is then not a GPU's, so a port that differs from it may be the right one."""
    return next((one for one in result.findings if one.kind in ("cast", "shift")), None)


def _excuse_for_mismatch(result: CheckResult) -> Finding | None:
    return out_of_range(result) if result.verdict == "mismatch" else None


def is_untested(result: CheckResult, objection: Objection) -> bool:
    """Whether the check fell short, and found nothing wrong on either side."""
    return not blames_port(result) and not _SHOWS_A_FAULT.search(objection.cause)


def evidence_of(result: CheckResult, timings: Mapping[str, float], *caveats: str) -> Evidence:
    objection, compiled = objection_to(result), result.compiled
    tools = {"porter": porter.__version__, "numpy": np.__version__}  # which makes the inputs
    said = [*caveats, *filter(None, [result.caveat]), *result.warnings]
    said += [finding.message for finding in result.findings]
    if compiled and compiled.ok:
        tools[compiled.program] = compiled.compiler
    elif result.candidate.executor == "hip-emulator" and (compiled is None or compiled.missing):
        said.append("hipcc has not compiled the port")
    if result.verdict == "match" and result.never_launched:
        said.append(f"never launched: {', '.join(result.never_launched)}")
    return Evidence(
        verdict=objection.verdict if objection else "match",
        cause=objection.cause if objection else None,
        original=_run(result.original, ()),
        port=_run(result.candidate, result.candidate_runs),
        tools=tools,
        tolerance=result.tolerance,
        largest_error=result.largest_error,
        compared=tuple(map(portable, result.compared)),
        caveats=tuple(dict.fromkeys(map(portable, said))),
        timings={step: round(seconds, 4) for step, seconds in timings.items()},
        checked_at=datetime.now(timezone.utc).isoformat(timespec="seconds"),
    )


def portable(message: str) -> str:
    """Without what tells where, and in whose company, it was checked."""
    return _LOCAL.sub("", message)[:_LONGEST_DETAIL]


def _run(side: Side, runs: tuple[Side, ...]) -> Run | None:
    if side.exit_code is None:
        return None
    devices = "; ".join(dict.fromkeys(one.device for one in runs or [side]))
    seconds = sum(one.median_seconds for one in side.kernel_times) or None
    return Run(side.executor, devices, side.compiler, seconds)
