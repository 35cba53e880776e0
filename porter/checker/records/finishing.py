"""Runs the side that a record lacks, on the record's inputs, and compares the two."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from porter.checker import checking, kernels, staging
from porter.checker.options import Options, Trial
from porter.checker.records.building import build_side
from porter.checker.records.model import Record, RecordedProgram
from porter.checker.running import Runner, scratch_folder
from porter.checker.sources import Live, Source
from porter.errors import PorterError
from porter.program import Program
from porter.verdict import CheckResult


def check_against(
    record: Record, recorded: RecordedProgram, program: Program, options: Options
) -> CheckResult:
    options = _as_recorded(record, recorded, options)
    is_port = record.side == "original"
    with scratch_folder() as scratch, scratch_folder() as wrapping:
        inputs = _inputs(record, recorded, program, options)
        if recorded.harness is not None:
            try:
                program = kernels.runnable(program, recorded.harness, wrapping)
            except PorterError as error:
                raise PorterError(f"{record.path}: {error}") from error
        side = build_side(program, "candidate" if is_port else "original", record.target, options.device)
        if isinstance(side, CheckResult):
            there = recorded.sources[0].first.side
            return replace(side, original=there) if is_port else replace(side, candidate=there)
        compiled = side.compiled or recorded.compiled
        runner = Runner(scratch, inputs, options)
        live = [Live(runner, *pair) for pair in side.builds]

        def compare(trials: Sequence[Trial]) -> CheckResult:
            reference: Source = recorded.sources[0] if is_port else live[0]
            result = checking.compare(reference, live if is_port else recorded.sources, trials, options)
            return replace(result, compiled=compiled)

        if recorded.harness is None:
            return compare(recorded.plans[0].trials)
        plans = _plans(record, recorded, options.kernels)
        return kernels.merge(plans, {plan.kernel: compare(plan.trials) for plan in plans if plan.trials})


def _as_recorded(record: Record, recorded: RecordedProgram, options: Options) -> Options:
    """Both sides must run alike, so an option that contradicts the record is refused."""
    problem = None
    if options.arguments and tuple(options.arguments) != record.arguments:
        problem = f"was made with the arguments {list(record.arguments)}, and supplies them"
    elif options.thorough and not record.thorough:
        problem = "was made without --thorough, so it has no runs for those stages"
    elif options.max_launches not in (None, record.max_launches):
        made = (
            f"with --max-launches {record.max_launches}" if record.max_launches else "without --max-launches"
        )
        problem = f"was made {made}"
    elif options.kernels and recorded.harness is None:
        problem = "holds whole runs of a program, from which --kernel can't take a part"
    elif isinstance(options.stdin, bytes) and options.stdin != record.stdin:
        problem = "was made with another standard input, and supplies it"
    elif missing := [name for name in record.variables if name not in options.environment]:
        flags = " ".join(f"--env {name}" for name in missing)
        problem = f"was made with {flags}; a record holds no values, so give the same ones again"
    elif recorded.lacks_data and not options.data:
        problem = "was made with more data than it can hold; pass the same --data again"
    if problem:
        raise PorterError(f"{record.path}: {problem}")
    return replace(
        options,
        arguments=record.arguments,
        stdin=record.stdin,
        thorough=record.thorough,
        max_launches=record.max_launches,
    )


def _inputs(record: Record, recorded: RecordedProgram, program: Program, options: Options) -> staging.Inputs:
    inputs = staging.Inputs(arguments=recorded.inputs.arguments)
    if recorded.harness is None:
        # The side's own files come second to the record's, and a record can't ask for files from elsewhere.
        inputs.files = staging.find_inputs(program, (), options.data).files
        for argument in record.arguments:
            inputs.redirect_to_data(argument, options.data)
    inputs.files |= recorded.inputs.files
    return inputs


def _plans(record: Record, recorded: RecordedProgram, names: Sequence[str]) -> list[kernels.Plan]:
    assert recorded.harness is not None
    known = [plan.kernel for plan in recorded.plans]
    if unknown := [name for name in names if name not in known]:
        raise PorterError(f"{record.path}: has no kernel {unknown[0]}, only {', '.join(known)}")
    left_out = (*recorded.plans[0].left_out, *(name for name in known if names and name not in names))
    return [
        kernels.Plan(**vars(replace(plan, left_out=left_out)), harness=recorded.harness)
        for plan in recorded.plans
        if plan.kernel not in left_out
    ]
