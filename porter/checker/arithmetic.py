"""Judges a port on a device that fuses multiply-adds, which the emulator does not.

CUDA allows either. So where the sides differ, the port is built again without fusing, and that build is held
to the usual tolerances.
"""

from __future__ import annotations

from porter.checker import memory
from porter.checker.judging import Judgement, judge
from porter.checker.outputs import differing_file, output_changes
from porter.checker.reference import MOST_ROUNDING, Reference, compare_memory
from porter.checker.self_tests import reported_failure
from porter.checker.sources import Attempt
from porter.process import Limits
from porter.verdict import Difference

_UNFUSED = "a build without fused multiply-adds"


def judge_either_build(reference: Reference, candidate: Attempt, limits: Limits) -> Judgement:
    run = candidate.run
    if run.is_emulated or run.crash or run.finished.stopped or not run.trace.is_complete:
        return judge(reference, candidate, limits)
    # To learn what the original leaves open takes several runs, which a match without fusing would waste.
    found = (
        []
        if run.trace.untraced
        else compare_memory(reference.attempt, candidate, reference.leeway).disagreements
    )
    as_built = None if found else judge(reference, candidate, limits)
    first = as_built.difference if as_built else found[0].difference
    unfused = first and candidate.again(unfused=True)
    if not (first and unfused) or not _differ(candidate, unfused):
        return as_built or judge(reference, candidate, limits)
    judgement = judge(reference, unfused, limits)
    if judgement.verdict != "match":
        return judgement
    as_built = as_built or _if_order_is_open(reference, candidate, limits)
    if as_built and as_built.verdict == "match":
        return as_built
    return _blame_fusing(reference, candidate, judgement, first)


def _if_order_is_open(reference: Reference, candidate: Attempt, limits: Limits) -> Judgement | None:
    return judge(reference, candidate, limits) if reference.run.trace.atomic_kernels else None


def _differ(one: Attempt, other: Attempt) -> bool:
    hashes = [[snapshot.hash for snapshot in side.run.trace.snapshots] for side in (one, other)]
    return (
        hashes[0] != hashes[1]
        or any(output_changes(one.run, other.run))
        or bool(differing_file(one.run, other.run))
    )


def _blame_fusing(
    reference: Reference, candidate: Attempt, matched: Judgement, first: Difference
) -> Judgement:
    repeat = candidate.again(repetition=candidate.probe.repetition + 1)
    if repeat and not reference.run.trace.atomic_kernels and _varies(reference, candidate, repeat):
        detail = "one run agrees with the original and another does not, as with a race"
        verdict = Judgement("mismatch", "the candidate varies from run to run", detail, first)
        if reference.unsettled.buffers:
            verdict = Judgement("inconclusive", "the original's results are not fixed", detail, first)
        return verdict
    side = candidate.run.side
    if side.exit_code or reported_failure(f"{side.stdout}\n{side.stderr}"):
        cause = "the candidate fails its own test, unless multiply-adds are not fused"
        return Judgement("inconclusive", cause, "the original may do so on a GPU too", first, True)
    numbers = range(len(reference.run.trace.allocations))
    loosely = reference.leeway._replace(rounded=dict.fromkeys(numbers, MOST_ROUNDING))
    drift = compare_memory(reference.attempt, candidate, loosely)
    if drift.changed:
        matched.partial = _UNFUSED
    matched.compared.append(f"in {_UNFUSED}")
    matched.warnings.append(
        f"with multiply-adds fused, as the port is built and as nvcc does, "
        f"errors reach {drift.largest_error:.2g}: "
        f"{first.place} is {first.candidate.strip()} and not {first.original.strip()}"
    )
    return matched


def _varies(reference: Reference, one: Attempt, other: Attempt) -> bool:
    buffers = memory.compare(one.run.trace, other.run.trace, reference.leeway)
    return bool(buffers.changed) or any(output_changes(one.run, other.run))
