"""Scores answers that were made elsewhere."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from porter.api import checking, inputs, specs, targets
from porter.api.targets import Target
from porter.builds.build import Build
from porter.checker import resizing
from porter.checker.kernels import Spec
from porter.errors import PorterError
from porter.evaluation import answers, scoring, tables
from porter.evaluation.answers import Answer
from porter.evaluation.scoring import Row, Settings
from porter.evaluation.suite import Entry

_FILE_NAME = re.compile(
    r"(?:\w[\w.+-]{0,99}/)*\w[\w.+-]{0,99}\.(?:[ch](?:pp|xx)?|cc|hh|cuh?|hip|inc|cl|metal)"
)
_BEST_FIRST = ("matched", "partly_matched", "undecided", "not_checked", "mismatched", "not_compiled")


class Predictions:
    """An engine. It must run within `isolation.required()`."""

    def __init__(
        self, path: Path, columns: Mapping[str, str], entries: Sequence[Entry], chosen: Sequence[str]
    ) -> None:
        by_name = {alias: entry for entry in entries for alias in entry.aliases}
        by_name |= {entry.name: entry for entry in entries}
        self._answers: dict[tuple[str, str], list[Answer]] = {}
        for record in tables.read(path, columns):
            if record.name not in by_name:
                raise record.error(f"there is no program called {record.name!r}")
            key = by_name[record.name].name, _target_of(record, chosen)
            given = record.require("prediction")
            samples = given if isinstance(given, list) else [given]
            self._answers.setdefault(key, []).extend(_as_answer(record, one) for one in samples)
        if not any(target in chosen for _, target in self._answers):
            raise PorterError(f"{path}: has no answer for {' or '.join(chosen)}")
        self._path, self._digest = path, hashlib.sha256(path.read_bytes()).hexdigest()

    def settings(self) -> dict[str, object]:
        return {"engine": "predictions", "file": self._path.name, "sha256": self._digest}

    def advance(
        self, row: Row, entry: Entry, target: Target | None, settings: Settings, scratch: Path
    ) -> None:
        assert target
        given = self._answers.get((entry.name, target.name), [])
        if not given:
            row.cause = "no answer was given"
            return
        judged = [_judge(answer, entry, target, settings) for answer in given]
        vars(row).update(vars(min(judged, key=_rank)))
        row.compiled = any(one.compiled for one in judged) or row.compiled
        row.samples, row.samples_matched = len(judged), sum(one.outcome == "matched" for one in judged)


def _target_of(record: tables.Record, chosen: Sequence[str]) -> str:
    """Many tables call the right answer `target`, so that column counts only where it can be a name."""
    value = record.require("target") if "target" in record.columns else record.get("target")
    if isinstance(value, str) and ("target" in record.columns or value.isalnum()):
        if value.lower() not in targets.TARGETS:
            raise record.error(
                f"the target {value[:40]!r} is unknown; available: {', '.join(targets.TARGETS)}"
            )
        return value.lower()
    if len(chosen) > 1:
        raise record.error("--to names several targets, so each row needs a `target`")
    return chosen[0]


def _as_answer(record: tables.Record, value: object) -> Answer:
    """A null is a sample that failed. Parquet also fills in nulls for the files that only other rows have."""
    if not isinstance(value, dict):
        return "" if value is None else record.text("prediction", value)
    for name in value:
        if not _FILE_NAME.fullmatch(name):
            raise record.error(f"{name!r} is not the relative name of a source file")
    return {name: record.text("prediction", text) for name, text in value.items() if text is not None}


def _rank(row: Row) -> int:
    return (*_BEST_FIRST, "not_translated").index(row.outcome)


def _judge(answer: Answer, entry: Entry, target: Target, settings: Settings) -> Row:
    def advance(row: Row, entry: Entry, _: Target | None, settings: Settings, scratch: Path) -> None:
        if answers.is_empty(answer):
            row.cause = "the answer is empty"
            return
        build = scoring.find_original(entry, target, settings)
        try:
            placed = answers.place(answer, entry, build, target, settings, scratch)
        except answers.NotAllowed as objection:
            row.cause, row.detail = "the answer is not allowed", str(objection)
            return
        if settings.options and placed.has_launches:
            settings = settings._replace(options=replace(settings.options, same_launches=True))
        ported = checking.find_port(inputs.Input(placed.folder), target)
        scoring.compile_port(row, ported, target, settings)
        scoring.check_port(row, entry, build, ported, settings)
        if row.outcome == "matched" and entry.size:
            _try_unseen_input(row, entry, entry.size, build, ported, settings)
        elif row.outcome == "matched":
            _try_kernels_alone(row, build, ported, settings)
        scoring.count_checkers_build(row)

    return scoring.score(entry, target, settings, advance)


def _try_kernels_alone(row: Row, build: Build, ported: Build, settings: Settings) -> None:
    """Where a program's size can't be set from outside, that of its kernels still can."""
    assert settings.options
    options = settings.options.for_kernels_alone(resizing.fresh_seed())
    is_bare = all(
        specs.choose(one, None, has_reference=bool(settings.reference))[0] for one in build.programs
    )
    spec = scoring.spec_for(build, settings) if is_bare else Spec("the unseen input", {})
    try:
        results = checking.check_builds(build, ported, row.target, options, spec, None, settings.reference)
        check = checking.Check(row.target, results, None, ())
        verdict, cause = check.verdict, check.cause
    except PorterError as error:
        verdict, cause = "not_run", str(error)
    if verdict == "mismatch":
        row.outcome, row.verdict, row.cause = "mismatched", verdict, f"on unseen sizes and seeds, {cause}"
        row.device = row.kernel_seconds = row.speedup = None
    elif verdict != "match":
        row.check_warnings += (f"the answer is judged on the given input only; with kernels alone, {cause}",)


def _try_unseen_input(
    row: Row, entry: Entry, size: int, build: Build, ported: Build, settings: Settings
) -> None:
    """An answer can't have been fitted to a size and a seed that are drawn after it was given."""
    seed = resizing.fresh_seed()
    larger, _ = resizing.draw_factors(seed)
    arguments = str(resizing.near(size, larger)[0]), str(seed)
    again = Row(row.name, row.target, arguments)
    scoring.check_port(again, entry._replace(arguments=arguments), build, ported, settings)
    if again.outcome != "matched":
        row.outcome, row.verdict, row.partial = again.outcome, again.verdict, again.partial
        row.cause = f"on an unseen size and seed, {again.cause or again.partial}"
        row.detail = f"the arguments were {' '.join(arguments)}\n{again.detail or ''}".strip()
        row.device = row.kernel_seconds = row.speedup = None
