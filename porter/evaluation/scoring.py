"""Take each program as far as it goes: translate it, compile it, check it."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from porter import builds, process
from porter.api import bare_ports, extensions, inputs, references, specs
from porter.api.checking import Check, as_checked, check_builds
from porter.api.targets import Target
from porter.api.translation import translate_programs
from porter.builds.build import Build
from porter.checker import Options, compiler, executors, gpu
from porter.checker.kernels import Porter, Reference
from porter.errors import PorterError
from porter.evaluation.suite import Entry
from porter.output.single_source import for_nvidia
from porter.port import Scope
from porter.program import Program
from porter.runners import hipcc, nvcc
from porter.verdict import CheckResult, Side

Outcome = Literal[
    "matched", "partly_matched", "mismatched", "undecided", "not_compiled", "not_translated", "not_checked"
]

_OUTCOMES: dict[str, Outcome] = {"match": "matched", "mismatch": "mismatched"}


class Settings(NamedTuple):
    options: Options | None  # None runs nothing
    spec: Path | None = None  # for kernels that have none beside them
    fallback_launches: int | None = None
    reference: Reference | None = None
    double_as_float: bool = False  # for Metal
    single_source: bool = False  # for HIP

    def scope(self, target: str) -> Scope:
        return Scope(
            double_as_float=self.double_as_float and target == "metal",
            single_source=self.single_source and target == "hip",
        )


@dataclass
class Row:
    name: str
    target: str
    arguments: tuple[str, ...]
    outcome: Outcome = "not_translated"
    translated: bool = False
    compiled: bool | None = None  # None if no compiler was tried
    verdict: str | None = None
    cause: str | None = None  # short, and the same for faults of one kind
    detail: str | None = None
    partial: str | None = None  # what the verdict leaves out
    warnings: int = 0  # of the translation
    findings: tuple[str, ...] = ()  # the kinds of fault seen in the original, such as "race"
    check_warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    caveat: str | None = None  # of `compiled` and the verdict
    domain: str | None = None
    level: str | None = None
    samples: int = 0  # independent first answers; 0 where the rules alone decided
    samples_matched: int = 0
    round: int = 1  # of the answer that the row describes; later rounds are repairs
    model_calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    device: str | None = None  # these three are set only for a match that a real device timed
    kernel_seconds: float | None = None
    speedup: float | None = None  # over the original, if that ran on the same device


# Takes a program as far as it goes, and fills in its row. It is given an empty folder.
Advance = Callable[[Row, Entry, Target | None, Settings, Path], None]


class Engine(Protocol):
    def advance(
        self, row: Row, entry: Entry, target: Target | None, settings: Settings, scratch: Path
    ) -> None: ...

    def settings(self) -> dict[str, object]:
        """What a reader needs to repeat the run."""


class EngineFailed(PorterError):
    """No program would fare better, as with a wrong key, so the run ends rather than score zeros."""


class Rules:
    def advance(
        self, row: Row, entry: Entry, target: Target | None, settings: Settings, scratch: Path
    ) -> None:
        by_rules(row, entry, target, settings, scratch)

    def settings(self) -> dict[str, object]:
        return {"engine": "rules"}


def score_all(
    work: Sequence[tuple[Entry, Target | None]],
    settings: Settings,
    advance: Advance,
    jobs: int,
    report: Callable[[Row], None],
) -> None:
    """Rows are reported as they finish, so the caller keeps them if KeyboardInterrupt ends this early."""
    failures: list[EngineFailed] = []

    def score_next(entry: Entry, target: Target | None) -> Row:
        if failures:  # a worker takes its next program before the pool can be shut down
            raise failures[0]
        try:
            return score(entry, target, settings, advance)
        except EngineFailed as error:
            failures.append(error)
            raise

    with process.interruptible():
        pool = ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(score_next, *item) for item in work]):
                report(future.result())
        finally:
            pool.shutdown(cancel_futures=True)


def score(entry: Entry, target: Target | None, settings: Settings, advance: Advance) -> Row:
    """With no target, the CUDA itself is checked against its reference."""
    row = Row(entry.name, target.name if target else "cuda", entry.arguments)
    row.domain, row.level = entry.domain, entry.level
    started = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="porter-eval-") as scratch:
            advance(row, entry, target, settings, Path(scratch))
    except EngineFailed:
        raise
    except PorterError as error:
        row.cause = "the options or the spec don't fit it" if row.translated else "unreadable input"
        row.detail = str(error)
    except Exception as error:  # one program must not cost the results of the rest
        row.cause, row.detail = f"porter failed with {type(error).__name__}", str(error)
    row.seconds = round(time.monotonic() - started, 2)
    return row


def find_original(entry: Entry, target: Target | None, settings: Settings) -> Build:
    found = inputs.given(entry.path).find_programs(target.source if target else "cuda")
    return references.set_aside(settings.reference, found)


def by_rules(row: Row, entry: Entry, target: Target | None, settings: Settings, scratch: Path) -> None:
    build, scope = find_original(entry, target, settings), settings.scope(row.target)
    row.notes = build.notes
    ported = _port(row, entry, build, target, scope, settings, scratch / "port") if target else build
    if ported is None:
        return
    port = None
    if target and bare_ports.is_needed(target):
        port = bare_ports.BarePorts(entry.path, target, scratch, scope, only_templates=True)
    check_port(row, entry, build, ported, settings, port)


def check_port(
    row: Row, entry: Entry, build: Build, ported: Build, settings: Settings, port: Porter | None = None
) -> None:
    row.translated = True
    row.outcome = (
        "not_compiled" if row.compiled is False else "undecided" if settings.options else "not_checked"
    )
    if row.compiled is False or settings.options is None:
        return
    spec = spec_for(build, settings)

    def check_with(options: Options) -> Check:
        results = check_builds(build, ported, row.target, options, spec, port, settings.reference)
        return Check(row.target, results, None, ())

    options = replace(settings.options, arguments=entry.arguments)
    check = check_with(options)
    if (launches := settings.fallback_launches) and _ran_out_of_time(check):
        row.notes += (f"{entry.name}: {check.cause}, so at most {launches} launches were checked",)
        check = check_with(replace(options, max_launches=min(launches, options.max_launches or launches)))
    _enter(row, check)


def _port(
    row: Row, entry: Entry, build: Build, target: Target, scope: Scope, settings: Settings, output: Path
) -> Build | None:
    """Translates and compiles. None if the translation is refused."""
    programs = [as_checked(one, target, is_alone=settings.reference is not None) for one in build.programs]
    translation = translate_programs(entry.path, programs, target, output, scope=scope)
    row.notes += translation.notes
    row.warnings = sum(diagnostic.severity == "warning" for diagnostic in translation.diagnostics)
    if translation.refused:
        first = next(diagnostic for diagnostic in translation.diagnostics if diagnostic.severity == "error")
        row.cause, row.detail = f"{first.code}: {first.message}", first.render()
        return None
    row.translated, row.outcome = True, "undecided"
    if target.name == "hip" and extensions.is_one(entry.path, programs):
        row.cause, row.detail = extensions.NO_VERDICT, "`porter check` runs the kernels that can run alone"
        return None
    ported = builds.find_programs(output, dialect=target.dialect)
    compile_port(row, ported, target, settings)
    if scope.single_source and row.compiled is not False and not settings.options:  # else the check does it
        _compile(row, map(for_nvidia, ported.programs), nvcc.compile_program)
    return ported


def spec_for(build: Build, settings: Settings) -> Path | None:
    has_reference = settings.reference is not None
    is_bare = len(build.programs) == 1 and specs.choose(build.programs[0], None, has_reference=has_reference)
    return settings.spec if is_bare == (True, None) else None


def compile_port(row: Row, ported: Build, target: Target, settings: Settings) -> None:
    if target.dialect in executors.RUNTIMES:
        _compile_for_device(row, ported, settings.options or Options())
    else:
        _compile(row, ported.programs, (nvcc if target.name == "cuda" else hipcc).compile_program)


def count_checkers_build(row: Row) -> None:
    """Many answers don't build at all, so without the target's compiler the checker's own build counts."""
    if row.outcome == "not_compiled":
        row.compiled = False
    elif row.compiled is None and row.verdict not in (None, "not_run"):
        row.compiled = True


def _ran_out_of_time(check: Check) -> bool:
    return check.verdict == "inconclusive" and "passes the time limit" in (check.cause or "")


def _enter(row: Row, check: Check) -> None:
    results = check.results.values()
    row.verdict, row.partial = check.verdict, check.partial
    row.outcome = _OUTCOMES.get(check.verdict, "undecided")
    row.findings = tuple(dict.fromkeys(finding.kind for result in results for finding in result.findings))
    said = [finding.message for result in results for finding in result.findings]
    row.check_warnings = tuple(dict.fromkeys(said + [text for result in results for text in result.warnings]))
    if check.verdict != "match":
        worst = check.results[check.program]
        row.cause, row.detail = check.cause, worst.detail
        row.outcome = row.outcome if worst.candidate_builds else "not_compiled"
    elif check.partial:
        row.outcome = "partly_matched"
    else:
        enter_speed(row, list(results))


def enter_speed(row: Row, results: Sequence[CheckResult]) -> None:
    """Times from emulation are left out, and times from two devices make no ratio."""
    row.kernel_seconds = _kernel_seconds([result.candidate for result in results])
    if row.kernel_seconds is None:
        return
    row.device = results[0].candidate.device
    original = _kernel_seconds([result.original for result in results])
    if original and all(result.original.device == result.candidate.device for result in results):
        row.speedup = original / row.kernel_seconds


def _kernel_seconds(sides: Sequence[Side]) -> float | None:
    times = [one for side in sides for one in side.kernel_times]
    if any(side.caveat or not side.kernel_times for side in sides) or any(
        one.how != "events" for one in times
    ):
        return None
    return sum(one.median_seconds * one.launches for one in times) or None


def _compile(
    row: Row, programs: Iterable[Program], compile_program: Callable[[Program], hipcc.Compiled | None]
) -> None:
    """Apart from the check, so that a port counts as compiled even where its original can't be emulated."""
    for program in programs:
        compiled = compile_program(program)
        if compiled is None:
            return
        if compiled.missing:
            row.compiled = None
            row.notes += (f"not compiled, as {compiled.missing} is not installed",)
            return
        row.compiled = compiled.ok
        if not compiled.ok:
            row.cause, row.detail = compiled.cause, compiled.log
            return


def _compile_for_device(row: Row, ported: Build, options: Options) -> None:
    """It is not tried without a device that has the features."""
    if (cxx := compiler.find()) is None:
        return
    try:
        executor = executors.RUNTIMES[row.target](cxx, options.device, None)
        row.caveat = executors.traits_of(executor.name).caveat
        row.compiled = None if None in {executor.compile(program) for program in ported.programs} else True
    except compiler.BuildError as error:
        if not error.may_be_sound:
            row.compiled, row.cause, row.detail = False, error.cause, error.log
    except gpu.Unusable:
        return
