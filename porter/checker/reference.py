"""Learns what the original leaves open, by running it in other ways and comparing it with itself."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from porter.checker import memory, narrowed, text
from porter.checker.lazy import lazy
from porter.checker.memory import Leeway, MemoryComparison
from porter.checker.outputs import output_changes
from porter.checker.running import Run
from porter.checker.sources import Attempt
from porter.checker.values import TOLERANCE, tolerance_of
from porter.verdict import Finding

# A sum that moves more than this with the order of its terms is not taken for rounding.
MOST_ROUNDING = 1e-2
FURTHER_ORDERS = (2, 3)
_NUDGED, _DIRTY = {"nudge_math": True}, {"poison_shared": True, "poison_guards": True}
_ROUNDING_MARGIN = 4
MAY_BE_SORTED = "so it may be compared sorted"
DEPENDS_ON_ORDER = "the original depends on the order of its atomics, or races"
_MAY_DIFFER = "so it may differ by"
_WAVE_SIZE = re.compile(r"warp|wave|lane|simd", re.I)
_VERSION = re.compile(r"version|runtime|driver|cuda", re.I)
_VERSIONS = re.compile(r"1\d0\d0 [5-9]0\d{6}|[5-9]0\d{6} 1\d0\d0")  # CUDART_VERSION and HIP_VERSION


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
    """What changes when the original runs in another way that CUDA allows."""

    leeway: Leeway  # under which reordered buffers and sums agree again
    buffers: set[int] = field(default_factory=set)  # that differ even so
    lines: set[tuple[str, int]] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    when: str = "when its threads run in another order"  # of the first thing that is left open

    def add(self, other: Unsettled) -> None:
        if not (self.buffers or self.lines):
            self.when = other.when
        self.buffers |= other.buffers
        self.lines |= other.lines
        known = {one.kind for one in self.findings if _MAY_DIFFER not in one.message}
        self.findings += [one for one in other.findings if one.kind not in known]
        rounded = dict(self.leeway.rounded)
        rounded |= {
            number: max(limit, rounded.get(number, 0.0)) for number, limit in other.leeway.rounded.items()
        }
        unordered = {*self.leeway.unordered, *other.leeway.unordered} - self.buffers
        self.leeway = self.leeway._replace(rounded=rounded, unordered=unordered or ())


class Reference:
    def __init__(self, attempt: Attempt, *, faces_device: bool = False, faces_floats: bool = False) -> None:
        """`faces_device`: the candidate is not emulated, so it shares none of the emulator's own choices.
        `faces_floats`: it has float for double."""
        self._faces_device = faces_device
        self.attempt = attempt
        self.run = attempt.run
        given = attempt.trial.tolerance
        self.leeway = Leeway(narrowed.tolerance(given) if faces_floats else {**TOLERANCE, **given})

    @lazy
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
        if set(change.words) == {"32", "64"} and _WAVE_SIZE.search(change.difference.original):
            other = self.attempt.again(reported_wave_size=int(change.words[1]))
            changes = output_changes(self.run, other.run) if other else [change]
            return any((one.place, one.words) == (change.place, change.words) for one in changes)
        if _VERSIONS.fullmatch(" ".join(change.words)) and _VERSION.search(change.difference.original):
            return True
        return not self.incidental_places.isdisjoint([change.place, (*change.place[:2], text.WHOLE_LINE)])

    @lazy
    def unsettled(self) -> Unsettled:
        reverse = {"order": 0 if self.attempt.probe.order else 1}
        as_on_a_device = self._faces_device and self.run.is_emulated
        if as_on_a_device:
            orders = [{"order": order} for order in self._further_orders()]
            self.attempt.prepare([reverse, *orders, _NUDGED, _DIRTY])
        # A GPU's order can't be chosen, but it varies by itself.
        result = self._in_order_of(self.attempt.again(**reverse) or self.attempt.again(repetition=1))
        if as_on_a_device:
            for further in self._as_on_a_device():
                result.add(further)
            result.findings = self._with_limits(result)
        return result

    def only_reorders(self, candidate: Run, changes: Sequence[text.Changed]) -> bool:
        """Whether the candidate's threads print the same lines, in an order that the original leaves open."""
        if not (self._faces_device and "output" in self.run.trace.effects):
            return False
        ours, theirs = ("\n".join(sorted(run.side.stdout.splitlines())) for run in (self.run, candidate))
        if any(one.place[0] != "stdout" for one in changes) or any(text.changes("stdout", ours, theirs)):
            return False
        return all(one.place[:2] in self.unsettled.lines for one in changes)

    def _further_orders(self) -> Sequence[int]:
        return FURTHER_ORDERS if self.run.trace.atomic_kernels or "output" in self.run.trace.effects else ()

    def _as_on_a_device(self) -> Iterator[Unsettled]:
        """Its threads keep no order, its math library is another, and its shared memory is not zeroed."""
        for order in self._further_orders():
            yield self._in_order_of(self.attempt.again(order=order))
        if (nudged := self.attempt.again(**_NUDGED)) and nudged.run.finished.stopped is None:
            yield self._with_other_math(nudged)
        if (dirty := self.attempt.again(**_DIRTY)) and dirty.run.finished.ok:
            result = self._changes_in(dirty, compare_memory(self.attempt, dirty, self.leeway))
            result.when = "with what fresh shared memory, or the memory around its buffers, holds"
            if result.buffers or result.lines:
                result.findings.append(
                    Finding("uninitialised", f"the original's results change {result.when}")
                )
            yield result

    def _with_other_math(self, nudged: Attempt) -> Unsettled:
        numbers = range(len(self.run.trace.allocations))
        loosely = self.leeway._replace(rounded=dict.fromkeys(numbers, MOST_ROUNDING))
        buffers = compare_memory(self.attempt, nudged, loosely)
        result = self._changes_in(nudged, buffers)
        result.leeway = self.leeway._replace(rounded=self._margins(buffers))
        result.when = "when its math functions are off by an ulp or two, as a device's may be"
        if result.buffers or result.lines or result.leeway.rounded:
            result.findings.append(Finding("rounding", f"the original's results change {result.when}"))
        return result

    def _changes_in(self, other: Attempt, buffers: MemoryComparison) -> Unsettled:
        lines = {one.place[:2] for one in output_changes(self.run, other.run, buffers.slack)}
        return Unsettled(self.leeway, buffers.changed, lines)

    def _margins(self, buffers: MemoryComparison) -> dict[int, float]:
        """For the buffers that move, but by no more than rounding can explain."""
        margins = {number: _ROUNDING_MARGIN * error for number, error in buffers.errors.items()}
        return {
            number: margin
            for number, margin in margins.items()
            if number not in buffers.changed
            and margin > tolerance_of(self.run.trace.allocations[number].layout, self.leeway.tolerance)
        }

    def _with_limits(self, result: Unsettled) -> list[Finding]:
        """Each widened tolerance is named once, with the largest limit that any way of running gave it."""
        findings = [one for one in result.findings if _MAY_DIFFER not in one.message]
        is_math = any(one.kind == "rounding" for one in findings)
        for number, limit in sorted(result.leeway.rounded.items()):
            message = f"{self.describe(number)} moves with rounding alone, {_MAY_DIFFER} {limit:.2g}"
            findings.append(Finding("rounding" if is_math else "order", message))
        return findings

    def _in_order_of(self, other: Attempt | None) -> Unsettled:
        if other is None or other.run.finished.stopped or other.run.trace.unsupported:
            return Unsettled(self.leeway)
        if other.run.crash:
            message = f"the original races: in another order of threads, it meets {other.run.crash}"
            return Unsettled(self.leeway, findings=[Finding("race", message)] * (not self.run.crash))
        result = Unsettled(self.leeway)
        buffers = compare_memory(self.attempt, other, self.leeway)
        if buffers.changed and (self.run.trace.atomic_kernels or not self.run.is_emulated):
            buffers = self._allow_for_atomics(other, buffers.changed, result)
        if self._faces_device and self.run.trace.atomic_kernels:  # a sum near its tolerance may pass it there
            result.leeway = result.leeway._replace(
                rounded={**self._margins(buffers), **result.leeway.rounded}
            )
        result.buffers = buffers.changed
        result.lines = {one.place[:2] for one in output_changes(self.run, other.run, buffers.slack)}
        if result.buffers:
            result.findings.append(self._explain(buffers))
        return result

    def _allow_for_atomics(self, other: Attempt, changed: set[int], result: Unsettled) -> MemoryComparison:
        loosely = compare_memory(
            self.attempt, other, self.leeway._replace(rounded=dict.fromkeys(changed, MOST_ROUNDING))
        )
        rounded = {
            number: _ROUNDING_MARGIN * loosely.errors.get(number, 0.0) for number in changed - loosely.changed
        }
        buffers = compare_memory(
            self.attempt, other, self.leeway._replace(rounded=rounded, unordered=loosely.changed)
        )
        result.leeway = self.leeway._replace(rounded=rounded, unordered=loosely.changed - buffers.changed)
        for number in sorted(result.leeway.unordered):
            message = f"only the order of {self.describe(number)} varies, {MAY_BE_SORTED}"
            result.findings.append(Finding("order", message))
        for number, limit in sorted(rounded.items()):
            message = f"{self.describe(number)} holds sums in no fixed order, {_MAY_DIFFER} {limit:.2g}"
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
            return Finding("order", f"{DEPENDS_ON_ORDER}: {what}")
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
