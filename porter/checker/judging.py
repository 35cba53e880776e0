"""Judges one run of a candidate against the original's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from porter.checker import memory, narrowed, text
from porter.checker.memory import Disagreement, Leeway, MemoryComparison
from porter.checker.outputs import differing_file, output_changes
from porter.checker.reference import MOST_ROUNDING, Reference, compare_memory
from porter.checker.running import Run
from porter.checker.self_tests import reported_failure
from porter.checker.sources import Attempt
from porter.checker.trace import is_library_call
from porter.process import Limits
from porter.verdict import Difference, Finding, Verdict

_FATAL_HAZARDS = {
    "overrun": "the candidate writes out of bounds",
    "stray_read": "the candidate reads out of bounds",
    "host_pointer": "the candidate passes a host pointer",
}
# What a user may have asked for, a host's own warnings, and a cast or shift whose result may be unused.
_MILD_HAZARDS = ("fast_math", "notice", "cast", "shift")
_SHARED = "shared memory"
_MOST_WATCHED_BYTES = 8 << 30
_LACKS_FEATURE = 77
_MOST_MATH_ERROR = 1e-3  # room for more than this could hide a wrong constant
# What a run on a device may cost beyond the emulator's: compiling kernels, and waiting for each launch.
_SECONDS_TO_COMPILE, _SECONDS_PER_LAUNCH = 20.0, 2e-3


@dataclass
class Judgement:
    verdict: Verdict
    cause: str | None = None
    detail: str | None = None
    difference: Difference | None = None
    blames_candidate: bool = False  # for an inconclusive one
    only_scratch_differs: bool = False
    ignores_order: bool = False  # of some buffer
    partial: str | None = None
    largest_error: float | None = None
    compared: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def find_fault_in_original(run: Run, limits: Limits) -> Judgement | None:
    """Two runs that fail alike show nothing, so a reference must have ended well."""
    if unfinished := _unfinished(run, limits, "original"):
        return unfinished
    last_words = "\n".join((run.side.stderr.strip() or run.side.stdout.strip()).splitlines()[-3:])[-600:]
    if run.crash:
        return Judgement("inconclusive", "the original crashes", f"{run.crash}\n{last_words}".strip())
    if line := reported_failure(f"{run.side.stdout}\n{run.side.stderr}"):
        return Judgement("inconclusive", "the original fails its own test", f"it prints: {line}")
    if run.finished.exit_code:
        detail = f"its exit status is {run.finished.exit_code}; program arguments go after `--`\n{last_words}"
        return Judgement("inconclusive", "the original exits with an error", detail.strip())
    return None


def lack_in_device(run: Run) -> str | None:
    """What a port says when it stops because its device lacks a feature."""
    if run.traits.uncaught_lack and run.finished.signal == "SIGABRT":
        return run.traits.uncaught_lack(run.side.stderr)
    if run.finished.exit_code != _LACKS_FEATURE or not run.is_device:
        return None
    return run.side.stderr.strip().rpartition("\n")[2].removeprefix("porter: ")[:300] or None


def _unfinished(run: Run, limits: Limits, role: str) -> Judgement | None:
    if lacking := run.trace.unsupported:
        return Judgement("inconclusive", f"the emulator lacks {lacking.what}", f"the {role} needs {lacking}")
    if run.finished.stopped is None:
        return None
    detail = limits.explain(run.finished.stopped)
    detail += ", or check a part with --max-launches" * (run.finished.stopped == "time")
    return Judgement("inconclusive", f"the {role} passes the {run.finished.stopped} limit", detail)


def judge(reference: Reference, candidate: Attempt, limits: Limits, *, locates: bool = True) -> Judgement:
    """To find where a difference in memory begins takes a run of each side, which `locates` asks for."""
    if ended_badly := _find_bad_end(reference.run, candidate.run, limits):
        return ended_badly
    judgement = _compare(reference, candidate, locates)
    if judgement.verdict == "mismatch" and _may_stop_apart(reference.run, candidate.run):
        judgement.verdict = "inconclusive"
        judgement.detail = (
            "each side counts library calls in its own way, so they may have stopped at different places; "
            "check without --max-launches"
        )
    return judgement


def _may_stop_apart(original: Run, candidate: Run) -> bool:
    is_part = original.trace.was_cut_short or candidate.trace.was_cut_short
    return is_part and original.trace.launches != candidate.trace.launches


def _own_launches(run: Run) -> list[str]:
    return [name for name in run.trace.launches if not is_library_call(name)]


def _compare(reference: Reference, candidate: Attempt, locates: bool) -> Judgement:
    original, run = reference.run, candidate.run
    if why := original.trace.untraced or run.trace.untraced:
        return _judge_output_alone(reference, run, why)
    leeway, findings = reference.leeway, []
    buffers = compare_memory(reference.attempt, candidate, leeway)
    if buffers.disagreements:
        leeway, findings = reference.unsettled.leeway, reference.unsettled.findings
        if leeway != reference.leeway:
            buffers = compare_memory(reference.attempt, candidate, leeway)
    warnings = [narrowed.warning(buffers.largest_error)] * run.trace.is_narrowed + buffers.notes[:5]
    warnings += [
        f"in the candidate, {hazard}"
        for hazard in run.trace.hazards
        if not original.is_emulated or hazard.kind in _MILD_HAZARDS
    ]
    printed = list(output_changes(original, run, buffers.slack))
    if printed and not buffers.disagreements:
        excused = {one.place: one.difference for one in printed if reference.is_incidental(one)}
        warnings += _describe_excused(list(dict.fromkeys(excused.values())))
        printed = [one for one in printed if one.place not in excused]
    is_reordered = bool(printed) and reference.only_reorders(run, printed)
    printed = [] if is_reordered else printed
    judgement = (
        _find_difference(reference, candidate, leeway, buffers, printed, locates)
        or _find_doubt(original, run, buffers)
        or Judgement("match")
    )
    judgement.largest_error, judgement.warnings, judgement.findings = (
        buffers.largest_error,
        warnings,
        findings,
    )
    results = {one.allocation.id for one in original.trace.snapshots if one.when == "readback"}
    scratch = {one.id for one in original.trace.allocations if one.kind == "device"} - results
    judgement.only_scratch_differs = (
        bool(results and buffers.changed) and buffers.changed <= scratch and not printed
    )
    is_near = buffers.disagreements and 0 < buffers.largest_error <= MOST_ROUNDING
    if judgement.verdict == "mismatch" and is_near and not run.trace.is_narrowed:
        judgement.detail = judgement.detail or run.traits.arithmetic
    judgement.ignores_order = bool(leeway.unordered)
    if any(one.kind == "rounding" for one in findings) and (buffers.largest_error or 0) > _MOST_MATH_ERROR:
        judgement.partial = f"with errors of {buffers.largest_error:.2g}, as the original moves with rounding"
    judgement.compared = ["exit status", "output" + ", its lines in any order" * is_reordered]
    judgement.compared += [*_describe_scope(buffers, len(original.files))]
    judgement.compared += [
        f"{reference.describe(number)} in any order" for number in sorted(leeway.unordered)
    ]
    return judgement


def _describe_excused(lines: list[Difference]) -> list[str]:
    if not lines:
        return []
    first, more = lines[0], f" and {len(lines) - 1} more" * (len(lines) > 1)
    shown = f"{first.original.strip()!r} and {first.candidate.strip()!r}"
    return [f"timings, addresses or device properties are left out of {first.place}{more}: {shown}"]


def _judge_output_alone(reference: Reference, candidate: Run, why: str) -> Judgement:
    changes = output_changes(reference.run, candidate)
    first = next((one.difference for one in changes if not reference.is_incidental(one)), None)
    if candidate.finished.exit_code:
        first = first or Difference("the exit status", "0", str(candidate.finished.exit_code))
    first = first or differing_file(reference.run, candidate)
    if first:
        judgement = Judgement("mismatch", "the output differs", None, first)
    else:
        detail = "the output agrees, but nothing shows that it depends on the kernels"
        judgement = Judgement("inconclusive", "a side can't be traced", detail, blames_candidate=True)
    judgement.compared = ["exit status", "output"]
    judgement.warnings = [f"only output was compared, because of {why}"]
    return judgement


def _find_bad_end(original: Run, candidate: Run, limits: Limits) -> Judgement | None:
    if unfinished := _unfinished(candidate, limits, "candidate"):
        ample = original.finished.seconds * 20
        if candidate.traits.has_own_runtime:
            ample += _SECONDS_TO_COMPILE + _SECONDS_PER_LAUNCH * len(original.trace.launches)
        if candidate.finished.stopped != "time" or ample > limits.seconds:
            unfinished.blames_candidate = True
            return unfinished
        ended, stopped = (
            f"ends after {original.finished.seconds:.2g} s",
            f"still runs after {limits.seconds:g} s",
        )
        return Judgement(
            "mismatch", "the candidate does not end", None, Difference("the end", ended, stopped)
        )
    if lack := lack_in_device(candidate):
        return Judgement("inconclusive", "the device lacks a feature", lack, blames_candidate=True)
    if candidate.crash:
        difference = Difference("the end", "exit status 0", candidate.crash)
        return Judgement(
            "mismatch", "the candidate crashes", candidate.side.stderr.strip()[-600:], difference
        )
    if _may_stop_apart(original, candidate) and _own_launches(original) != _own_launches(candidate):
        return Judgement("inconclusive", "the sides launch different kernels, so a part can't be compared")
    return None


def _find_difference(
    reference: Reference,
    candidate: Attempt,
    leeway: Leeway,
    buffers: MemoryComparison,
    printed: list[text.Changed],
    locates: bool,
) -> Judgement | None:
    original, run = reference.run, candidate.run
    wrong = [one for one in buffers.disagreements if not one.may_be_rounding]
    if wrong and original.trace.has_host_threads:
        cause = "host threads use the device in no fixed order, so buffers may be paired wrongly"
        return Judgement("inconclusive", cause, None, wrong[0].difference, blames_candidate=True)
    for one in wrong:
        if one.buffer not in reference.unsettled.buffers:
            first = _earliest(reference, candidate, leeway, one) if locates else one.difference
            return Judgement("mismatch", "device memory differs", None, first)
    for change in printed:
        if change.place[:2] not in reference.unsettled.lines:
            return Judgement("mismatch", "the output differs", None, change.difference)
    if run.finished.exit_code:
        difference = Difference("the exit status", "0", str(run.finished.exit_code))
        return Judgement("mismatch", "the exit status differs", None, difference)
    known = {hazard.kind for hazard in original.trace.hazards}
    for hazard in run.trace.hazards:
        if hazard.kind in _FATAL_HAZARDS and hazard.kind not in known and original.is_emulated:
            difference = Difference(hazard.where or "a buffer's bounds", "does not do this", hazard.what)
            return Judgement("mismatch", _FATAL_HAZARDS[hazard.kind], None, difference)
    for (kernel, place), what in run.trace.races.items():
        if not races_alike(original, kernel, place):
            difference = Difference(f"{place}, in {kernel}", "does not race there", what, kernel)
            return Judgement("mismatch", "the candidate races", None, difference)
    if wrong or printed:
        detail = f"the sides differ only where the original changes {reference.unsettled.when}"
        first = wrong[0].difference if wrong else printed[0].difference
        return Judgement("inconclusive", "the original's results are not fixed", detail, first)
    if file := differing_file(original, run):
        if original.files.keys() != run.files.keys():
            return Judgement("mismatch", "the sides write different files", None, file)
        if buffers.largest_error or leeway.unordered:
            detail = "memory differs within the tolerance, which may explain it"
            return Judgement("inconclusive", "a written file differs", detail, file, blames_candidate=True)
        return Judgement("mismatch", "a written file differs", None, file)
    return None


def races_alike(original: Run, kernel: str, place: str) -> bool:
    """Flags and locks look like races, so only one that the original lacks counts against a port."""
    if kernel not in original.trace.launches:
        return bool(original.trace.races)
    # A port may number its buffers differently.
    return any(
        ours == kernel and (there == _SHARED) == (place == _SHARED) for ours, there in original.trace.races
    )


def _earliest(reference: Reference, candidate: Attempt, leeway: Leeway, found: Disagreement) -> Difference:
    """A run keeps memory after each kernel's first launch only, so the fault may lie further back."""
    trace, launches = reference.run.trace, found.difference.launch or 0
    watched = {one.launches for one in trace.snapshots if one.when == "launch"}
    cost = sum(timing.buffer_bytes for timing in trace.timings[:launches])
    if (
        watched >= set(range(1, launches + 1))
        or cost > _MOST_WATCHED_BYTES
        or trace.launches != candidate.run.trace.launches
    ):
        return found.difference
    ours, theirs = (
        one.again(watch_every_launch=True, max_launches=launches) for one in (reference.attempt, candidate)
    )
    if not (ours and theirs):
        return found.difference
    earlier = compare_memory(ours, theirs, leeway).disagreements
    certain = (
        one for one in earlier if not one.may_be_rounding and one.buffer not in reference.unsettled.buffers
    )
    return next(certain, found).difference


def _find_doubt(original: Run, candidate: Run, buffers: MemoryComparison) -> Judgement | None:
    def doubt(cause: str, detail: str | None = None, *, of_candidate: bool = True) -> Judgement:
        first = buffers.disagreements[0].difference if buffers.disagreements else None
        return Judgement("inconclusive", cause, detail, first, of_candidate)

    if buffers.disagreements:
        advice = (
            "read as floats, the two sides agree; only scalars, vectors and plain structs have a known type"
        )
        return doubt("a buffer of unknown type differs", advice)
    for role, run in (("original", original), ("candidate", candidate)):
        if flaw := _find_gap_in_evidence(run, original if run is candidate else candidate):
            return doubt(f"the {role}{flaw}", of_candidate=run is candidate)
        if run.doubts:
            return doubt("the emulator can't keep host and device code apart", run.doubts[0])
    if buffers.lacking:
        which = memory.describe(buffers.lacking[0][0].allocation)
        return doubt("a buffer that differs is too large to keep, or varies by run", which)
    if buffers.gaps or not (buffers.buffers or buffers.returned or "output" in original.trace.effects):
        return doubt("the two sides' buffers don't correspond", "\n".join(buffers.gaps[:5]))
    known = {hazard.what for hazard in original.trace.hazards}
    # A GPU doesn't report these, so its silence is no sign that the original is free of them.
    new = [
        str(one) for one in candidate.trace.hazards if one.what not in known and one.kind not in _MILD_HAZARDS
    ]
    if new and original.is_emulated:
        return doubt("the candidate does something unsafe that the original doesn't", "\n".join(new))
    return None


def _find_gap_in_evidence(run: Run, other: Run) -> str | None:
    if not run.trace.is_complete:
        return " ends without its exit handlers, so its memory is unknown"
    is_on_gpu = not run.is_emulated and not run.traits.has_own_runtime
    if is_on_gpu and "memory" in other.trace.effects and all(map(is_library_call, other.trace.launches)):
        return None  # a shared library's kernels are not traced there, and the other side shows their effect
    if not run.trace.launches:
        return " launches no kernel"
    return None if run.trace.effects else "'s kernels change no memory and print nothing"


def _describe_scope(buffers: MemoryComparison, files: int) -> Iterator[str]:
    for count, one, many in (
        (len(buffers.buffers), "device buffer", "device buffers"),
        (buffers.readbacks - buffers.returned, "copy to the host", "copies to the host"),
        (buffers.returned, "result of a library call", "results of library calls"),
        (files, "written file", "written files"),
    ):
        if count:
            yield f"{count} {one if count == 1 else many}"
