"""The steps of a tuning: check the plain port, search, ask a model, confirm the best, and write it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from porter import process
from porter.api import bare_ports, inputs, specs, targets
from porter.checker import executors, isolation, kernels
from porter.checker.checking import DIALECTS
from porter.checker.executors import NoExecutor
from porter.checker.kernels import cases
from porter.checker.options import Options
from porter.checker.running import scratch_folder
from porter.errors import PorterError
from porter.port import WHOLE_PROGRAM, Scope
from porter.tuning import decision, workloads, writing
from porter.tuning.bench import PROGRAM, Bench, Workload, amounts, describe
from porter.tuning.result import Tuning
from porter.tuning.search import Search
from porter.tuning.space import Space, Wishes, parse_wishes
from porter.tuning.variants import PLAIN, Rejected, Sources

if TYPE_CHECKING:
    from porter.llm.models import Model

_SIMULATORS = ("oclgrind", "emulat", "simulat")  # in the names of devices that a runtime offers as real ones
_BRIEF_SECONDS = 20e-6
_NO_HELD_OUT = (
    "there is no other size to confirm a winner on; name a program's arguments for one with --held-out, "
    "give a kernel `sizes` in its spec, or pass --one-size if it never runs at another"
)


@dataclass(frozen=True)
class Request:
    source: inputs.Input
    target: targets.Target
    options: Options
    output: Path | None = None
    force: bool = False
    spec: Path | None = None
    params: Sequence[str] = ()
    held_out: Sequence[Sequence[str]] = ()  # a program's arguments
    one_size: bool = False
    max_variants: int = 40
    repeats: int = decision.ROUNDS
    model: Model | None = None
    rounds: int = 3  # of asking it


class _Stop(Exception):
    def __init__(self, cause: str, *, is_port_at_fault: bool = False) -> None:
        super().__init__(cause)
        self.is_port_at_fault = is_port_at_fault


def tune(request: Request) -> Tuning:
    """Raises PorterError for bad options, unreadable input, or an output that isn't porter's to replace."""
    if not decision.FEWEST_ROUNDS <= request.repeats <= decision.MOST_ROUNDS:
        raise PorterError(
            f"--repeats takes {decision.FEWEST_ROUNDS} to {decision.MOST_ROUNDS}; "
            "with fewer, any win could be chance"
        )
    wishes = parse_wishes(request.params)
    programs = request.source.find_programs(request.target.source).programs
    if len(programs) > 1:
        raise PorterError(f"{request.source.path}: holds several programs; name the one to tune")
    sources, name = Sources(request.source.path, programs[0]), request.target.name
    with process.interruptible(), ExitStack() as stack:
        try:
            device = _real_device(request)
            if request.model:
                stack.enter_context(isolation.required())
            return _tune(
                request, sources, wishes, Tuning("unchanged", name, device, rounds=request.repeats), stack
            )
        except NoExecutor as lack:
            return Tuning("not_run", name, cause=": ".join(lack.args))
        except _Stop as stop:
            return Tuning("not_run", name, cause=str(stop), is_port_at_fault=stop.is_port_at_fault)
        except Rejected as rejection:
            cause = f"the plain port can't be tuned: {rejection.reason}"
            return Tuning("not_run", name, cause=cause, is_port_at_fault=rejection.fault != "unproven")


def _real_device(request: Request) -> str:
    executor = executors.choose(DIALECTS[request.target.name], request.options.device)[0]
    if executor.is_emulated or any(word in executor.device.lower() for word in _SIMULATORS):
        raise _Stop(
            f"{request.target.name} would run on an emulator here ({executor.device}), whose times say "
            "nothing of a device; tune on a machine that has one, or for another target (see `porter doctor`)"
        )
    return executor.device


def _tune(request: Request, sources: Sources, wishes: Wishes, result: Tuning, stack: ExitStack) -> Tuning:
    scratch = stack.enter_context(scratch_folder())
    plans = _plan_kernels(request, sources, scratch)
    if plans:
        workload, held_out = workloads.of_kernels(plans)
    else:
        workload, held_out = workloads.of_program(request.options.arguments), []
    launched = {one.kernel: cases.read(one.trials[0].files[cases.FILE_NAME]) for one in plans}
    space = Space(sources)
    dimensions, left_alone = space.dimensions(wishes, launched)
    instances = tuple(case.expression for case in launched.values())
    needs_instances = bare_ports.is_needed(request.target) and "<" in "".join(instances)
    scope = Scope(instances, kernels_only=True) if needs_instances else WHOLE_PROGRAM
    bench = Bench(
        sources, request.target, request.options, stack, scratch, plans[0].harness if plans else None, scope
    )
    if request.output:
        writing.require_room(bench, request.output, force=request.force)
    warnings = [
        *_require_match(bench, workload),
        *(f"{one.kernel}: {w}" for one in plans for w in one.warnings),
    ]
    search = Search(bench, workload, request.max_variants)
    if dimensions or request.model:
        held_out = _held_out(request, bench, space, workload, held_out)
    search.descend(dimensions)
    if request.model:
        from porter.tuning.rewriting import ask_for_kernels  # late: most runs have no model

        transcript, failure = ask_for_kernels(search, request.model, launched, request.rounds)
        record = {**request.model.settings(), "transcript": transcript}
        result = replace(result, model=record, model_failure=failure)
    winner = search.confirm(held_out, {one.kernel: one.trials for one in plans}, request.repeats)
    variant = winner.variant if winner else PLAIN
    warnings += search.warnings
    warnings += ["the search was cut short; raise --max-variants"] * search.was_cut_short
    if winner and all(_is_same_size(bench, workload, one) for one in held_out):
        why = ", as the held-out arguments change no buffer, copy or launch" * bool(held_out)
        warnings.append(f"the winner is confirmed at one size only{why}")
    warnings += ["the port takes its launch from its caller: use the block and grid above"] * bool(
        variant.launches
    )
    if winner and not plans and (idle := bench.check_plain(workload, PROGRAM)[0].never_launched):
        warnings.append(f"{', '.join(idle)} never ran, so what the changes do there is not checked")
    nothing = (
        "no variant is both right and faster beyond noise" if search.tried else "there is nothing to try"
    )
    result = replace(
        result,
        outcome="tuned" if winner else "unchanged",
        cause=None if winner else nothing,
        output=request.output,
        changes=list(writing.changes(variant, launched)),
        patch=writing.patch(sources, variant),
        tried=search.tried,
        left_alone=left_alone,
        held_out=[one.label for one in held_out],
        assumptions=[f"{one.kernel}: {line}" for one in plans for line in one.assumptions],
        warnings=list(dict.fromkeys(warnings)),
        diagnostics=bench.port(variant).translation.diagnostics,
    )
    notes = (
        writing.write(bench, variant, result, request.output, force=request.force) if request.output else []
    )
    return replace(result, warnings=[*result.warnings, *notes])


def _is_same_size(bench: Bench, searched: Workload, other: Workload) -> bool:
    if PROGRAM not in searched.trials:
        return False
    return amounts(bench.check_plain(searched, PROGRAM)[1]) == amounts(bench.check_plain(other, PROGRAM)[1])


def _plan_kernels(request: Request, sources: Sources, scratch: Path) -> list[kernels.Plan]:
    """A whole program has none."""
    is_bare, spec = specs.choose(sources.program, request.spec)
    if not is_bare:
        return []
    if request.options.arguments or request.held_out:
        raise PorterError(f"{sources.path}: kernels take no program arguments; give their sizes in a spec")
    plans = kernels.plan(
        sources.program,
        spec=spec,
        options=request.options,
        scratch=scratch,
        make_planner=workloads.TimingPlanner,
    )
    for plan in plans:
        if plan.obstacle:  # a constant may reach any kernel, so none may go unchecked
            raise _Stop(": ".join(filter(None, (plan.kernel, *plan.obstacle))))
    return plans


def _require_match(bench: Bench, workload: Workload) -> list[str]:
    """Of the plain port. Returns what the user should know of that match."""
    warnings = []
    for kernel in workload.trials:
        result, run = bench.check_plain(workload, kernel)
        if result.verdict != "match":
            cause = f"with {workload.label}, the plain port's check is {result.verdict}: {describe(result)}"
            raise _Stop(cause, is_port_at_fault=result.exit_status == 1)
        if not run.trace.timings:
            raise _Stop("the port's kernels can't be timed, as with those inside a library")
        warnings += [*result.warnings, *(finding.message for finding in result.findings)]
        warnings += [f"the match is partial: {result.partial}"] * bool(result.partial)
        if max((one.median_seconds for one in run.side.kernel_times), default=math.inf) < _BRIEF_SECONDS:
            warnings.append(f"with {workload.label}, launches are so brief that their own cost dominates")
    return warnings


def _held_out(
    request: Request, bench: Bench, space: Space, searched: Workload, planned: Sequence[Workload]
) -> list[Workload]:
    if request.one_size:
        return []
    found = [*planned, *map(workloads.of_program, request.held_out)]
    if any(one.label == searched.label for one in found):
        raise PorterError("--held-out: these are the arguments of the search; give others")
    for workload in found:
        _require_match(bench, workload)
    if not found and PROGRAM in searched.trials:
        found = workloads.find_held_out(bench, searched, space.sizes)
    if lacking := searched.trials.keys() - {kernel for one in found for kernel in one.trials}:
        raise _Stop(": ".join(filter(None, (min(lacking), _NO_HELD_OUT))))
    return found
