"""Gathers the rounds of a check into its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from porter.checker.rounds import Round
from porter.checker.stages import Outcome
from porter.verdict import CheckResult, Finding

_UNDEFINED: tuple[Literal["cast", "shift"], ...] = ("cast", "shift")  # where a CPU's result is not a GPU's


def conclude(first: Round, outcomes: Sequence[Outcome], partial: str | None) -> CheckResult:
    """`first` is among the rounds of `outcomes`, and decides unless another says more against the port."""
    rounds = [played for outcome in outcomes for played in outcome.rounds]
    deciding = max([first, *rounds], key=lambda played: played.severity)
    run, worst = deciding.worst
    original = first.reference.run
    judgements = [judgement for played in rounds for judgement in played.judgements]
    hazards = {
        hazard.what: hazard for played in rounds[::-1] for hazard in played.reference.run.trace.hazards
    }

    findings = [finding for outcome in outcomes for finding in outcome.findings]
    findings += [finding for judgement in first.judgements for finding in judgement.findings]
    if all(finding.kind != "rounding" for finding in findings):  # a wider tolerance is never left unsaid
        widened = ([one for one in judgement.findings if one.kind == "rounding"] for judgement in judgements)
        findings += next(filter(None, widened), [])
    findings += [
        Finding("out_of_bounds", f"in the original, {one}")
        for one in hazards.values()
        if one.kind in ("overrun", "stray_read")
    ]
    findings += [
        Finding(kind, f"in the original, {one}")
        for kind in _UNDEFINED
        for one in hazards.values()
        if one.kind == kind
    ]
    warnings = [
        f"in the original, {one}"
        for one in original.trace.hazards
        if one.kind not in ("overrun", *_UNDEFINED)
    ]
    warnings += max(first.judgements, key=lambda judgement: len(judgement.warnings)).warnings
    if idle := list(dict.fromkeys(original.trace.idle_kernels)) * (worst.verdict == "match"):
        warnings.append(
            f"the first launch of {', '.join(idle)} changed nothing, so a fault there may not show"
        )

    if worst.verdict == "match" and any(judgement.ignores_order for judgement in first.judgements):
        # Sorted, a buffer no longer shows which bucket or which other buffer's element a value goes with.
        partial = "; ".join(filter(None, [partial, "some buffers' values, but not their places"]))

    if worst.verdict == "match":
        partial = (
            "; ".join(filter(None, dict.fromkeys([partial, *(one.partial for one in judgements)]))) or None
        )

    cause = deciding.cause
    if deciding is not first:
        cause = f"{cause}, with {deciding.label}"
    elif worst.verdict == "inconclusive" and any(finding.kind == "race" for finding in findings):
        cause = "the original races" if not worst.blames_candidate else cause
    launched = {kernel for played in rounds for kernel in played.reference.run.trace.launches}
    errors = [one.largest_error for one in judgements if one.largest_error is not None]
    return CheckResult(
        verdict=worst.verdict,
        cause=cause,
        detail=worst.detail or None,
        difference=worst.difference,
        original=deciding.reference.run.side,
        candidate=run.side,
        candidate_runs=tuple(one.side for one in deciding.runs),
        tolerance=dict(first.reference.leeway.tolerance),
        largest_error=max(errors, default=None),
        compared=tuple(worst.compared),
        never_launched=tuple(name for name in original.kernels if name not in launched),
        warnings=tuple(dict.fromkeys(warnings)),
        partial=partial,
        stages=tuple(outcome.summary() for outcome in outcomes),
        findings=tuple(dict.fromkeys(findings)),
    )
