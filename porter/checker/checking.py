"""The steps of a check: build both sides, run them, and gather the verdict."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from porter.checker import compiler, executors
from porter.checker.building import Built, Dialect
from porter.checker.compiler import BuildError
from porter.checker.executors import Executor, NoExecutor
from porter.checker.judging import Judge, Judgement, find_fault_in_original
from porter.checker.options import Options, Trial
from porter.checker.running import Run, runner_for
from porter.checker.sources import Live, Source
from porter.checker.values import TOLERANCE
from porter.errors import PorterError
from porter.program import Program
from porter.runners import hipcc
from porter.verdict import CheckResult, Side

_DIALECTS: dict[str, Dialect] = {"hip": "hip"}
_SEVERITY = ("match", "inconclusive", "mismatch")
_WORKERS = max(2, os.cpu_count() or 1)


def check_programs(
    original: Program,
    candidate: Program,
    *,
    target: str,
    options: Options,
    trials: Sequence[Trial] = (Trial(),),
) -> CheckResult:
    try:
        reference, others = (
            executors.choose("cuda", options.device),
            executors.choose(_DIALECTS[target], options.device),
        )
    except NoExecutor as lack:
        nowhere = Side("none", "none", None)
        return CheckResult("not_run", nowhere, nowhere, lack.args[0], lack.args[1], tolerance=dict(TOLERANCE))
    with ThreadPoolExecutor(_WORKERS) as pool:
        building = pool.submit(build, original, reference), pool.submit(build, candidate, others)
        compiled = pool.submit(hipcc.compile_program, candidate).result()
        ours, theirs = (future.result() for future in building)
    compiler.trim_cache()
    sides = [Side(one.name, one.device, one.compiler) for one in (reference[0], others[0])]
    not_run = CheckResult("not_run", sides[0], sides[1], compiled=compiled, tolerance=dict(TOLERANCE))
    if obstacle := _find_obstacle(not_run, ours, theirs):
        return obstacle
    assert isinstance(ours, list) and isinstance(theirs, list)
    with runner_for(original, options) as runner:
        candidates = [Live(runner, *pair) for pair in zip(others, theirs, strict=True)]
        return replace(
            compare(Live(runner, reference[0], ours[0]), candidates, trials, options), compiled=compiled
        )


def compare(
    reference: Source, candidates: Sequence[Source], trials: Sequence[Trial], options: Options
) -> CheckResult:
    """Every source must be able to run the first trial."""
    trial, sources = trials[0], [reference, *candidates]
    with ThreadPoolExecutor(_WORKERS) as pool:
        running = [pool.submit(source.run, trial) for source in sources[:_WORKERS]]
        original = running[0].result()
        assert original is not None
        fault = find_fault_in_original(original, options.limits)
        if not fault:  # runs that had to wait for a core are of no use without a reference
            running += [pool.submit(source.run, trial) for source in sources[_WORKERS:]]
        runs = [run for future in running[1:] if (run := future.result())]
    judge = Judge(reference, trial, original, options.limits)
    judgements = [fault or judge.judge(source, run) for source, run in zip(candidates, runs, strict=False)]
    return _conclude(original, runs, judgements)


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


def build(program: Program, runners: Sequence[Executor]) -> list[Built] | BuildError:
    try:
        return [executor.build(program) for executor in runners]
    except BuildError as error:
        return error


def _find_obstacle(
    result: CheckResult, original: list[Built] | BuildError, candidate: list[Built] | BuildError
) -> CheckResult | None:
    compiled = result.compiled
    if compiled and not compiled.ok:
        cause = f"hipcc refuses the candidate: {compiled.cause}"
        return replace(result, cause=cause, detail=_first_errors(compiled.log), candidate_builds=False)
    if isinstance(original, BuildError):
        cause = f"the original does not build on the emulator: {original.cause}"
        return replace(result, cause=cause, detail=_first_errors(original.log))
    if isinstance(candidate, BuildError):
        # If AMD's compiler takes it, the emulator is what falls short.
        cause = f"the candidate does not build on the emulator: {candidate.cause}"
        return replace(
            result, cause=cause, detail=_first_errors(candidate.log), candidate_builds=bool(compiled)
        )
    for role, built in (("original", original[0]), ("candidate", candidate[0])):
        if built.command is None:
            detail = "nothing launches its kernels; check a program that does"
            return replace(
                result, cause=f"the {role} has no main", detail=detail, never_launched=built.kernels
            )
    return None


def _first_errors(log: str) -> str:
    lines = log.strip().splitlines()
    first = next((at for at, line in enumerate(lines) if re.search(r"\berror\b|undefined", line)), 0)
    return "\n".join(line[:300] for line in lines[first : first + 8])


def _conclude(reference: Run, runs: Sequence[Run], judgements: Sequence[Judgement]) -> CheckResult:
    run, worst = max(zip(runs, judgements, strict=True), key=lambda pair: _SEVERITY.index(pair[1].verdict))
    cause = worst.cause
    if any(one.verdict != worst.verdict for one in judgements):
        cause = f"{cause}, at {run.wave_size} lanes"
    errors = [one.largest_error for one in judgements if one.largest_error is not None]
    warnings = [f"in the original, {hazard}" for hazard in reference.trace.hazards]
    warnings += [warning for one in judgements for warning in one.warnings]
    launched = set(reference.trace.launches)
    return CheckResult(
        verdict=worst.verdict,
        tolerance=dict(TOLERANCE),
        cause=cause,
        detail=worst.detail or None,
        difference=worst.difference,
        original=reference.side,
        candidate=run.side,
        candidate_runs=tuple(one.side for one in runs),
        largest_error=max(errors, default=None),
        compared=tuple(worst.compared),
        never_launched=tuple(name for name in reference.kernels if name not in launched),
        warnings=tuple(dict.fromkeys(warnings)),
    )
