"""Makes the rows of a batch of units."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from porter.checker.checking import not_run
from porter.datasets import assembly
from porter.datasets.pairing import grading, porting
from porter.datasets.pairing.bench import Bench, bench_for
from porter.datasets.pairing.porting import Objection, Ported
from porter.datasets.pairing.settings import MachineFailure, Settings, blaming_the_machine, why_unable
from porter.datasets.rows import Evidence, Row, Tier, row_for
from porter.datasets.units import Unit
from porter.verdict import CheckResult


class Stopwatch:
    """Of this process's CPU time, with that of its children."""

    def __init__(self) -> None:
        self._last = sum(os.times()[:4])

    def lap(self, shared_by: int = 1) -> float:
        before, self._last = self._last, sum(os.times()[:4])
        return (self._last - before) / max(shared_by, 1)


@dataclass
class _Pair:
    ported: Ported = field(default_factory=lambda: Ported(None))
    result: CheckResult | None = None
    has_asked_model: bool = False
    timings: dict[str, float] = field(default_factory=dict)

    def charge(self, step: str, seconds: float) -> None:
        self.timings[step] = self.timings.get(step, 0.0) + seconds


def make_rows(units: Sequence[Unit], targets: Sequence[str], settings: Settings) -> list[Row]:
    """One for each target of each unit, in that order. Raises MachineFailure."""
    watch = Stopwatch()
    with blaming_the_machine():
        for target in targets:
            if reason := why_unable(target, settings):
                raise MachineFailure(f"{target}: {reason}")
        with bench_for(units, settings) as bench:
            share = watch.lap(len(units) * len(targets))
            columns = [_rows_for(target, bench, settings, share) for target in targets]
    return [row for rows in zip(*columns, strict=True) for row in rows]


def reject(unit: Unit, target: str, settings: Settings, cause: str, detail: str = "") -> Row:
    engine = "llm" if settings.engine == "llm" else "rules"
    model = settings.model_name if engine == "llm" else None
    return row_for(
        unit,
        target,
        "rejected",
        engine=engine,
        model=model,
        cause=cause,
        detail=grading.portable(detail) or None,
    )


def _rows_for(target: str, bench: Bench, settings: Settings, share: float) -> list[Row]:
    pairs = {number: _Pair(result=bench.obstacle(number)) for number in range(len(bench.units))}
    for pair in pairs.values():
        pair.charge("original", share)
    if settings.engine != "llm":
        _try_rules(target, bench, settings, pairs)
    for number, pair in pairs.items() if settings.asks_model else ():
        is_wanting = pair.ported.refusal or (pair.result and grading.blames_port(pair.result))
        if bench.obstacle(number) is None and (settings.engine == "llm" or is_wanting):
            _try_model(target, bench, settings, number, pair)
    rows = [_row(target, bench, settings, number, pair) for number, pair in pairs.items()]
    return [assembly.add(row, settings.assembly) for row in rows] if settings.assembly else rows


def _try_rules(target: str, bench: Bench, settings: Settings, pairs: dict[int, _Pair]) -> None:
    watch, ports = Stopwatch(), {}
    for number, pair in pairs.items():
        if pair.result is None or (settings.keep == "compiled" and _is_untested(pair.result)):
            pair.ported = porting.by_rules(bench, number, target)
            pair.charge("translate", watch.lap())
            if pair.ported.texts and not pair.ported.refusal:
                ports[number] = pair.ported.texts
    results = bench.check(target, ports)
    share = watch.lap(len(results))
    for number, result in results.items():
        pairs[number].result = result
        pairs[number].charge("check", share)


def _try_model(target: str, bench: Bench, settings: Settings, number: int, pair: _Pair) -> None:
    watch = Stopwatch()
    ported = porting.by_model(bench, number, target, settings)
    pair.charge("translate", watch.lap())
    # Where the model has nothing to show, what the rules got wrong is the better negative.
    if ported is None or (settings.engine == "auto" and ported.refusal):
        return
    pair.ported, pair.result, pair.has_asked_model = ported, None, True
    if ported.texts and not ported.refusal:
        pair.result = bench.check(target, {number: ported.texts})[number]
        pair.charge("check", watch.lap())
    elif ported.texts and ported.refusal and ported.refusal.verdict == "mismatch":
        result = bench.check(target, {number: ported.texts})[number]
        pair.charge("check", watch.lap())
        if result.verdict in ("match", "mismatch") and grading.out_of_range(result):
            pair.ported, pair.result = ported._replace(refusal=None), result  # the original is to blame


def _is_untested(result: CheckResult) -> bool:
    objection = grading.objection_to(result)
    return objection is not None and grading.is_untested(result, objection)


def _row(target: str, bench: Bench, settings: Settings, number: int, pair: _Pair) -> Row:
    port, refusal, warning = pair.ported
    result = pair.result or not_run("", None)
    objection = refusal or grading.objection_to(result)
    if warning and not objection:
        objection = Objection(warning.cause, warning.detail, "inconclusive")
    evidence = grading.evidence_of(result, pair.timings)
    tier: Tier = "rejected" if objection else "verified"
    if objection:
        evidence = replace(evidence, verdict=objection.verdict, cause=objection.cause)
    if port and settings.keep == "compiled" and not (refusal or warning) and _is_untested(result):
        compiler = result.candidate.compiler if result.candidate.launches else None
        if compiler := compiler or bench.compiler_of(target, number, port):
            tier, evidence = "compiled", _as_compiled(evidence, compiler)
    is_models = pair.has_asked_model or settings.engine == "llm"
    return row_for(
        bench.units[number],
        target,
        tier,
        port_files=port.files if port else None,
        port_path=port.main if port else None,
        spec=bench.spec(number),
        engine="llm" if is_models else "rules",
        model=settings.model_name if is_models else None,
        verdict=evidence.verdict,
        cause=evidence.cause,
        detail=(objection and grading.portable(objection.detail)) or None,
        evidence=(evidence,),
    )


def _as_compiled(evidence: Evidence, compiler: str) -> Evidence:
    caveats = "the port compiles, and is not shown to be right", *evidence.caveats
    return replace(evidence, tools={**evidence.tools, "compiler": compiler}, caveats=caveats)
