"""Chooses the size to search at, and the held-out sizes that only a finalist ever meets."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from porter.checker import resizing
from porter.checker.kernels import choosing, wording
from porter.checker.kernels.fitting import Fit
from porter.checker.kernels.planning import Plan, Planner
from porter.checker.kernels.signatures import Kernel
from porter.checker.kernels.surveying import Obstacle
from porter.checker.options import Trial
from porter.errors import PorterError
from porter.tuning.bench import PROGRAM, Bench, Workload, amounts
from porter.tuning.knobs import Knob
from porter.tuning.variants import Rejected

SEARCH, HELD_OUT, SMALL = "search", "held-out", "small"  # stages of a kernel's trials, beside the checker's

_FACTORS = (0.6, 1.5)  # of the held-out sizes
_GROWTH, _MOST_GROWTHS = 8, 4
_ENOUGH_ELEMENTS, _ENOUGH_SECONDS = 1 << 18, 0.15  # in a buffer, and on the emulator
_LEAST_SIZE = 8
_MOST_GUESSES = 3


class TimingPlanner(Planner):
    """A check's sizes are too small to time, so those that no spec gives are raised."""

    def plan(self, kernel: Kernel) -> Plan:
        choice = self.choose(kernel)
        if isinstance(choice, Obstacle):
            return Plan(kernel.label, self._harness, obstacle=(choice.cause, choice.detail))
        small = fit = choice.fit
        sizes = [name for name, size in fit.recipe.spec.sizes.items() if size.vary]
        guessed = [name for name in sizes if name not in fit.recipe.subject.given.sizes]
        for _ in range(_MOST_GROWTHS):
            is_small = max(fit.counts.values(), default=0) < _ENOUGH_ELEMENTS
            is_quick = fit.survey.run.finished.cpu_seconds < _ENOUGH_SECONDS
            if not (is_small and is_quick and (larger := self._scaled(fit, guessed, _GROWTH))):
                break
            fit = larger
        trials = [self._trial(SEARCH, _sizes_of(fit), fit), self._trial(SMALL, _sizes_of(small), small)]
        others = filter(None, (self._scaled(fit, sizes, factor) for factor in _FACTORS))
        trials += [self._trial(HELD_OUT, _sizes_of(one), one) for one in others]
        trials += [
            self._trial(stage, label, outcome)
            for stage, label, outcome in choosing.vary(small, partial(choosing.fitted, self._surveyor))
            if isinstance(outcome, Fit)
        ]
        warnings = (*self._with_trial(Plan("", {}), small).warnings, *wording.shortfalls(choice))
        return Plan(kernel.label, self._harness, tuple(trials), tuple(wording.assumptions(fit)), warnings)

    def _scaled(self, fit: Fit, names: Sequence[str], factor: float) -> Fit | None:
        """With the product of those sizes that many times as large. None if the kernel can't take that."""
        recipe = fit.recipe
        for step in range(3 * bool(names)):
            sizes = {name: recipe.numbers[name] for name in recipe.spec.sizes}
            for name in names:
                rule = recipe.spec.sizes[name]
                choices = resizing.near(sizes[name], factor ** (1 / len(names))) or [sizes[name]]
                wanted = max(choices[min(step, len(choices) - 1)], rule.min)
                sizes[name] = -(-wanted // rule.multiple_of) * rule.multiple_of
            with suppress(Obstacle, PorterError):
                if any(sizes[name] != recipe.numbers[name] for name in names):
                    scaled = choosing.fitted(self._surveyor, replace(recipe, sizes=sizes))
                    if not scaled.unfilled_outputs():
                        return scaled
        return None


def of_kernels(plans: Sequence[Plan]) -> tuple[Workload, list[Workload]]:
    """The workload to search on, and the held-out ones. A kernel with no such size is missing from them."""

    def workload(stage: str, number: int) -> Workload:
        found = {plan.kernel: [one for one in plan.trials if one.stage == stage][number:] for plan in plans}
        trials = {kernel: rest[0] for kernel, rest in found.items() if rest}
        return Workload("; ".join(dict.fromkeys(one.label for one in trials.values())), trials)

    held_out = (workload(HELD_OUT, number) for number in range(len(_FACTORS)))
    return workload(SEARCH, 0), [one for one in held_out if one.trials]


def of_program(arguments: Sequence[str], values: Mapping[Knob, int] | None = None) -> Workload:
    parts = [f"arguments {shlex.join(arguments)}"] * bool(arguments)
    parts += [f"{knob.name} = {value}" for knob, value in (values or {}).items()]
    return Workload(", ".join(parts) or "its own size", {PROGRAM: Trial()}, tuple(arguments), values or {})


def find_held_out(bench: Bench, search: Workload, sizes: Iterable[Knob]) -> list[Workload]:
    """Scales a whole-number argument, or else a size constant, if that changes the program's buffers."""
    words = list(search.arguments)
    numbers = sorted(resizing.numeric_arguments(words), reverse=True)[:_MOST_GUESSES]
    guesses: list[resizing.NumericArgument | Knob] = [*numbers]
    guesses += sorted(sizes, key=lambda one: -one.value)[:_MOST_GUESSES]
    usual_result, usual_run = bench.check_plain(search, PROGRAM)

    def scaled(where: resizing.NumericArgument | Knob, factor: float) -> Iterator[Workload]:
        for value in resizing.near(where.value, factor):
            if isinstance(where, Knob):
                workload = of_program(words, {where: value})
            else:
                workload = of_program(where.replaced(words, value))
            with suppress(Rejected):
                result, run = bench.check_plain(workload, PROGRAM)
                is_sound = {one.kind for one in result.findings} <= {
                    one.kind for one in usual_result.findings
                }
                if result.verdict == "match" and is_sound:
                    if amounts(run)["bytes of buffers"] != amounts(usual_run)["bytes of buffers"]:
                        yield workload
                    return

    for where in (one for one in guesses if one.value >= _LEAST_SIZE):
        if found := [one for factor in _FACTORS for one in scaled(where, factor)]:
            return found
    return []


def _sizes_of(fit: Fit) -> str:
    sizes = (f"{name} = {fit.recipe.numbers[name]}" for name in fit.recipe.spec.sizes)
    return ", ".join(sizes) or "its own size"
