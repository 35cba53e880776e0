"""The last gate: runs a candidate on inputs and sizes that no feedback has shown.

Nothing that happens here is told to the model, but that its answer failed.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from porter.api import specs
from porter.checker import footprint, resizing
from porter.checker.kernels import Spec
from porter.checker.options import Options
from porter.errors import PorterError
from porter.llm import constants, functions, pieces
from porter.llm.constants import Constant
from porter.llm.coverage import Coverage
from porter.llm.job import KERNEL_SUFFIXES, Job, Texts, texts_of
from porter.llm.pieces import Piece
from porter.port import Port
from porter.program import Program
from porter.verdict import CheckResult

_MOST_CONSTANTS = 4
_MOST_LITERALS = 2
_FAR_SECONDS = 5.0  # for the original, whose work may grow much faster than its buffers
_USUAL_ARGUMENT = 48  # for one that the program reads and wasn't given
_ARGV = re.compile(r"\bmain\s*\([^,()]*,[^,()]*?(\w+)\s*(?:\[\s*\]\s*)?[,)]")
_NO_SPEC = Spec("the last gate", {})
_WATCHERS = ("races", "oclgrind", "address")


@dataclass
class Passage:
    """What the gate did with one candidate."""

    failure: str | None = None
    advice: str | None = None  # about the failure, where it gives nothing away
    varied: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)  # what could not be varied
    parts: list[str] = field(default_factory=list)  # what else the checks left out
    caveat: str | None = None

    @property
    def partial(self) -> str | None:
        fixed = [f"not varied: {', '.join(self.fixed)}"] * bool(self.fixed)
        return "; ".join(dict.fromkeys([*fixed, *self.parts])) or None


class _Variant(NamedTuple):
    """The program with another value for a constant."""

    value: int
    original: Program
    port: Port
    is_resized: bool


class _Arguments(NamedTuple):
    words: tuple[str, ...]
    is_resized: bool


@dataclass
class _Candidate:
    """With what it has been compared on."""

    texts: Texts
    reads_arguments: bool  # the model wrote the code that does
    runs: list[tuple[Options, tuple[Constant, int] | None]] = field(default_factory=list)
    has_run_alone: bool = False


class Gate:
    def __init__(self, job: Job) -> None:
        self.seed = resizing.fresh_seed()
        self._job = job
        self._options = replace(
            job.options, seed=self.seed, same_launches=True, frees_sizes=True, thorough=False
        )
        self._options_alone = self._options.for_kernels_alone(self.seed)
        self._variants: dict[Constant, list[_Variant] | None] = {}

    @cached_property
    def constants(self) -> list[Constant]:
        return [] if self._job.is_bare else constants.named(self._job.sources.values())

    def run(self, answers: Mapping[Piece, str]) -> Passage:
        job, passage = self._job, Passage()
        replaced = (job.texts[one.file][one.start : one.end] for one in answers if job.files[one.file])
        reads_arguments = any(self._argv in functions.words(text) for text in replaced)
        candidate = _Candidate(pieces.spliced(job, answers), reads_arguments)
        for step in (self._with_other_constants, self._thoroughly, self._kernels_alone):
            if not passage.failure:
                step(candidate, passage)
        if not passage.failure:
            passage.parts += filter(None, [self._coverage(candidate, answers).shortfall()])
        return passage

    def _coverage(self, candidate: _Candidate, answers: Mapping[Piece, str]) -> Coverage:
        job, coverage = self._job, Coverage(self._job, answers)
        if job.is_bare:
            coverage.run_kernels(self._options, specs.choose(job.program, job.spec)[1])
            return coverage
        for options, change in [(self._options, None), *candidate.runs]:
            coverage.run_program(options, change)
        if candidate.has_run_alone:
            coverage.run_kernels(self._options_alone, _NO_SPEC)
        return coverage

    def _with_other_constants(self, candidate: _Candidate, passage: Passage) -> None:
        """Both sides get the same edit, which reaches the host code too."""
        if self._job.is_bare:
            return
        is_resized = self._with_other_arguments(candidate, passage)
        for constant in self.constants[:_MOST_CONSTANTS]:
            is_resized |= not passage.failure and self._vary(constant, candidate, passage)
        passage.fixed += map(str, self.constants[_MOST_CONSTANTS:])
        if not is_resized:
            # An answer's own test for the size would change along with the literal, so this proves less.
            passage.fixed.append("the program's sizes, which no constant or argument sets freely")
            literals = constants.unnamed(self._job.sources.values())[:_MOST_LITERALS]
            any(passage.failure or self._vary(constant, candidate, passage) for constant in literals)

    def _with_other_arguments(self, candidate: _Candidate, passage: Passage) -> bool:
        """Whether the sizes of buffers changed."""
        given, others = self._job.options.arguments, self._other_arguments
        if candidate.reads_arguments:
            passage.fixed += [
                f"the argument `{word}`"
                for at, word in enumerate(given)
                if not re.fullmatch(r"--?[A-Za-z][A-Za-z_-]*", word)
                and all(one.words[at] == word for one in others)
            ]
            passage.fixed += ["the arguments that it wasn't given"] * (self._further_arguments == [])
            others = others + (self._further_arguments or [])
        for one in others:
            label = f"the arguments `{' '.join(one.words)}`"
            options = replace(self._options, arguments=one.words)
            result = self._job.check(candidate.texts, options)
            if result.verdict != "match":
                passage.failure = f"{result.cause}, with {label}"
                return False
            passage.varied.append(label)
            candidate.runs.append((options, None))
        return any(one.is_resized for one in others)

    @cached_property
    def _argv(self) -> str | None:
        found = (_ARGV.search(functions.masked(text)) for text in self._job.sources.values())
        return next((one[1] for one in found if one), None)

    @cached_property
    def _other_arguments(self) -> list[_Arguments]:
        """Each with one number changed. That counts even if no buffer changes, as the output may."""
        given = self._job.options.arguments
        return [
            _Arguments(number.replaced(given, value), measured.sizes != self._job.footprint.sizes)
            for number in resizing.numeric_arguments(given)[:_MOST_CONSTANTS]
            for value, measured in self._other_values(number.value, number.at, partial(self._given, number))
        ]

    def _given(self, number: resizing.NumericArgument, value: int) -> tuple[Program, Options]:
        options = self._job.options
        return self._job.program, replace(options, arguments=number.replaced(options.arguments, value))

    def _other_values(
        self, usual: int, name: object, changed: Callable[[int], tuple[Program, Options]]
    ) -> list[tuple[int, footprint.Footprint]]:
        """A larger one, a smaller one and a far larger one, of those that the original can take."""

        def first_sound(factor: float, seconds: float = math.inf) -> list[tuple[int, footprint.Footprint]]:
            for value in resizing.near(usual, factor):
                program, options = changed(value)
                limits = options.limits._replace(seconds=min(seconds, options.limits.seconds))
                measured = footprint.measure(program, replace(options, limits=limits))
                if self._is_sound(measured):
                    return [(value, measured)]
                if "time limit" in (measured.fault or ""):
                    break
            return []

        larger, smaller = resizing.draw_factors(self.seed, name)
        found = first_sound(larger) + first_sound(smaller)
        far = found and resizing.far_factor(usual, self._job.footprint.sizes, found[0][0], found[0][1].sizes)
        return found + (first_sound(far * smaller if far * smaller > 2 else far, _FAR_SECONDS) if far else [])

    @cached_property
    def _further_arguments(self) -> list[_Arguments] | None:
        """With numbers for those that the program reads and wasn't given. None if there are no such."""
        given, code = (
            self._job.options.arguments,
            "\n".join(map(functions.masked, self._job.sources.values())),
        )
        last = max(map(int, re.findall(rf"\b{self._argv}\s*\[\s*(\d{{1,2}})\s*\]", code)), default=0)
        numbers = [
            resizing.near(_USUAL_ARGUMENT, resizing.draw_factors(self.seed, at)[0])
            for at in range(len(given), last)
        ]
        if not numbers:
            return None
        for choice in (0, -1):
            words = (*given, *(str(values[choice]) for values in numbers))
            measured = footprint.measure(self._job.program, replace(self._job.options, arguments=words))
            if self._is_sound(measured):
                return [_Arguments(words, measured.sizes != self._job.footprint.sizes)]
        return []

    def _is_sound(self, measured: footprint.Footprint) -> bool:
        return not measured.fault and measured.strays <= self._job.footprint.strays

    def _vary(self, constant: Constant, candidate: _Candidate, passage: Passage) -> bool:
        """Whether the sizes of buffers changed."""
        job, texts = self._job, candidate.texts
        if constant not in self._variants:
            self._variants[constant] = self._variants_of(constant)
        if (variants := self._variants[constant]) is None:
            return False
        # The rules may have folded the value into a file of kernels, where no edit can follow it.
        variants = [
            one
            for one in variants
            if all(
                texts_of(one.port).get(name) == constant.changed(job.texts[name], one.value)
                for name in texts
                if job.files[name] is None
            )
        ]
        if not variants and constant.name:
            passage.fixed.append(str(constant))
        for name in texts if variants and constant.name else ():
            if constant.places(job.texts[name]) and not constant.places(texts[name]):
                passage.failure = f"{name} lacks the definition of {constant}"
                passage.advice = f"Define {constant} as the original does, and use it by name."
                return False
        for variant in variants:
            changed = {name: constant.changed(text, variant.value) for name, text in texts.items()}
            result = job.check(changed, self._options, original=variant.original, port=variant.port)
            label = f"{constant} as {variant.value}"
            if result.verdict != "match":
                passage.failure = f"{result.cause}, with {label}"
                return False
            passage.varied.append(label)
            candidate.runs.append((self._options, (constant, variant.value)))
        return any(one.is_resized for one in variants)

    def _variants_of(self, constant: Constant) -> list[_Variant] | None:
        """None if the constant changes nothing."""
        job = self._job

        def sources(value: int) -> dict[Path, str]:
            return {path: constant.changed(text, value) for path, text in job.sources.items()}

        def changed(value: int) -> tuple[Program, Options]:
            return original(value), job.options

        original = cache(lambda value: job.original_with(sources(value)))
        found = self._other_values(constant.value, constant, changed)
        variants = [
            _Variant(
                value, original(value), job.ported_with(sources(value)), one.sizes != job.footprint.sizes
            )
            for value, one in found
            if one != job.footprint
        ]
        return None if found and not variants else variants

    def _thoroughly(self, candidate: _Candidate, passage: Passage) -> None:
        result = self._job.check(candidate.texts, replace(self._options, thorough=True))
        if result.verdict != "match":
            passage.failure = result.cause or result.verdict
            return
        passed = list(_passed(result))
        passage.varied += passed
        passage.parts += filter(None, [result.partial])
        passage.caveat = result.caveat
        unwatched = (one for one in result.stages if one.name in _WATCHERS and one.verdict != "match")
        passage.parts += [f"no `{one.name}` stage" for one in unwatched]
        if self._job.is_bare:
            passage.fixed += [f"the kernels' {name}" for name in ("seeds", "sizes") if name not in passed]
        elif len(passage.varied) == len(passed) and "seeds" not in passed:
            passage.fixed.append("the input that host code makes")
        if result.never_launched:
            passage.parts.append(f"never launched by the program: {', '.join(result.never_launched)}")

    def _kernels_alone(self, candidate: _Candidate, passage: Passage) -> None:
        job = self._job
        if job.is_bare:
            return
        try:
            result = job.check(candidate.texts, self._options_alone, port=job.port_for_kernels, spec=_NO_SPEC)
        except PorterError as error:
            passage.fixed.append(f"the kernels' arguments ({error})")
            return
        if result.verdict == "match":
            candidate.has_run_alone = True
            passed = list(_passed(result))
            passage.varied += [f"{name} of kernels alone" for name in passed]
            passage.fixed += [f"the kernels' {name}" for name in ("seeds", "sizes") if name not in passed]
        elif self._is_at_fault(result):
            passage.failure = f"with kernels alone, {result.cause}"
        else:
            passage.fixed.append(f"the arguments of some kernels ({result.cause})")

    def _is_at_fault(self, alone: CheckResult) -> bool:
        """An answer must not slip through by making itself hard to check."""
        if alone.verdict == "mismatch":
            return True
        target, cause = self._job.target.name, alone.cause or ""
        if alone.verdict == "not_run":
            return not alone.candidate_builds and target in ("hip", "cuda")
        lacks_instance = target in KERNEL_SUFFIXES and cause.startswith("in the candidate")
        return "candidate" in cause and alone.original.exit_code == 0 and not lacks_instance


def _passed(result: CheckResult) -> Iterator[str]:
    return (stage.name for stage in result.stages if stage.verdict == "match" and stage.name != "default")
