"""Checks each kernel as a program of its own, and gathers one result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from porter.checker.checking import check_programs, not_run
from porter.checker.kernels import cases, described
from porter.checker.kernels.planning import WHOLE_PROGRAM, Plan, plan
from porter.checker.kernels.references import Reference, ReferencePlanner
from porter.checker.kernels.spec import Spec
from porter.checker.kernels.surveying import harness_failure
from porter.checker.kernels.wording import NOT_COMPARED, OPEN_GRID, OTHER_INSTANCES, SOME_INPUTS
from porter.checker.kernels.wrapping import runnable
from porter.checker.options import Options, Trial
from porter.checker.reuse import reusing
from porter.checker.running import scratch_folder
from porter.checker.sources import Source
from porter.errors import PorterError
from porter.program import Program
from porter.verdict import CheckResult, Difference, Side, Stage, Verdict

_WORST_FIRST = ("mismatch", "not_run", "inconclusive", "match")
_STAGES_WORST_FIRST = ("mismatch", "inconclusive", "match", "not_run")
_PARTS = {
    OPEN_GRID: "a few blocks of an unknown grid",
    OTHER_INSTANCES: "some instantiations of a template",
    NOT_COMPARED: "the buffers that the reference has",
    SOME_INPUTS: "inputs that suit the kernel",
}
# As include/harness words them. Its other failures, such as a changed signature, show no fault in the port.
_FAILED_LAUNCHES = ("the launch fails", "the kernel fails", "the kernel can't have that much shared memory")
_MISSING_CALL = re.compile(
    r".*harness\.h:\d+:\d+: error: (use of undeclared|no member|unknown type).*'porter"
)
_NO_KERNELS = "name a port that porter wrote, or a file that ends in {}"
_ADVICE = "`--init-spec` writes a launch spec to edit"


# Ports one kernel, such as `scale<float>`, and gives the port or why there is none. None keeps the candidate.
Porter = Callable[[Program, str], Program | CheckResult | None]


def check_kernels(
    original: Program,
    candidate: Program,
    *,
    target: str,
    options: Options,
    spec: Path | Spec | None = None,
    port: Porter | None = None,
    reference: Reference | None = None,
) -> CheckResult:
    """`port` is for a target with no templates, which has only the instantiations that it is asked for.

    With a `reference`, the candidate is judged against that, and the original only tells the launch.
    """
    if options.arguments:
        raise PorterError(f"{original.name}: kernels take no program arguments; give their values in a spec")
    with scratch_folder() as scratch, reusing(runs=False):
        planner = partial(ReferencePlanner, reference) if reference else None
        plans = plan(original, spec=spec, options=options, scratch=scratch, make_planner=planner)
        harness = plans[0].harness
        wrapped = cache(lambda program: runnable(program, harness, scratch))

        def check(one: Plan, program: Program) -> CheckResult:
            def run(trials: Sequence[Trial], stand_in: Source | None) -> CheckResult:
                if target in described.SUFFIXES and not described.kernels_of(program):
                    return not_run(
                        "the candidate has no kernels to call", _NO_KERNELS.format(described.SUFFIXES[target])
                    )
                ours, theirs = wrapped(original), wrapped(program)
                return check_programs(
                    ours, theirs, target=target, options=options, trials=trials, stand_in=stand_in
                )

            return one.judge(run) if one.judge else run(one.trials, None)

        results: dict[str, CheckResult] = {}
        unbuilt = None
        for one in (one for one in plans if one.trials):
            own = port and port(original, cases.read(one.trials[0].files[cases.FILE_NAME]).expression)
            if isinstance(own, CheckResult):
                results[one.kernel] = own
            elif own:
                results[one.kernel] = check(one, own)
            else:
                result = results[one.kernel] = unbuilt or check(one, candidate)
                is_for_all = result.verdict == "not_run" and (
                    result.candidate.exit_code is None or not result.candidate_builds
                )
                unbuilt = result if is_for_all else None
    return merge(plans, results)


def merge(plans: Sequence[Plan], results: Mapping[str, CheckResult]) -> CheckResult:
    """`results` has one for each plan with trials. The verdict is that of the kernel that fared worst."""
    merged = _merge({one.kernel: _result_of(one, results) for one in plans})
    left_out = plans[0].left_out
    parts = [f"{', '.join(one.kernel for one in plans)} alone"] * bool(left_out)
    warnings = [warning for one in plans for warning in one.warnings]
    parts += [part for ending, part in _PARTS.items() if any(one.endswith(ending) for one in warnings)]
    parts += [one.partial for one in results.values() if one.partial]
    return replace(
        merged,
        partial="; ".join(dict.fromkeys(parts)) or None,
        never_launched=(*merged.never_launched, *left_out),
    )


def _merge(each: Mapping[str, CheckResult]) -> CheckResult:
    name, worst = min(each.items(), key=lambda pair: _WORST_FIRST.index(pair[1].verdict))
    if len(each) == 1:
        return worst

    def labelled(lines: Iterable[tuple[str, Iterable[str]]]) -> tuple[str, ...]:
        return tuple(f"{kernel}: {line}" for kernel, group in lines for line in group)

    ran = [result for result in each.values() if result.original.exit_code is not None] or [worst]
    shown = worst if worst in ran else ran[0]
    details = [worst.detail or ""]
    if worst.verdict != "not_run":
        details = [f"in {name}{': ' * bool(worst.detail)}{details[0]}"] * (worst.verdict != "match")
        details += [
            f"{kernel}: {': '.join(filter(None, (result.verdict, result.cause, result.detail)))}"
            for kernel, result in each.items()
            if kernel != name and worst.verdict != "match"
        ]
    errors = [result.largest_error for result in ran if result.largest_error is not None]
    runs = zip(*(result.candidate_runs for result in ran), strict=False)
    return replace(
        worst,
        detail="\n".join(details) or None,
        original=_join(shown.original, [result.original for result in ran]),
        candidate=_join(shown.candidate, [one for result in ran for one in _like(shown.candidate, result)]),
        candidate_runs=tuple(_join(sides[0], sides) for sides in runs),
        compiled=shown.compiled,
        tolerance={key: max(result.tolerance.get(key, 0.0) for result in ran) for key in shown.tolerance},
        largest_error=max(errors, default=None),
        compared=labelled(
            (kernel, [", ".join(one.compared)]) for kernel, one in each.items() if one.compared
        ),
        never_launched=tuple(kernel for result in each.values() for kernel in result.never_launched),
        warnings=labelled((kernel, result.warnings) for kernel, result in each.items()),
        assumptions=labelled((kernel, result.assumptions) for kernel, result in each.items()),
        stages=_join_stages(each),
        findings=tuple(dict.fromkeys(finding for result in ran for finding in result.findings)),
    )


def _result_of(planned: Plan, results: Mapping[str, CheckResult]) -> CheckResult:
    if planned.obstacle:
        cause, detail = planned.obstacle
        if planned.kernel == WHOLE_PROGRAM:
            return not_run(cause, detail)
        result = not_run(cause, f"{detail}\n{_ADVICE}" if "kernel needs a launch spec" in cause else detail)
        return replace(
            result, verdict="inconclusive", never_launched=(planned.kernel,), assumptions=planned.assumptions
        )
    result = _with_missing_calls(_with_harness_failure(results[planned.kernel]))
    return replace(
        result,
        never_launched=() if result.original.launches else (planned.kernel,),
        assumptions=planned.assumptions,
        warnings=(*planned.warnings, *result.warnings),
        stages=tuple(replace(one, detail=planned.skipped.get(one.name, one.detail)) for one in result.stages),
    )


def _with_missing_calls(result: CheckResult) -> CheckResult:
    """The SYCL port of a whole program carries only the calls that it makes, and the harness makes others."""
    if result.candidate_builds or not _MISSING_CALL.match(result.detail or ""):
        return result
    cause = "the candidate lacks the calls that launch a kernel alone"
    detail = (
        "porter writes them for a file with no `main`: name no candidate, or translate with -D main=unused"
    )
    return replace(result, cause=cause, detail=detail, candidate_builds=True)


def _with_harness_failure(result: CheckResult) -> CheckResult:
    """To the check of a program, a harness that gives up is only output that differs."""
    failure = harness_failure(result.candidate)
    if failure is None or result.original.exit_code != 0 or not result.cause:
        return result
    what, detail = failure
    verdict: Verdict = "mismatch" if what in _FAILED_LAUNCHES else "inconclusive"
    symptom, cause = result.cause.partition(", with ")[0], f"in the candidate, {what}"
    stages = tuple(
        replace(one, verdict=verdict, detail=one.detail.replace(symptom, cause))
        if one.detail and one.detail.startswith(symptom)
        else one
        for one in result.stages
    )
    return replace(
        result,
        verdict=verdict,
        cause=result.cause.replace(symptom, cause),
        detail=None if verdict == "mismatch" else detail or None,
        difference=Difference("the launch", "succeeds", detail or what) if verdict == "mismatch" else None,
        compared=(),
        stages=stages,
    )


def _like(side: Side, result: CheckResult) -> list[Side]:
    return [one for one in result.candidate_runs if one.device == side.device][:1] or [result.candidate]


def _join(shown: Side, sides: Sequence[Side]) -> Side:
    return replace(
        shown,
        launches=sum(side.launches for side in sides),
        kernel_times=tuple(time for side in sides for time in side.kernel_times),
    )


def _join_stages(each: Mapping[str, CheckResult]) -> tuple[Stage, ...]:
    groups: dict[str, list[tuple[str, Stage]]] = {}
    for kernel, result in each.items():
        for stage in result.stages:
            groups.setdefault(stage.name, []).append((kernel, stage))
    joined = []
    for name, group in groups.items():
        verdict = min((stage.verdict for _, stage in group), key=_STAGES_WORST_FIRST.index)
        details = {stage.detail for _, stage in group}
        labelled = "; ".join(f"{kernel}: {stage.detail}" for kernel, stage in group if stage.detail)
        detail = details.pop() if len(details) == 1 else labelled
        joined.append(Stage(name, verdict, detail, sum(stage.runs for _, stage in group)))
    return tuple(joined)
