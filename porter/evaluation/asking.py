"""Scores the engines that ask a model. Prompts show only the examples that porter ships."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from porter import builds, engines
from porter.api.settings import CheckOptions
from porter.api.targets import Target
from porter.api.translation import Attempt, Translation
from porter.evaluation import scoring
from porter.evaluation.scoring import Row, Settings
from porter.evaluation.suite import Entry
from porter.llm.models import Model, ModelError, Unavailable
from porter.llm.prompts import Template

_NO_ANSWER = ("P0901", "P0902", "P0903")


class Asking:
    """An engine, for one program at a time. It must run within `isolation.required()`."""

    def __init__(
        self,
        name: str,
        model: Model,
        checking: CheckOptions,
        rounds: int = 3,
        samples: int = 1,
        prompt: str | None = None,
    ) -> None:
        self._name, self._model, self._checking = name, model, checking
        self._rounds, self._samples, self._prompt = rounds, samples, prompt
        self._template = Template(prompt)
        self._was_answered = False  # for the last program that the model was asked about

    def settings(self) -> dict[str, object]:
        return {
            "engine": self._name,
            **self._model.settings(),
            "rounds": self._rounds,
            "samples": self._samples,
            "prompt": self._template.name,
            "max_tokens": self._model.budget.tokens,
            "max_time": self._model.budget.seconds,
        }

    def advance(
        self, row: Row, entry: Entry, target: Target | None, settings: Settings, scratch: Path
    ) -> None:
        assert target
        if self._template.only_target not in (None, target.name):
            raise scoring.EngineFailed(f"--prompt {self._template.name} is for {self._template.only_target}")
        if self._name == "auto":
            scoring.by_rules(row, entry, target, settings, scratch)
            scoring.count_checkers_build(row)
            if row.verdict == "match":
                return
        output = scratch / "answer"
        translation = self._translate(entry, target, settings, output)
        work = translation.llm
        assert work
        self._require_server(has_answered=work.calls > 0)
        if self._name == "auto" and not work.calls and work.verdict != "mismatch":
            return  # nothing was asked, so the rules' row stands
        vars(row).update(vars(Row(row.name, row.target, row.arguments, domain=row.domain, level=row.level)))
        row.model_calls, row.prompt_tokens, row.reply_tokens = (
            work.calls,
            work.prompt_tokens,
            work.reply_tokens,
        )
        row.samples, row.notes = self._samples, translation.notes
        shortfall = self._model.shortfall
        lost = (f"a sample was not made, and counts as failed: {shortfall}",) * bool(shortfall)
        if work.verdict != "match":
            row.check_warnings = lost
            _enter_failure(row, translation, work.attempts)
            return
        # The same check as for the rules' ports, so that `matched` means the same for every engine.
        ported = builds.find_programs(output, dialect=target.dialect)
        scoring.compile_port(row, ported, target, settings)
        scoring.check_port(row, entry, scoring.find_original(entry, target, settings), ported, settings)
        scoring.count_checkers_build(row)
        row.round = max((attempt.round for attempt in work.attempts), default=1)
        row.check_warnings = (*lost, *row.check_warnings)
        if work.partial:
            row.check_warnings += (f"the last gate was partial: {work.partial}",)
        if row.outcome == "matched":
            failed = {one.sample for one in work.attempts if one.round == 1 and not one.passed}
            row.samples_matched = len({one.sample for one in work.attempts if one.round == 1} - failed)

    def _require_server(self, *, has_answered: bool) -> None:
        """One silence may be the program's doing. A wrong port or a dead server must not score zeros."""
        is_silent = not has_answered and isinstance(self._model.shortfall, Unavailable)
        if is_silent and not self._was_answered:
            raise scoring.EngineFailed(str(self._model.shortfall))
        self._was_answered = has_answered or (self._was_answered and not is_silent)

    def _translate(self, entry: Entry, target: Target, settings: Settings, output: Path) -> Translation:
        self._model.budget.restart()
        self._model.shortfall = None
        try:
            return engines.translate(
                entry.path,
                to=target.name,
                output=output,
                double_as_float=settings.scope(target.name).double_as_float,
                jobs=1,
                engine=self._name,
                model=self._model,
                rounds=self._rounds,
                samples=self._samples,
                every_sample=True,
                prompt=self._prompt,
                spec=scoring.spec_for(scoring.find_original(entry, target, settings), settings),
                checking={**self._checking, "arguments": entry.arguments},
            )
        except ModelError as error:
            raise scoring.EngineFailed(str(error)) from error


def _enter_failure(row: Row, translation: Translation, attempts: Sequence[Attempt]) -> None:
    """By the answer that got furthest."""
    said = next((one for one in translation.diagnostics if one.code in _NO_ANSWER), None)
    best = max(reversed(attempts), key=lambda attempt: attempt.compiled, default=None)
    row.detail = said.message if said else None
    row.cause = (best and best.cause) or (row.detail or "").partition(": ")[2] or "no answer passed"
    is_unchecked = translation.llm is not None and translation.llm.verdict == "not_run"
    if best:
        row.translated, row.round = True, best.round
        row.compiled = best.compiled or (None if is_unchecked else False)
        row.outcome = "mismatched" if best.compiled else "not_compiled"
    if is_unchecked:
        row.outcome = "undecided"
