"""Ports, builds, checks and times variants, all through the checker's own executors and isolation."""

from __future__ import annotations

import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from porter.api import inputs
from porter.api.checking import as_checked
from porter.api.targets import Target
from porter.api.translation import Translation, translate_programs
from porter.checker import checking, executors, kernels, resizing
from porter.checker.building import Built, dialect_of
from porter.checker.compiler import BuildError
from porter.checker.executors import Executor
from porter.checker.judging import Judgement
from porter.checker.kernels import cases
from porter.checker.kernels.wrapping import Harness
from porter.checker.options import NO_PROBE, Options, Probe, Trial
from porter.checker.rounds import Round, Sides
from porter.checker.running import Run, Runner, runner_for
from porter.checker.sources import Live
from porter.errors import PorterError
from porter.port import WHOLE_PROGRAM, Scope
from porter.program import Program
from porter.source import replacing
from porter.tuning.knobs import Knob
from porter.tuning.variants import PLAIN, Launch, Rejected, Sources, Variant, with_values
from porter.verdict import CheckResult

PROGRAM = ""  # stands for the kernel in the one trial of a whole program

# A variant that hangs is stopped at this multiple of the plain port's time, and a while to compile kernels.
_PATIENCE, _SECONDS_TO_START = 10, 30.0
_TICK = 1e-9
_SAFETY_PROBES = {
    "its accesses watched": Probe(find_races=True),
    "its threads in reverse": Probe(order=1),
    "NaN in fresh memory and around buffers": Probe(poison_fresh=True, poison_guards=True),
}


@dataclass(frozen=True, eq=False)
class Workload:
    """One size of the problem."""

    label: str
    trials: Mapping[str, Trial]  # by kernel
    arguments: Sequence[str] = ()
    values: Mapping[Knob, int] = field(default_factory=dict)  # of size constants, on both sides


class Ported(NamedTuple):
    translation: Translation
    folder: Path
    built: Built


class _Relaunched:
    """A source of runs that launches each case in its own way, and can remove what its runs left."""

    def __init__(self, live: Live, launch: Launch | None, scratch: Path) -> None:
        self._live, self._launch = live, launch
        self._folders = [Path(tempfile.mkdtemp(dir=scratch))]
        self._trials: dict[Trial, Trial] = {}

    def run(self, trial: Trial, probe: Probe = NO_PROBE, wanted: Collection[int] = ()) -> Run | None:
        if self._launch and trial not in self._trials:
            path = self._folders[0] / f"{len(self._trials)}.case"
            cases.write(self._launch.applied_to(cases.read(trial.files[cases.FILE_NAME])), path)
            self._trials[trial] = replace(trial, files={cases.FILE_NAME: path})
        run = self._live.run(self._trials.get(trial, trial), probe, wanted)
        self._folders += [run.trace.folder] if run else []
        return run

    def remove_files(self) -> None:
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)


class Bench:
    """Its methods raise Rejected for a variant at fault, and NoExecutor."""

    def __init__(
        self,
        sources: Sources,
        target: Target,
        options: Options,
        stack: ExitStack,
        scratch: Path,
        harness: Harness | None = None,
        scope: Scope = WHOLE_PROGRAM,
    ) -> None:
        """With a `harness`, kernels are launched alone."""
        self.sources, self.target = sources, target
        self._options, self._stack, self._scratch = options, stack, scratch
        self._harness, self._scope = harness, scope
        self._ports: dict[Variant, tuple[Ported, Executor] | Rejected] = {}
        self._originals: dict[tuple[Variant, bool], tuple[Program, Executor, Built]] = {}
        self._runners: dict[Workload, Runner] = {}
        self._references: dict[tuple[Workload, bool], Live] = {}
        self._plain: dict[tuple[Workload, str], tuple[CheckResult, Run]] = {}

    def say(self, text: str) -> None:
        if self._options.progress:
            self._options.progress(text)

    def port(self, variant: Variant) -> Ported:
        return self._port(variant)[0]

    def check_plain(self, workload: Workload, kernel: str) -> tuple[CheckResult, Run]:
        if (workload, kernel) not in self._plain:
            self.say(f"checking the plain port, {workload.label}")
            with self._candidate(PLAIN, workload, kernel) as candidate:
                self._plain[workload, kernel] = self._compare(candidate, workload, kernel)
        return self._plain[workload, kernel]

    def check(self, variant: Variant, workload: Workload, kernel: str) -> None:
        """Against the untouched original."""
        self.say(f"checking {variant.label}, {workload.label}")
        plain_result, plain_run = self.check_plain(workload, kernel)
        with self._candidate(variant, workload, kernel) as candidate:
            result, run = self._compare(candidate, workload, kernel)
        if result.verdict == "not_run":
            raise Rejected("unbuilt", describe(result))
        if result.verdict == "mismatch":
            raise Rejected("wrong", describe(result))
        if run.finished.ok and self._harness is None and (change := _change_of_work(plain_run, run)):
            raise Rejected("other_work", change)
        if result.verdict != "match":
            raise Rejected("unproven", describe(result))
        if result.partial not in (None, plain_result.partial):
            raise Rejected("unproven", f"its match is only partial: {result.partial}")

    def check_input(
        self, variant: Variant, workload: Workload, kernel: str, trial: Trial, probe: Probe
    ) -> None:
        """One on which the plain port fails too says nothing against the variant."""

        def fault(one: Variant) -> Round | None:
            with self._candidate(one, workload, kernel) as candidate:
                played = Sides(self._reference(workload), [candidate], self._options).play(trial, probe)
            return played if played and played.severity else None

        label = trial.label or "other random numbers"
        self.say(f"checking {variant.label}, with {label}")
        if (played := fault(variant)) and not fault(PLAIN):
            raise _rejection(played.worst[1], f"with {label}")

    def check_safety(self, variant: Variant, workload: Workload, kernel: str, trial: Trial) -> list[str]:
        """Runs the variant's source on the emulator, which sees what luck hides on a device.

        Returns the ways in which that could not be done.
        """
        _, executor, built = self._original(with_values(variant, workload.values), is_emulated=True)
        live = Live(self._runner(workload), executor, built)
        candidate = _Relaunched(live, dict(variant.launches).get(kernel), self._scratch)
        sides = Sides(self._reference(workload, is_emulated=True), [candidate], self._options)
        undecided = []
        try:
            for label, probe in _SAFETY_PROBES.items():
                self.say(f"emulating {variant.label}, with {label}")
                played = sides.play(trial, probe)
                if played and played.severity:
                    raise _rejection(played.worst[1], f"on the emulator, with {label}")
                undecided += [label] * (not played or played.worst[1].verdict != "match")
        finally:
            candidate.remove_files()
        return undecided

    def check_alone(self, variant: Variant) -> bool:
        """Runs a program's rewritten kernels on the emulator, with inputs that the program never gives them.

        A program that repeats a launch still matches if the kernel skips what is already there. Returns
        whether the check could be made.
        """
        self.say(f"checking the kernels of {variant.label} alone")
        unaided, rewritten = (
            self.sources.copy(one, Path(tempfile.mkdtemp(dir=self._scratch)))
            for one in (variant.unaided, variant)
        )
        options = replace(self._options, device="cpu").for_kernels_alone(resizing.fresh_seed())
        try:
            result = kernels.check_kernels(
                unaided, rewritten, target=self.target.source, options=options, spec=kernels.Spec("tune", {})
            )
        except PorterError:
            return False
        if result.verdict == "mismatch":
            raise Rejected("wrong", f"with its kernels alone, {describe(result)}")
        return result.verdict == "match"

    def time(self, variant: Variant, workload: Workload, names: Collection[str]) -> float:
        """Of one run's kernels: all launches of a program, or the median launch of each named kernel."""
        seconds = 0.0
        for kernel in names:
            run = self.run(variant, workload, kernel)
            if self._harness is None:
                seconds += sum(timing.nanoseconds for timing in run.trace.timings) / 1e9
            else:
                seconds += sum(one.median_seconds for one in run.side.kernel_times)
        return max(seconds, _TICK)

    def run(self, variant: Variant, workload: Workload, kernel: str) -> Run:
        """Alone, and without keeping its memory."""
        with self._candidate(variant, workload, kernel, keeps_data=False) as candidate:
            run = candidate.run(workload.trials[kernel])
        assert run is not None
        if not run.finished.ok or not run.trace.timings:
            end = run.crash or run.finished.stopped or f"exit status {run.finished.exit_code}"
            raise Rejected("unproven", f"a timed run gives no times ({end})")
        return run

    def _compare(self, candidate: _Relaunched, workload: Workload, kernel: str) -> tuple[CheckResult, Run]:
        trial = workload.trials[kernel]
        result = checking.compare(self._reference(workload), [candidate], [trial], self._options)
        run = candidate.run(trial)
        assert run is not None
        return result, run

    @contextmanager
    def _candidate(
        self, variant: Variant, workload: Workload, kernel: str, *, keeps_data: bool = True
    ) -> Iterator[_Relaunched]:
        ported, executor = self._port(with_values(variant, workload.values))
        runner = self._runner(workload)
        if variant != PLAIN and (plain := self._plain.get((workload, kernel))):
            limits = runner.options.limits
            seconds = min(limits.seconds, _PATIENCE * plain[1].finished.seconds + _SECONDS_TO_START)
            runner = replace(runner, options=replace(runner.options, limits=limits._replace(seconds=seconds)))
        live = Live(runner if keeps_data else replace(runner, data_bytes=0), executor, ported.built)
        candidate = _Relaunched(live, dict(variant.launches).get(kernel), self._scratch)
        try:
            yield candidate
        finally:
            candidate.remove_files()

    def _runner(self, workload: Workload) -> Runner:
        if workload not in self._runners:
            program = self._original(PLAIN, is_emulated=False)[0]
            options = replace(self._options, arguments=workload.arguments)
            self._runners[workload] = self._stack.enter_context(runner_for(program, options))
        return self._runners[workload]

    def _reference(self, workload: Workload, *, is_emulated: bool = False) -> Live:
        _, executor, built = self._original(with_values(PLAIN, workload.values), is_emulated=is_emulated)
        key = workload, executor.is_emulated
        if key not in self._references:
            self._references[key] = Live(self._runner(workload), executor, built)
        return self._references[key]

    def _original(self, variant: Variant, *, is_emulated: bool) -> tuple[Program, Executor, Built]:
        """The source itself, not its port."""
        key = variant.source_only, is_emulated
        if key not in self._originals:
            program = self.sources.program
            if key[0] != PLAIN:
                program = self.sources.copy(variant, Path(tempfile.mkdtemp(dir=self._scratch)))
            program = self._runnable(program)
            device = (
                "cpu" if is_emulated else "auto" if self._options.device == "gpu" else self._options.device
            )
            executor = executors.choose(dialect_of(program), device, program)[0]
            self._originals[key] = program, executor, _build(program, executor, "its source")
        return self._originals[key]

    def _port(self, variant: Variant) -> tuple[Ported, Executor]:
        key = variant.source_only
        if key not in self._ports:
            self.say(f"building {key.label or 'the plain port'}")
            try:
                self._ports[key] = self._make_port(key)
            except Rejected as rejection:
                self._ports[key] = rejection
        if isinstance(made := self._ports[key], Rejected):
            raise made
        return made

    def _make_port(self, variant: Variant) -> tuple[Ported, Executor]:
        folder, sources = Path(tempfile.mkdtemp(dir=self._scratch)), self.sources
        program = as_checked(sources.program_of(variant), self.target, is_alone=self._harness is not None)
        try:
            with replacing(sources.texts(variant)):
                translation = translate_programs(
                    sources.path, [program], self.target, folder, scope=self._scope
                )
        except PorterError as error:
            if variant == PLAIN:
                raise
            raise Rejected("refused", f"it can't be translated: {error}") from error
        if error_found := next((one for one in translation.diagnostics if one.severity == "error"), None):
            raise Rejected(
                "refused", f"the translation is refused: {error_found.code}: {error_found.message}"
            )
        ported = self._runnable(inputs.Input(folder).find_programs(self.target.dialect).programs[0])
        executor = executors.choose(checking.DIALECTS[self.target.name], self._options.device, ported)[0]
        return Ported(translation, folder, _build(ported, executor, "its port")), executor

    def _runnable(self, program: Program) -> Program:
        return program if self._harness is None else kernels.runnable(program, self._harness, self._scratch)


def describe(result: CheckResult | Judgement) -> str:
    text = result.cause or result.verdict
    if found := result.difference:
        return f"{text}, first at {found.place}: {found.original.strip()} against {found.candidate.strip()}"
    return f"{text}: {result.detail}" if result.detail else text


def _rejection(judgement: Judgement, when: str) -> Rejected:
    return Rejected(
        "wrong" if judgement.verdict == "mismatch" else "unproven", f"{when}, {describe(judgement)}"
    )


def _build(program: Program, executor: Executor, what: str) -> Built:
    built = checking.build(program, [executor])
    if isinstance(built, BuildError):
        raise Rejected("unbuilt", f"{what} does not build: {built.cause}")
    if built[0].command is None:
        raise Rejected("unbuilt", f"{what} has no main")
    return built[0]


def amounts(run: Run) -> Counter[str]:
    """How much a run launched, allocated and copied."""
    found = Counter(f"launches of {kernel}" for kernel in run.trace.launches)
    found["bytes of buffers"] = sum(one.size for one in run.trace.allocations if not one.is_scratch)
    found["bytes copied"] = sum(one.size for one in run.trace.transfers)
    return found


def _change_of_work(plain: Run, variant: Run) -> str | None:
    before, after = amounts(plain), amounts(variant)
    changed = next((what for what in (*before, *after) if before[what] != after[what]), None)
    return changed and f"it does other work: {after[changed]} {changed}, not {before[changed]}"
