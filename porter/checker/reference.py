"""Learns what the original leaves open, by running it in other ways and comparing it with itself."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from porter.checker import memory, text
from porter.checker.memory import Leeway, MemoryComparison
from porter.checker.outputs import output_changes
from porter.checker.sources import Attempt
from porter.checker.values import TOLERANCE
from porter.verdict import Finding

# A sum that moves more than this with the order of its terms is not taken for rounding.
_MOST_ROUNDING = 1e-2
_ROUNDING_MARGIN = 4
_WAVE_SIZE = re.compile(r"warp|wave|lane|simd", re.I)
_VERSION = re.compile(r"version|runtime|driver|cuda", re.I)
_VERSIONS = re.compile(r"1\d0\d0 [5-9]0\d{6}")  # as CUDART_VERSION and HIP_VERSION spell them


def compare_memory(ours: Attempt, theirs: Attempt, leeway: Leeway) -> MemoryComparison:
    """Runs both again if the traces lack the bytes that would settle it."""
    result = memory.compare(ours.run.trace, theirs.run.trace, leeway)
    if result.lacking and all(one.may_be_rounding for one in result.disagreements):
        our_run = ours.with_data({one.hash for one, _ in result.unequal})
        their_run = theirs.with_data({one.hash for _, one in result.unequal})
        if our_run and their_run and our_run.trace.is_complete and their_run.trace.is_complete:
            return memory.compare(our_run.trace, their_run.trace, leeway)
    return result


@dataclass
class Unsettled:
    """What changes when the original's threads run in another order."""

    leeway: Leeway  # under which reordered buffers and sums agree again
    buffers: set[int] = field(default_factory=set)  # that differ even so
    lines: set[tuple[str, int]] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)


class Reference:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.run = attempt.run
        self.leeway = Leeway({**TOLERANCE, **attempt.trial.tolerance})

    @cached_property
    def incidental_places(self) -> set[text.Place]:
        """The printed words that follow the clock or the device's description, while memory does not."""
        varied = self.attempt.again(vary_clocks_and_properties=True) or self.attempt.again(repetition=1)
        if varied is None or not varied.run.finished.ok:
            return set()
        buffers = memory.compare(self.run.trace, varied.run.trace, self.leeway)
        same_lines = varied.run.side.stdout.count("\n") == self.run.side.stdout.count("\n")
        if buffers.changed or buffers.gaps or not same_lines:
            return set()
        return {one.place for one in output_changes(self.run, varied.run)}

    def is_incidental(self, change: text.Changed) -> bool:
        if change.words == ("32", "64") and _WAVE_SIZE.search(change.difference.original):
            wider = self.attempt.again(reported_wave_size=64)
            changes = output_changes(self.run, wider.run) if wider else [change]
            return any((one.place, one.words) == (change.place, change.words) for one in changes)
        if _VERSIONS.fullmatch(" ".join(change.words)) and _VERSION.search(change.difference.original):
            return True
        return not self.incidental_places.isdisjoint([change.place, (*change.place[:2], text.WHOLE_LINE)])

    @cached_property
    def unsettled(self) -> Unsettled:
        # A GPU's order can't be chosen, but it varies by itself.
        other = self.attempt.again(order=0 if self.attempt.probe.order else 1) or self.attempt.again(
            repetition=1
        )
        if other is None or other.run.finished.stopped or other.run.trace.unsupported:
            return Unsettled(self.leeway)
        if other.run.crash:
            message = f"the original races: in another order of threads, it meets {other.run.crash}"
            return Unsettled(self.leeway, findings=[Finding("race", message)] * (not self.run.crash))
        result = Unsettled(self.leeway)
        buffers = compare_memory(self.attempt, other, self.leeway)
        if buffers.changed and (self.run.trace.atomic_kernels or not self.run.is_emulated):
            buffers = self._allow_for_atomics(other, buffers.changed, result)
        result.buffers = buffers.changed
        result.lines = {one.place[:2] for one in output_changes(self.run, other.run, buffers.slack)}
        if result.buffers:
            result.findings.append(self._explain(buffers))
        return result

    def _allow_for_atomics(self, other: Attempt, changed: set[int], result: Unsettled) -> MemoryComparison:
        loosely = compare_memory(
            self.attempt, other, self.leeway._replace(rounded=dict.fromkeys(changed, _MOST_ROUNDING))
        )
        rounded = {
            number: _ROUNDING_MARGIN * loosely.errors.get(number, 0.0) for number in changed - loosely.changed
        }
        buffers = compare_memory(
            self.attempt, other, self.leeway._replace(rounded=rounded, unordered=loosely.changed)
        )
        result.leeway = self.leeway._replace(rounded=rounded, unordered=loosely.changed - buffers.changed)
        for number in sorted(result.leeway.unordered):
            message = f"only the order of {self.describe(number)} varies, so it may be compared sorted"
            result.findings.append(Finding("order", message))
        for number, limit in sorted(rounded.items()):
            message = f"{self.describe(number)} holds sums in no fixed order, so it may differ by {limit:.2g}"
            result.findings.append(Finding("order", message))
        return buffers

    def _explain(self, buffers: MemoryComparison) -> Finding:
        first = buffers.disagreements[0] if buffers.disagreements else None
        number = first.buffer if first else min(buffers.changed)
        what = self.describe(number)
        if first:
            what = f"{first.difference.buffer}[{first.difference.index}] is {first.difference.original} or "
            what += f"{first.difference.candidate} after launch {first.difference.launch}"
            what += f" ({first.difference.kernel})"
        repeat = self.attempt.again(repetition=1)
        if repeat and number in memory.compare(self.run.trace, repeat.run.trace, self.leeway).changed:
            return Finding("varies", f"the original varies from run to run: {what}")
        so_far = self.run.trace.launches[: first.difference.launch if first else None]
        if self.run.trace.atomic_kernels.intersection(so_far):
            return Finding("order", f"the original depends on the order of its atomics, or races: {what}")
        return Finding("race", f"the original races: {what}, depending on the order of its threads")

    def dependence_on(self, other: Attempt) -> str | None:
        """The first result that differs in another run of the original. Scratch memory doesn't count."""
        if other.run.finished.stopped:
            return None
        if other.run.crash:
            return f"it then crashes, with {other.run.crash}"
        buffers = compare_memory(self.attempt, other, self.leeway)
        read_back = {one.allocation.id for one in self.run.trace.snapshots if one.when == "readback"}
        for difference in (one.difference for one in buffers.disagreements if one.buffer in read_back):
            return f"{difference.buffer}[{difference.index}] changes after launch {difference.launch}"
        changes = output_changes(self.run, other.run, buffers.slack)
        printed = [one for one in changes if one.place not in self.incidental_places]
        return f"{printed[0].difference.place} changes" if printed else None

    def describe(self, buffer: int) -> str:
        return memory.describe(self.run.trace.allocations[buffer])
