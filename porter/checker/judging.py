"""Judges one run of a candidate against the original's."""

from __future__ import annotations

import filecmp
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from porter.checker import memory, text
from porter.checker.options import NO_PROBE, Probe, Trial
from porter.checker.running import Run
from porter.checker.self_tests import reported_failure
from porter.checker.sources import Source
from porter.checker.values import TOLERANCE
from porter.process import Limits
from porter.verdict import Difference, Verdict

_LARGEST_TEXT_FILE = 32 << 20


@dataclass
class Judgement:
    verdict: Verdict
    cause: str | None = None
    detail: str | None = None
    difference: Difference | None = None
    largest_error: float | None = None
    compared: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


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


def _unfinished(run: Run, limits: Limits, role: str) -> Judgement | None:
    if lacking := run.trace.unsupported:
        return Judgement("inconclusive", f"the emulator lacks {lacking.what}", f"the {role} needs {lacking}")
    if run.finished.stopped is None:
        return None
    detail = {
        "time": f"stopped after {limits.seconds:g} s; shrink its work or raise --timeout",
        "memory": f"stopped at {limits.memory_bytes >> 20} MB; shrink its work or raise --memory",
        "output": f"stopped after printing {limits.output_bytes >> 20} MB",
    }[run.finished.stopped]
    return Judgement("inconclusive", f"the {role} passes the {run.finished.stopped} limit", detail)


class Judge:
    """Where the sides differ, it runs the original in other ways, to see what the original leaves open."""

    def __init__(self, reference: Source, trial: Trial, original: Run, limits: Limits) -> None:
        self._reference = reference
        self._trial = trial
        self._limits = limits
        self._original = original

    def judge(self, source: Source, candidate: Run) -> Judgement:
        if unfinished := _unfinished(candidate, self._limits, "candidate"):
            was_quick = self._original.finished.seconds * 20 < self._limits.seconds
            if candidate.finished.stopped != "time" or not was_quick:
                return unfinished
            ended = f"ends after {self._original.finished.seconds:.2g} s"
            stopped = f"still runs after {self._limits.seconds:g} s"
            return Judgement(
                "mismatch", "the candidate does not end", None, Difference("the end", ended, stopped)
            )
        if candidate.crash:
            difference = Difference("the end", "exit status 0", candidate.crash)
            return Judgement(
                "mismatch", "the candidate crashes", candidate.side.stderr.strip()[-600:], difference
            )

        buffers = self._compare_memory(source, candidate)
        judgement = Judgement("match", largest_error=buffers.largest_error, warnings=buffers.notes[:5])
        judgement.compared = ["exit status", "output", *_describe_scope(buffers, len(self._original.files))]
        printed = list(_output_changes(self._original, candidate, buffers.largest_error))
        if printed and not buffers.disagreements:
            incidental = self._incidental_places if any(one.place[2] >= 0 for one in printed) else set()
            if any(one.place in incidental for one in printed):
                judgement.warnings.append(
                    "printed timings, addresses or device properties differ, and are left out"
                )
            printed = [one for one in printed if one.place not in incidental]
        if found := self._find_difference(candidate, buffers, printed) or self._find_doubt(
            candidate, buffers
        ):
            judgement.verdict, judgement.cause = found.verdict, found.cause
            judgement.detail, judgement.difference = found.detail, found.difference
        return judgement

    def _compare_memory(
        self, source: Source, candidate: Run, probe: Probe = NO_PROBE
    ) -> memory.MemoryComparison:
        original = self._original
        result = memory.compare(original.trace, candidate.trace)
        if result.lacking and all(one.may_be_rounding for one in result.disagreements):
            pairs = result.unequal
            ours = self._reference.run(self._trial, NO_PROBE, {one.hash for one, _ in pairs})
            theirs = source.run(self._trial, probe, {one.hash for _, one in pairs})
            if ours and theirs and ours.trace.is_complete and theirs.trace.is_complete:
                return memory.compare(ours.trace, theirs.trace)
        return result

    def _find_difference(
        self, candidate: Run, buffers: memory.MemoryComparison, printed: list[text.Changed]
    ) -> Judgement | None:
        wrong = [one for one in buffers.disagreements if not one.may_be_rounding]
        if wrong or printed:
            unsettled_buffers, unsettled_lines = self._unsettled
            for one in wrong:
                if one.buffer not in unsettled_buffers:
                    return Judgement("mismatch", "device memory differs", None, one.difference)
            for change in printed:
                if change.place[:2] not in unsettled_lines:
                    return Judgement("mismatch", "the output differs", None, change.difference)
        if candidate.finished.exit_code:
            difference = Difference("the exit status", "0", str(candidate.finished.exit_code))
            return Judgement("mismatch", "the exit status differs", None, difference)
        if wrong or printed:
            detail = "the sides differ only where the original changes when its threads run in another order"
            first = wrong[0].difference if wrong else printed[0].difference
            return Judgement("inconclusive", "the original's results are not fixed", detail, first)
        return _compare_binary_files(self._original, candidate, buffers.largest_error)

    def _find_doubt(self, candidate: Run, buffers: memory.MemoryComparison) -> Judgement | None:
        original = self._original
        if buffers.disagreements:
            detail = (
                "read as floats, the two sides agree; give the kernel a typed pointer to it to settle this"
            )
            return Judgement(
                "inconclusive",
                "a buffer of unknown type differs",
                detail,
                buffers.disagreements[0].difference,
            )
        for role, run in (("original", original), ("candidate", candidate)):
            if not run.trace.is_complete:
                return Judgement(
                    "inconclusive", f"the {role} ends without its exit handlers, so its memory is unknown"
                )
            if not run.trace.launches:
                return Judgement("inconclusive", f"the {role} launches no kernel")
            if not run.trace.effects:
                return Judgement("inconclusive", f"the {role}'s kernels change no memory and print nothing")
            if run.doubts:
                return Judgement(
                    "inconclusive", "the emulator can't keep host and device code apart", run.doubts[0]
                )
        if buffers.lacking:
            which = memory.describe(buffers.lacking[0][0].allocation)
            return Judgement(
                "inconclusive", "a buffer that differs is too large to keep, or varies by run", which
            )
        if buffers.gaps or not (buffers.buffers or "output" in original.trace.effects):
            return Judgement(
                "inconclusive", "the two sides' buffers don't correspond", "\n".join(buffers.gaps[:5])
            )
        known = {hazard.what for hazard in original.trace.hazards}
        if new := [str(hazard) for hazard in candidate.trace.hazards if hazard.what not in known]:
            return Judgement(
                "inconclusive",
                "the candidate does something unsafe that the original doesn't",
                "\n".join(new),
            )
        return None

    def _probe(self, probe: Probe) -> Run | None:
        return self._reference.run(self._trial, probe)

    @cached_property
    def _incidental_places(self) -> set[text.Place]:
        """The printed numbers that follow the clock or the device's description, while memory does not."""
        places: set[text.Place] = set()
        for probe in (Probe(vary_clocks_and_properties=True), Probe(reported_wave_size=64)):
            if (run := self._probe(probe)) is None:
                continue
            buffers = memory.compare(self._original.trace, run.trace)
            same_lines = run.side.stdout.count("\n") == self._original.side.stdout.count("\n")
            if (
                run.finished.ok
                and same_lines
                and not (buffers.disagreements or buffers.lacking or buffers.gaps)
            ):
                places |= {
                    one.place for one in _output_changes(self._original, run, 0.0) if one.place[2] >= 0
                }
        return places

    @cached_property
    def _unsettled(self) -> tuple[set[int], set[tuple[str, int]]]:
        """The buffers and lines that change when the original's threads run in reverse."""
        probe = Probe(order=1)
        run = self._probe(probe)
        if run is None or run.finished.stopped or run.crash:
            return set(), set()
        buffers = self._compare_memory(self._reference, run, probe)
        changed = {one.buffer for one in buffers.disagreements} | {
            one.allocation.id for one, _ in buffers.lacking
        }
        return changed, {one.place[:2] for one in _output_changes(self._original, run, buffers.largest_error)}


def _output_changes(original: Run, candidate: Run, memory_error: float) -> Iterator[text.Changed]:
    # Where memory differs within the tolerance, so may a printed error that is near zero.
    slack = TOLERANCE["float32"] if memory_error else 0.0
    yield from text.changes("stdout", original.side.stdout, candidate.side.stdout, slack=slack)
    yield from text.changes("stderr", original.side.stderr, candidate.side.stderr, slack=slack)
    for name in sorted(original.files.keys() & candidate.files.keys()):
        ours, theirs = _text_of(original, name), _text_of(candidate, name)
        if ours is not None and theirs is not None:
            yield from text.changes(f"the file {name}", ours, theirs, slack=slack)


def _text_of(run: Run, name: str) -> str | None:
    if run.files[name].stat().st_size > _LARGEST_TEXT_FILE:
        return None
    content = run.files[name].read_bytes()
    return content.decode() if content.isascii() and b"\0" not in content else None


def _compare_binary_files(original: Run, candidate: Run, memory_error: float) -> Judgement | None:
    for name in sorted(original.files.keys() | candidate.files.keys()):
        sizes = (
            f"{run.files[name].stat().st_size} bytes" if name in run.files else "not written"
            for run in (original, candidate)
        )
        difference = Difference(f"the file {name}", *sizes)
        if name not in original.files or name not in candidate.files:
            return Judgement("mismatch", "the sides write different files", None, difference)
        is_text = _text_of(original, name) is not None and _text_of(candidate, name) is not None
        if not is_text and not filecmp.cmp(original.files[name], candidate.files[name], shallow=False):
            detail = "memory differs within the tolerance, which may explain it" if memory_error else None
            return Judgement(
                "inconclusive" if memory_error else "mismatch", "a written file differs", detail, difference
            )
    return None


def _describe_scope(buffers: memory.MemoryComparison, files: int) -> Iterator[str]:
    for count, one, many in (
        (len(buffers.buffers), "device buffer", "device buffers"),
        (buffers.readbacks, "copy to the host", "copies to the host"),
        (files, "written file", "written files"),
    ):
        if count:
            yield f"{count} {one if count == 1 else many}"
