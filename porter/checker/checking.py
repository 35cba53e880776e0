"""The steps of a check: build both sides, run them, and gather the verdict."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from porter.checker import compiler, staging
from porter.checker.building import Builder, Built, Dialect
from porter.checker.compiler import BuildError, Cxx
from porter.checker.judging import Judge, Judgement, find_fault_in_original
from porter.checker.running import Executor, Run, Runner
from porter.checker.values import TOLERANCE
from porter.errors import PorterError
from porter.process import Limits
from porter.program import Program
from porter.runners import hipcc
from porter.verdict import CheckResult, Side

_REFERENCE = Executor("cuda", 32)
_EXECUTORS = {"hip": (Executor("hip", 64), Executor("hip", 32))}
_DEFAULT_LIMITS = Limits()
_SEVERITY = ("match", "inconclusive", "mismatch")
_NO_COMPILER = "install g++ or clang++, name one in CXX, or see `porter doctor`"


def check_programs(
    original: Program,
    candidate: Program,
    *,
    target: str,
    arguments: Sequence[str] = (),
    limits: Limits = _DEFAULT_LIMITS,
) -> CheckResult:
    executors = _EXECUTORS[target]
    cxx = None if sys.platform == "win32" else compiler.find()
    version = cxx.version if cxx else None
    not_run = CheckResult(
        "not_run", _REFERENCE.side(version), executors[0].side(version), tolerance=dict(TOLERANCE)
    )
    if sys.platform == "win32":
        return replace(
            not_run, cause="checking needs Linux or macOS", detail="on Windows, run porter inside WSL"
        )
    if cxx is None:
        return replace(not_run, cause="there is no C++ compiler", detail=_NO_COMPILER)

    workers = max(2, os.cpu_count() or 1)
    with ThreadPoolExecutor(workers) as pool:
        building = (
            pool.submit(_build, cxx, original, [_REFERENCE]),
            pool.submit(_build, cxx, candidate, executors),
        )
        not_run = replace(not_run, compiled=pool.submit(hipcc.compile_program, candidate).result())
        ours, theirs = (future.result() for future in building)
        compiler.trim_cache()
        if obstacle := _find_obstacle(not_run, ours, theirs):
            return obstacle
        assert isinstance(ours, list) and isinstance(theirs, list)
        with _runner(original, arguments, limits) as runner:
            planned = list(zip((_REFERENCE, *executors), (*ours, *theirs), strict=True))
            running = [pool.submit(runner.run, *one) for one in planned[:workers]]
            reference = running[0].result()
            fault = find_fault_in_original(reference, runner)
            if not fault:  # runs that had to wait for a core are of no use without a reference
                running += [pool.submit(runner.run, *one) for one in planned[workers:]]
            runs = [future.result() for future in running[1:]]
            judge = Judge(runner, reference)
            judgements = [fault] * len(runs) if fault else [judge.judge(run) for run in runs]
            return _conclude(not_run, cxx, reference, runs, judgements)


def run_program(
    program: Program, *, dialect: Dialect, wave_size: int = 32, arguments: Sequence[str] = ()
) -> Side:
    """One side alone."""
    cxx = compiler.find()
    if cxx is None:
        raise PorterError(f"there is no C++ compiler: {_NO_COMPILER}")
    executor = Executor(dialect, wave_size)
    built = _build(cxx, program, [executor])
    if isinstance(built, BuildError):
        raise PorterError(f"{program.name} does not build: {built.cause}\n{built.log}")
    if built[0].executable is None:
        raise PorterError(f"{program.name} has no main")
    with _runner(program, arguments, _DEFAULT_LIMITS) as runner:
        return runner.run(executor, built[0]).side(cxx.version)


@contextmanager
def _runner(program: Program, arguments: Sequence[str], limits: Limits) -> Iterator[Runner]:
    with tempfile.TemporaryDirectory(prefix="porter-check-", ignore_cleanup_errors=True) as scratch:
        yield Runner(Path(scratch), staging.find_inputs(program, arguments), arguments, limits)


def _build(cxx: Cxx, program: Program, executors: Sequence[Executor]) -> list[Built] | BuildError:
    builder = Builder(cxx, program, executors[0].dialect)
    try:
        return [builder.build(executor.wave_size) for executor in executors]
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
        if built.executable is None:
            detail = "nothing launches its kernels; check a program that does"
            return replace(
                result, cause=f"the {role} has no main", detail=detail, never_launched=built.kernels
            )
    return None


def _first_errors(log: str) -> str:
    lines = log.strip().splitlines()
    first = next((at for at, line in enumerate(lines) if re.search(r"\berror\b|undefined", line)), 0)
    return "\n".join(line[:300] for line in lines[first : first + 8])


def _conclude(
    result: CheckResult, cxx: Cxx, reference: Run, runs: Sequence[Run], judgements: Sequence[Judgement]
) -> CheckResult:
    run, worst = max(zip(runs, judgements, strict=True), key=lambda pair: _SEVERITY.index(pair[1].verdict))
    cause = worst.cause
    if any(one.verdict != worst.verdict for one in judgements):
        cause = f"{cause}, at {run.executor.wave_size} lanes"
    errors = [one.largest_error for one in judgements if one.largest_error is not None]
    warnings = [f"in the original, {hazard}" for hazard in reference.trace.hazards]
    warnings += [warning for one in judgements for warning in one.warnings]
    launched = set(reference.trace.launches)
    return replace(
        result,
        verdict=worst.verdict,
        cause=cause,
        detail=worst.detail or None,
        difference=worst.difference,
        original=reference.side(cxx.version),
        candidate=run.side(cxx.version),
        candidate_runs=tuple(one.side(cxx.version) for one in runs),
        largest_error=max(errors, default=None),
        compared=tuple(worst.compared),
        never_launched=tuple(name for name in reference.built.kernels if name not in launched),
        warnings=tuple(dict.fromkeys(warnings)),
    )
