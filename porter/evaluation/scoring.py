"""Take each program as far as it goes: translate it, compile it, check it."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from porter import builds, process
from porter.api.checking import Check, check_builds
from porter.api.targets import Target
from porter.api.translation import translate_programs
from porter.builds.build import Build
from porter.errors import PorterError
from porter.evaluation.suite import Entry
from porter.runners import hipcc

Outcome = Literal["matched", "mismatched", "undecided", "not_compiled", "not_translated", "not_checked"]

_OUTCOMES: dict[str, Outcome] = {"match": "matched", "mismatch": "mismatched"}


class Settings(NamedTuple):
    limits: process.Limits
    run: bool = True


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
    warnings: int = 0
    notes: tuple[str, ...] = ()
    seconds: float = 0.0


def score_all(
    work: Sequence[tuple[Entry, Target]], settings: Settings, jobs: int, report: Callable[[Row], None]
) -> None:
    """Rows are reported as they finish, so the caller keeps them if KeyboardInterrupt ends this early."""
    with process.interruptible():
        pool = ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(score, *item, settings) for item in work]):
                report(future.result())
        finally:
            pool.shutdown(cancel_futures=True)


def score(entry: Entry, target: Target, settings: Settings) -> Row:
    row = Row(entry.name, target.name, entry.arguments)
    started = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="porter-eval-") as scratch:
            _advance(row, entry, target, settings, Path(scratch))
    except PorterError as error:
        row.cause, row.detail = "unreadable input", str(error)
    except Exception as error:  # one program must not cost the results of the rest
        row.cause, row.detail = f"porter failed with {type(error).__name__}", str(error)
    row.seconds = round(time.monotonic() - started, 2)
    return row


def _advance(row: Row, entry: Entry, target: Target, settings: Settings, output: Path) -> None:
    build = builds.find_programs(entry.path)
    translation = translate_programs(entry.path, build.programs, target, output)
    row.notes = build.notes + translation.notes
    row.warnings = sum(diagnostic.severity == "warning" for diagnostic in translation.diagnostics)
    if translation.refused:
        first = next(diagnostic for diagnostic in translation.diagnostics if diagnostic.severity == "error")
        row.cause, row.detail = f"{first.code}: {first.message}", first.render()
        return
    row.translated, row.outcome = True, "undecided"
    ported = builds.find_programs(output, dialect=target.dialect)
    _compile(row, ported)
    if row.compiled is False:
        row.outcome = "not_compiled"
    elif not settings.run:
        row.outcome = "not_checked"
    else:
        check = Check(
            target.name, check_builds(build, ported, target, entry.arguments, settings.limits), None, ()
        )
        row.verdict, row.outcome = check.verdict, _OUTCOMES.get(check.verdict, "undecided")
        if check.verdict != "match":
            row.cause, row.detail = check.cause, check.results[check.program].detail


def _compile(row: Row, ported: Build) -> None:
    """Apart from the check, so that a port counts as compiled even where its original can't be emulated."""
    for program in ported.programs:
        compiled = hipcc.compile_program(program)
        if compiled is None:
            return
        row.compiled = compiled.ok
        if not compiled.ok:
            row.cause, row.detail = compiled.cause, compiled.log
            return
