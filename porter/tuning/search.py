"""Finds promising variants with a few quick runs, and then makes the best of them prove itself."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from porter.checker.kernels.choosing import STAGES
from porter.checker.options import Probe, Trial
from porter.tuning import decision
from porter.tuning.bench import PROGRAM, Bench, Workload, amounts
from porter.tuning.decision import Race
from porter.tuning.space import Dimension
from porter.tuning.variants import PLAIN, Fault, Rejected, Variant
from porter.tuning.workloads import SMALL

Status = Literal["won", "faster", "not_faster", "noise"] | Fault

_QUICK_RUNS = 3
_PASSES = 2  # over the dimensions, as the best value of one may depend on another
_FINALISTS = 3
_GUARDED = Probe(poison_guards=True)  # a larger block is apt to stray past a buffer's end


@dataclass
class Tried:
    variant: Variant
    status: Status = "not_faster"
    reason: str | None = None
    seconds: float | None = None  # the least of its quick runs
    rival_seconds: float | None = None  # those of the best variant until then, in turns with it
    races: dict[str, Race] = field(default_factory=dict)  # against the plain port, by size

    @property
    def gain(self) -> float:
        return self.rival_seconds / self.seconds if self.seconds and self.rival_seconds else 0.0

    def reject(self, rejection: Rejected, when: str = "") -> None:
        self.status, self.reason = rejection.fault, when + rejection.reason

    def lose(self, race: Race, when: str) -> None:
        self.status = "noise"
        self.reason = (
            f"{when}, it won {race.wins} of {len(race.pairs)} pairs of runs, "
            f"and needs {decision.wins_needed(race.rounds)} of {race.rounds}"
        )


class Search:
    def __init__(self, bench: Bench, workload: Workload, most_variants: int) -> None:
        self.bench, self.workload = bench, workload
        self.best = PLAIN
        self.tried: list[Tried] = []
        self.was_cut_short = False
        self.warnings: list[str] = []
        self._room = most_variants
        self._seen = {PLAIN}
        self._promising: list[Tried] = []  # the most so first
        self._touched: dict[Variant, list[str]] = {PLAIN: []}  # the kernels that each may have changed

    def descend(self, dimensions: Sequence[Dimension]) -> None:
        """One dimension at a time, from the best variant so far."""
        settled: list[Dimension] = []  # those along which the best variant is known to be the best
        for dimension in [*dimensions] * _PASSES:
            if dimension in settled:
                continue
            best = self.best
            steps = [ways for ways in dimension.steps(best) if self._seen.isdisjoint(ways)]
            self.was_cut_short |= len(steps) > self._room
            steps = steps[: self._room]
            self._room -= len(steps)
            self.screen(steps, dimension.kernels)
            settled = [*settled, dimension] if self.best == best else [dimension]

    def screen(self, steps: Iterable[Sequence[Variant]], kernels: Collection[str]) -> list[Tried]:
        """Each step is a few ways to say one change, of which the first that matches is taken."""
        entries = [self._first_that_matches(ways, kernels) for ways in steps]
        # A wrong variant is timed too, to show what was turned down.
        self._time_in_turns(
            [one for one in entries if one.status in ("not_faster", "wrong", "other_work")], kernels
        )
        faster = [one for one in entries if one.status == "not_faster" and one.gain > decision.MARGIN]
        faster.sort(key=lambda one: -one.gain)
        for entry in faster:
            entry.status = "faster"
            self._touched[entry.variant] = list(dict.fromkeys((*self._touched[self.best], *kernels)))
        self.best = faster[0].variant if faster else self.best
        self._promising[:0] = faster
        self.tried += entries
        return entries

    def confirm(
        self, held_out: Sequence[Workload], inputs: Mapping[str, Sequence[Trial]], rounds: int
    ) -> Tried | None:
        """The first finalist that passes. Its times are all fresh, as the search's favour the lucky."""
        sizes = [self.workload, *held_out]
        for entry in self._finalists():
            try:
                warnings = self._check_fully(entry.variant, held_out, inputs)
                if self._earns_its_rewrite(entry, rounds) and self._wins_everywhere(entry, sizes, rounds):
                    entry.status = "won"
                    self.warnings += warnings
                    return entry
            except Rejected as rejection:
                entry.reject(rejection)
        return None

    def _finalists(self) -> list[Tried]:
        """A model's answers must not crowd out what was found without it."""
        answers = [one for one in self._promising if one.variant.rewrite]
        return answers[:_FINALISTS] + [one for one in self._promising if not one.variant.rewrite][:_FINALISTS]

    def _first_that_matches(self, ways: Sequence[Variant], kernels: Collection[str]) -> Tried:
        self._seen.update(ways)
        entries = list(map(Tried, ways))
        for entry in entries:
            try:
                for kernel in kernels:
                    self.bench.check(entry.variant, self.workload, kernel)
                return entry
            except Rejected as rejection:
                entry.reject(rejection)
        return entries[0]

    def _time_in_turns(self, entries: Sequence[Tried], kernels: Collection[str]) -> None:
        rival = Tried(self.best)
        running = [rival, *entries] if entries else []
        for _ in range(_QUICK_RUNS):
            for entry in list(running):
                self.bench.say(f"timing {entry.variant.label or 'the plain port'}")
                try:
                    seconds = self.bench.time(entry.variant, self.workload, kernels)
                    entry.seconds = min(seconds, entry.seconds or seconds)
                except Rejected as rejection:
                    running.remove(entry)
                    if entry.status == "not_faster":
                        entry.reject(rejection)
            running.reverse()
        for entry in entries:
            entry.rival_seconds = rival.seconds

    def _check_fully(
        self, variant: Variant, held_out: Sequence[Workload], inputs: Mapping[str, Sequence[Trial]]
    ) -> list[str]:
        """Every kernel, whether it seems to be touched or not. Returns what could not be tried."""
        bench, undecided, warnings = self.bench, [], []
        for workload in (self.workload, *held_out):
            try:
                for kernel in workload.trials:
                    bench.check(variant, workload, kernel)
            except Rejected as rejection:
                raise Rejected(rejection.fault, f"with {workload.label}, {rejection.reason}") from None
        if PROGRAM in self.workload.trials:
            smallest = min((self.workload, *held_out), key=self._bytes_of)
            bench.check_input(variant, smallest, PROGRAM, smallest.trials[PROGRAM], Probe(seed=1))
            undecided += bench.check_safety(variant, smallest, PROGRAM, smallest.trials[PROGRAM])
            if variant.rewrite and not bench.check_alone(variant):
                warnings.append("the model's kernels can't be checked alone, so they may skip repeated work")
        for kernel in (one for one in self._touched[variant] if one in inputs):
            for workload in (one for one in held_out if kernel in one.trials):
                bench.check_input(variant, workload, kernel, workload.trials[kernel], _GUARDED)
            small = [one for one in inputs[kernel] if one.stage in (SMALL, *STAGES)]
            for trial in small:
                bench.check_input(variant, self.workload, kernel, trial, _GUARDED)
            for trial in (small[0], *[one for one in small if one.stage == "sizes"][-1:]):
                undecided += bench.check_safety(variant, self.workload, kernel, trial)
        return warnings + [f"the emulator could not judge the winner with {one}" for one in undecided]

    def _bytes_of(self, workload: Workload) -> int:
        return amounts(self.bench.check_plain(workload, PROGRAM)[1])["bytes of buffers"]

    def _earns_its_rewrite(self, entry: Tried, rounds: int) -> bool:
        """A model's code must not get in on the gain of the constants that it was given."""
        unaided = entry.variant.unaided
        if unaided in (PLAIN, entry.variant):
            return True
        self.bench.say(f"timing {entry.variant.label} against {unaided.label}")
        race = self._race(unaided, entry.variant, self.workload, self.workload.trials, rounds)
        if not race.is_won:
            entry.lose(race, f"against {unaided.label}")
        return race.is_won

    def _race(
        self, rival: Variant, variant: Variant, workload: Workload, kernels: Collection[str], rounds: int
    ) -> Race:
        first, second = (partial(self.bench.time, one, workload, kernels) for one in (rival, variant))
        return decision.race(first, second, rounds)

    def _wins_everywhere(self, entry: Tried, workloads: Sequence[Workload], rounds: int) -> bool:
        for workload in workloads:
            if not (kernels := [one for one in self._touched[entry.variant] if one in workload.trials]):
                continue
            self.bench.say(f"timing {entry.variant.label} against the plain port, {workload.label}")
            race = entry.races[workload.label] = self._race(PLAIN, entry.variant, workload, kernels, rounds)
            if not race.is_won:
                entry.lose(race, f"with {workload.label}")
                return False
        return True
