"""`porter dataset verify`: runs the texts that a dataset holds again. Nothing is translated."""

from __future__ import annotations

import heapq
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from porter import process
from porter.checker.kernels.choosing import WRITES_NOTHING
from porter.checker.kernels.settling import BAD_SPEC, ONLY_ZEROS, WEAK_SPEC
from porter.datasets.pairing import Settings, batches, folder, grading, why_unable
from porter.datasets.pairing.bench import MALFORMED, bench_for
from porter.datasets.pairing.making import Stopwatch
from porter.datasets.pairing.settings import TARGETS, blaming_the_machine
from porter.datasets.rows import Evidence, Row, digest, unit_id
from porter.datasets.store import Dataset, Store
from porter.datasets.texts import PortTexts
from porter.errors import PorterError
from porter.verdict import CheckResult

SCHEMA = 1
EDITED = "its id does not fit its content"

_FAULTS_OF_ROWS = (MALFORMED, BAD_SPEC, WEAK_SPEC, ONLY_ZEROS, WRITES_NOTHING)  # on any machine
_ROWS_AT_ONCE = 1000
_MOST_SHOWN = 20

# A pair is `unsupported` if this machine's device lacks what it needs, and `undecided` for any other doubt.
Outcome = Literal["failed", "undecided", "unsupported"]


class Problem(NamedTuple):
    outcome: Outcome
    id: str
    name: str
    target: str
    cause: str
    detail: str


@dataclass
class Verification:
    pairs: int = 0  # that the dataset holds as verified
    matched: Counter[str] = field(default_factory=Counter)  # by target
    problems: list[Problem] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by a target that can't be run here
    lacks: dict[str, str] = field(default_factory=dict)  # why not
    unbuilt: set[str] = field(default_factory=set)  # the ids of ports that a compiler here refuses
    notes: list[str] = field(default_factory=list)

    def count(self, outcome: Outcome) -> int:
        return sum(one.outcome == outcome for one in self.problems)

    @property
    def exit_status(self) -> int:
        return 1 if self.count("failed") else 3 if self.count("undecided") or not self.matched else 0

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "pairs": self.pairs,
            "matched": dict(self.matched),
            "problems": [one._asdict() for one in self.problems],
            "skipped": {
                target: {"pairs": count, "reason": self.lacks[target]}
                for target, count in self.skipped.items()
            },
            "notes": self.notes,
        }

    def render(self) -> str:
        lines = []
        worst_first = sorted(self.problems, key=lambda one: one.outcome)
        for one in worst_first[:_MOST_SHOWN]:
            lines.append(f"{one.outcome}: {one.name} for {one.target} ({one.id}): {one.cause}")
            lines += [f"  {line}" for line in one.detail.splitlines()[:4]]
        if hidden := len(worst_first[_MOST_SHOWN:]):
            lines.append(f"and {hidden} more, which --json lists")
        lines += [f"not run: {count} for {name}: {self.lacks[name]}" for name, count in self.skipped.items()]
        counts = {
            "fail": self.count("failed"),
            "undecided": self.count("undecided"),
            "can't be run here": self.count("unsupported") + self.skipped.total(),
        }
        by_target = ", ".join(f"{target} {count}" for target, count in self.matched.items())
        summary = [f"{self.matched.total()} match again" + f" ({by_target})" * bool(by_target)]
        summary += [f"{count} {what}" for what, count in counts.items() if count]
        return "\n".join([*lines, f"of {self.pairs} verified pairs, {', '.join(summary)}"])


def verify(
    path: Path,
    settings: Settings,
    *,
    to: Sequence[str] = (),
    sample: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Verification:
    """The seed of `settings` chooses the sample. Raises PorterError."""
    settings.validate()
    if unknown := [target for target in to if target not in TARGETS]:
        raise PorterError(f"the target {unknown[0]!r} is unknown; available: {', '.join(TARGETS)}")
    found = Verification()
    with process.interruptible(), blaming_the_machine(), ExitStack() as stack:
        rows, store = _open(path, stack, found.notes)
        pairs_before = store.count("verified", "compiled") if store else 0
        candidates = _candidates(rows(), to, settings, found)
        chosen = None
        if sample is None:
            total = sum(1 for _ in candidates)
        else:
            chosen = set(heapq.nsmallest(sample, candidates, key=lambda one: digest(settings.seed, one)))
            total = len(chosen)

        def is_wanted(row: Row) -> bool:
            is_runnable = row.tier == "verified" and row.target not in found.lacks
            return is_runnable and row.target in (to or TARGETS) and (chosen is None or row.id in chosen)

        done, wanted = 0, filter(is_wanted, rows())
        while window := list(islice(wanted, _ROWS_AT_ONCE)):
            for batch in _batches_of(window):
                if progress:
                    progress(done, total)
                evidence = dict(_run(batch, settings, found))
                if store:
                    store.add_evidence(evidence, {one.id: one.detail for one in found.problems})
                done += len(batch)
        if store:
            _reject_failures(store, found, pairs_before)
    return found


def _reject_failures(store: Store, found: Verification, pairs_before: int) -> None:
    """Mismatches have moved already. Where no port builds, the compiler is as likely at fault."""
    failures = [one for one in found.problems if one.outcome == "failed"]
    sure = {one for one in failures if one.id not in found.unbuilt or one.target in found.matched}
    for target in dict.fromkeys(one.target for one in failures if one not in sure):
        found.notes.append(
            f"no port for {target} matched here, so those that don't build stay where they are"
        )
    faults = {one.id: (one.cause, one.detail) for one in failures if one in sure}
    while some := list(islice(faults, _ROWS_AT_ONCE)):
        store.reject({one: faults.pop(one) for one in some})
    if moved := pairs_before - store.count("verified", "compiled"):
        found.notes.append(f"moved {moved} that failed to {store.folder / 'rejects'}")


def _open(path: Path, stack: ExitStack, notes: list[str]) -> tuple[Callable[[], Iterator[Row]], Store | None]:
    if folder.is_one(path):
        return lambda: folder.read(path), None
    dataset = Dataset(path)
    if os.access(path, os.W_OK):
        return dataset.rows, stack.enter_context(Store(path))
    notes.append(f"{path} can't be written, so no evidence is added")
    return dataset.rows, None


def _candidates(
    rows: Iterable[Row], to: Sequence[str], settings: Settings, found: Verification
) -> Iterator[str]:
    """The ids of the pairs that can be run here. On the way, every row's id is tested."""
    lacks: dict[str, str | None] = {}
    for row in rows:
        if _is_edited(row) and not _was_moved(row):
            found.problems.append(Problem("failed", row.id, row.name, row.target, EDITED, ""))
        found.pairs += row.tier == "verified"
        if row.tier != "verified" or (to and row.target not in to):
            continue
        if row.target not in lacks:
            lacks[row.target] = why_unable(row.target, settings)
        if reason := lacks[row.target]:
            found.lacks[row.target] = reason
            found.skipped[row.target] += 1
        else:
            yield row.id


def _is_edited(row: Row) -> bool:
    """An id covers the files, but not which of them is shown as the main one."""
    shows_another = row.cuda_path and row.translation_units[:1] != (row.cuda_path,)
    return row.id != row.content_id or bool(shows_another)


def _was_moved(row: Row) -> bool:
    """Whether an earlier run made a reject of it, and so has told of it."""
    return row.tier == "rejected" and (row.cause == EDITED or len(row.evidence) > 1)


def _batches_of(rows: Sequence[Row]) -> Iterator[list[Row]]:
    by_unit: dict[str, list[Row]] = {}
    for row in rows:
        by_unit.setdefault(_key(row), []).append(row)
    # A row's own list of files to compile may be damaged, which is for the check to say.
    units = (replace(one.unit, compiled=(one.cuda_path,), group=key) for key, (one, *_) in by_unit.items())
    for batch in batches(units):
        yield [row for unit in batch for row in by_unit[unit.group]]


def _key(row: Row) -> str:
    return digest(unit_id(row.unit), row.name)


def _run(rows: Sequence[Row], settings: Settings, found: Verification) -> Iterator[tuple[str, Evidence]]:
    units = {_key(row): row.unit for row in rows}
    numbers = {key: number for number, key in enumerate(units)}
    # A round has one target, and at most one port of each unit.
    rounds: dict[tuple[str, int], dict[int, Row]] = {}
    seen: Counter[tuple[str, int]] = Counter()
    for row in rows:
        number = numbers[_key(row)]
        rounds.setdefault((row.target, seen[row.target, number]), {})[number] = row
        seen[row.target, number] += 1
    watch = Stopwatch()
    with bench_for([*units.values()], replace(settings, seed=0), is_trusted=False) as bench:
        share = watch.lap(len(rows))
        for (target, _), members in rounds.items():
            ports = {
                at: PortTexts(row.port_files, row.port_path or "", row.model) for at, row in members.items()
            }
            results = bench.check(target, ports)
            timings = {"original": share, "check": watch.lap(len(ports))}
            for number, row in members.items():
                yield row.id, _judged(row, results[number], timings, found)


def _judged(row: Row, result: CheckResult, timings: dict[str, float], found: Verification) -> Evidence:
    evidence, objection = grading.evidence_of(result, timings), grading.objection_to(result)
    if _is_edited(row):
        if objection:
            edited = Problem("failed", row.id, row.name, row.target, EDITED, "")
            detail = grading.portable(f"and it fails: {objection.cause}\n{objection.detail}")
            found.problems[:] = [
                one._replace(detail=detail) if one == edited else one for one in found.problems
            ]
        return evidence if objection else replace(evidence, verdict="inconclusive", cause=EDITED)
    if objection is None:
        found.matched[row.target] += 1
        return evidence
    outcome: Outcome = "unsupported" if objection.cause == "the device lacks a feature" else "undecided"
    if result.exit_status == 1 or objection.cause in _FAULTS_OF_ROWS:
        outcome = "failed"
    if not result.candidate_builds and objection.cause != MALFORMED:
        found.unbuilt.add(row.id)
    detail = grading.portable(objection.detail)
    found.problems.append(Problem(outcome, row.id, row.name, row.target, objection.cause, detail))
    return evidence
