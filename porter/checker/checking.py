"""The steps of a check: build both sides, run them, and gather the verdict."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from porter.checker import compiler, executors, host_compilers, narrowed, replays, reuse, stages, wave_sizes
from porter.checker.building import Built, Dialect, dialect_of
from porter.checker.compiler import BuildError
from porter.checker.conclusion import conclude
from porter.checker.executors import Executor, NoExecutor, SideDialect
from porter.checker.judging import find_fault_in_original, lack_in_device
from porter.checker.options import Options, Trial
from porter.checker.rounds import WORKERS, Round, Sides
from porter.checker.running import Run, runner_for
from porter.checker.sources import Live, Source
from porter.checker.trace import is_library_call
from porter.checker.values import TOLERANCE
from porter.errors import PorterError
from porter.program import Program
from porter.runners import hipcc, nvcc
from porter.verdict import CheckResult, Difference, Side

_TARGETS: tuple[SideDialect, ...] = ("cuda", "hip", "opencl", "sycl", "metal", "cpu")
DIALECTS: dict[str, SideDialect] = {name: name for name in _TARGETS}
_QUICK_SECONDS = 0.5
_NOWHERE = Side("none", "none", None)
_NO_REPLAY = "use --max-launches, or for HIP pass --device cpu"


def check_programs(
    original: Program,
    candidate: Program,
    *,
    target: str,
    options: Options,
    trials: Sequence[Trial] = (Trial(),),
    stand_in: Source | None = None,
) -> CheckResult:
    """With a `stand_in` for its runs, the original is not built, and only gives the inputs."""
    kept = reuse.kept()

    def chosen(dialect: SideDialect, program: Program) -> list[Executor]:
        wanted = dialect, options.device, program
        return kept.once(wanted, lambda: executors.choose(*wanted))

    def built(program: Program, runners: Sequence[Executor]) -> list[Built] | BuildError:
        return kept.once((program, *map(id, runners)), lambda: build(program, runners))

    try:
        reference = [] if stand_in else chosen(dialect_of(original), original)
        others = chosen(DIALECTS[target], candidate)
    except NoExecutor as lack:
        return not_run(*lack.args)
    with ThreadPoolExecutor(WORKERS) as pool:
        building = pool.submit(built, original, reference), pool.submit(built, candidate, others)
        compiled = None
        if target != "cuda" or not stand_in or dialect_of(original) == "hip":
            compiled = kept.once((candidate, others[0].name), lambda: compile_apart(candidate, others[0]))
        ours, theirs = (future.result() for future in building)
    compiler.trim_cache()
    sides = executors.side_of(reference[0]) if reference else _NOWHERE, executors.side_of(others[0])
    unstarted = CheckResult("not_run", *sides, compiled=compiled, tolerance=dict(TOLERANCE))
    if obstacle := find_obstacle(unstarted, ours, theirs):
        return obstacle
    assert isinstance(ours, list) and isinstance(theirs, list)
    with runner_for(original, options) as runner:
        candidates = [Live(runner, *pair) for pair in zip(others, theirs, strict=True)]
        if stand_in:
            return replace(compare(stand_in, candidates, trials, options), compiled=compiled)
        usual = kept.original(original, runner, reference[0], ours[0])
        result = compare(usual, candidates, trials, options)
        if len(reference) > 1:
            narrow = compare(Live(runner, reference[1], ours[1]), candidates, trials, options)
            result = wave_sizes.reconcile(result, narrow)
        elif result.difference and not trials[0].is_case:
            other = host_compilers.find_other_original(original, usual, others[0], runner, result.difference)
            if other:
                result = host_compilers.choose(result, compare(other, candidates, trials, options))
        return replace(result, compiled=compiled)


def compare(
    reference: Source, candidates: Sequence[Source], trials: Sequence[Trial], options: Options
) -> CheckResult:
    """The first trial is the default stage, and the others belong to a thorough check."""
    sides = Sides(reference, candidates, options)
    if options.kernels and not trials[0].is_case:
        return _compare_kernels(sides, trials[0])
    first = sides.play(trials[0], stages.base_probe(options))
    if first is None:
        return not_run(
            "a side can't be run as asked", "a record serves only the options that it was made with"
        )
    original, judgement = first.reference.run, first.worst[1]
    if first.worst[0].traits.runs_only_kernels and not trials[0].is_case:
        return not_run("the candidate has no main", "port the host too, or check its kernels with --spec")
    if unstarted := _find_obstacle_in_run(original, first.worst[0]):
        return unstarted
    outcomes = [stages.Outcome("default", [first])]
    if (
        options.same_launches
        and judgement.verdict != "mismatch"
        and (other := _other_launches(first, options))
    ):
        result = conclude(first, outcomes, None)
        return replace(result, verdict="mismatch", cause="the launches differ", detail=None, difference=other)
    failed_itself = (
        judgement.verdict == "inconclusive" and not judgement.compared and not judgement.blames_candidate
    )
    if options.thorough and judgement.verdict != "mismatch" and not failed_itself:
        outcomes += stages.further_stages(sides, first, trials[1:])
    else:
        # A race is a likely reason for a failure, and a quick program is cheap to try.
        is_worth_it = failed_itself or options.seeks_races or original.finished.cpu_seconds < _QUICK_SECONDS
        if is_worth_it and original.is_emulated and original.trace.effects and not original.finished.stopped:
            outcomes[0].findings += first.reference.unsettled.findings
        if options.thorough:
            outcomes += stages.skipped_stages(first, f"the default stage is {judgement.verdict}")
    launches = len(original.trace.launches)
    partial = "the first " + ("launch" if launches == 1 else f"{launches} launches")
    return conclude(first, outcomes, partial if original.trace.was_cut_short else None)


def _other_launches(first: Round, options: Options) -> Difference | None:
    """A port can get the right results without a kernel, by computing them on the host."""
    original = first.reference.run
    # A kernel without a program is launched by porter's harness, not by the port.
    if first.reference.attempt.trial.is_case or find_fault_in_original(original, options.limits):
        return None
    wanted = Counter(name for name in original.trace.launches if not is_library_call(name))
    for run in (run for run in first.runs if run.finished.ok and not run.trace.unsupported):
        made = Counter(run.trace.launches)
        for name, count in wanted.items():
            if made[name] != count:
                return Difference(f"the number of launches of {name}", str(count), str(made[name]), name)
    return None


def _compare_kernels(sides: Sides, trial: Trial) -> CheckResult:
    """Runs the original until it has launched each named kernel, and then each launch alone on both sides."""
    names = tuple(dict.fromkeys(sides.options.kernels))
    probe = stages.base_probe(sides.options)._replace(capture=names, stop_when_captured=True)
    if (original := sides.original.run(trial, probe)) is None:
        return not_run("only the emulator can replay a kernel", _NO_REPLAY)
    if unknown := [name for name in names if name not in original.kernels]:
        raise PorterError(
            f"there is no kernel {unknown[0]}; the original has {', '.join(original.kernels) or 'none'}"
        )
    if (saved := replays.capture(sides, trial, probe)) is None:
        return not_run("only the emulator can replay a kernel", _NO_REPLAY)
    if missing := [name for name in names if all(one.kernel != name for one in saved)]:
        fault = find_fault_in_original(original, sides.options.limits)
        result = not_run(
            f"the two sides have no like launch of {missing[0]} to replay",
            f"{fault.cause}: {fault.detail}" if fault else None,
        )
        return replace(result, verdict="inconclusive", original=original.side)
    outcomes = [stages.Outcome("replay", [one for one in replays.replay(sides, trial, saved) if one])]
    if not outcomes[0].rounds:
        return not_run("only the emulator can replay a kernel", _NO_REPLAY)
    # Each kernel was asked for by name, so one that proves nothing leaves the whole undecided.
    first = max(outcomes[0].rounds, key=lambda one: (one.severity, one.worst[1].verdict != "match"))
    if sides.options.thorough and not first.severity:
        outcomes += stages.stages_of_replays(sides, outcomes[0].rounds, saved)
    result = conclude(first, outcomes, f"the first launch of {', '.join(names)}, alone")
    return replace(result, never_launched=())


def not_run(cause: str, detail: str | None) -> CheckResult:
    return CheckResult("not_run", _NOWHERE, _NOWHERE, cause, detail, tolerance=dict(TOLERANCE))


def run_program(
    program: Program, *, dialect: Dialect, wave_size: int = 32, arguments: Sequence[str] = ()
) -> Side:
    """One side alone, on the emulator."""
    try:
        executor = next(one for one in executors.choose(dialect, "cpu") if one.wave_size == wave_size)
        built = executor.build(program)
    except NoExecutor as lack:
        raise PorterError(": ".join(lack.args)) from lack
    except BuildError as error:
        raise PorterError(f"{program.name} does not build: {error.cause}\n{error.log}") from error
    if built.command is None:
        raise PorterError(f"{program.name} has no main")
    with runner_for(program, Options(arguments)) as runner:
        return runner.run(executor, built, Trial()).side


def compile_apart(port: Program, executor: Executor) -> hipcc.Compiled | None:
    """By the vendor's compiler, where the executor's own build does without it."""
    vendor = {"hip-emulator": hipcc, "cuda-emulator": nvcc}.get(executor.name)
    return vendor.compile_program(port) if vendor else None


def build(program: Program, runners: Sequence[Executor]) -> list[Built] | BuildError:
    try:
        builds = [executor.build(program) for executor in runners]
    except BuildError as error:
        return error
    return list(map(_as_narrowed, builds)) if narrowed.applies_to(program) else builds


def _as_narrowed(built: Built) -> Built:
    """Its trace then says so, and with it any record."""
    unfused = built.unfused
    return built._replace(
        environment={**built.environment, "PORTER_NARROWED": "1"},
        unfused=(lambda: _as_narrowed(unfused())) if unfused else None,
    )


def find_obstacle(
    result: CheckResult, original: list[Built] | BuildError, candidate: list[Built] | BuildError
) -> CheckResult | None:
    compiled = result.compiled
    if compiled and not compiled.ok and not compiled.missing:
        cause = f"{compiled.program} refuses the candidate: {compiled.cause}"
        return replace(result, cause=cause, detail=_first_errors(compiled.log), candidate_builds=False)
    if isinstance(original, BuildError):
        cause = f"the original does not build {_where(result.original, original)}: {original.cause}"
        return replace(result, cause=cause, detail=_first_errors(original.log))
    if isinstance(candidate, BuildError):
        # If the vendor's compiler takes it, the emulator is what falls short.
        cause = f"the candidate does not build {_where(result.candidate, candidate)}: {candidate.cause}"
        is_sound = bool(compiled) or candidate.may_be_sound
        return replace(result, cause=cause, detail=_first_errors(candidate.log), candidate_builds=is_sound)
    for role, builds in (("original", original), ("candidate", candidate)):
        if builds and builds[0].command is None:
            detail = "nothing launches its kernels; check a program that does"
            return replace(
                result, cause=f"the {role} has no main", detail=detail, never_launched=builds[0].kernels
            )
    return None


def _find_obstacle_in_run(original: Run, candidate: Run) -> CheckResult | None:
    """A device's runtime builds kernels, and so learns what the device lacks, only once the program runs."""
    sides = original.side, candidate.side
    result = CheckResult("not_run", *sides, candidate_runs=sides[1:], tolerance=dict(TOLERANCE))
    if lack := lack_in_device(candidate):
        detail = candidate.traits.other_device
        return replace(result, cause=f"the device lacks a feature: {lack}", detail=detail)
    log = candidate.trace.unbuilt
    if log is None or candidate.trace.launches or (candidate.trace.untraced and candidate.finished.ok):
        return None
    log = candidate.traits.tidy_log(log)
    cause = f"the candidate does not build on {candidate.side.device}: {hipcc.first_error(log)}"
    return replace(result, cause=cause, detail=_first_errors(log), candidate_builds=False)


def _where(side: Side, error: BuildError) -> str:
    return error.where or (
        "on the emulator" if side.executor.endswith("emulator") else f"with {side.compiler}"
    )


def _first_errors(log: str) -> str:
    lines = log.strip().splitlines()
    first = next((at for at, line in enumerate(lines) if re.search(r"\berror\b|undefined", line)), 0)
    return "\n".join(line[:300] for line in lines[first : first + 8])
