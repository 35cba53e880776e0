"""Runs the loop for each program of a translation, and puts what passed into the port."""

from __future__ import annotations

import json
import os
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from porter import cache, process
from porter.api import inputs, settings
from porter.api.codebase import Codebase, Ported
from porter.api.inputs import StrPath
from porter.api.targets import Target
from porter.api.translation import ModelWork, Translation
from porter.checker import isolation
from porter.diagnostics import Diagnostic, Kind, printable
from porter.errors import PorterError
from porter.files import write_atomically
from porter.llm import pieces
from porter.llm.functions import as_bytes
from porter.llm.job import REFUSAL, Job, with_texts
from porter.llm.loop import Loop, Outcome, Settings
from porter.llm.models import Model, ModelOptions, open_model
from porter.llm.pairs import Pair, Pairs
from porter.llm.prompts import Template
from porter.port import Port, PortedFile, Scope

TRANSCRIPT = "porter-transcript.json"
TRANSCRIPT_VERSION = 1

NONE_PASSED = Kind("P0901", "error", "see the transcript; try more --rounds or --samples, or another model")
UNCHECKED = Kind("P0902", "warning", "`porter check` on the original says what a check needs")
TOO_LONG = Kind("P0903", "error", "use a model with a longer context, or split the function")
WRITTEN = Kind("P0904", "note", "read it before you rely on it")
WRITTEN_PARTLY_CHECKED = Kind("P0905", "warning", "read it, and check it on inputs of your own")

_WORST_FIRST = ("mismatch", "not_run", "match")


def choose_model(model: str | Model | None, base_url: str | None) -> Model:
    if not isinstance(model, Model):
        return open_model(ModelOptions(model=model, base_url=base_url))
    if base_url is not None:
        raise PorterError("base_url goes with a model's name, not with a model that is open")
    return model


def transcript_in_cache() -> Path:
    return cache.directory("transcripts") / f"{time.time_ns()}.json"


class Revision:
    """A `Reviser` for one translation."""

    def __init__(
        self,
        model: Model,
        loop: Settings,
        prompt: StrPath | None,
        examples: StrPath | Sequence[tuple[str, str]] | None,
        spec: StrPath | None,
        checking: settings.CheckOptions,
    ) -> None:
        self._model = model
        self._settings = loop
        self._template = Template(prompt)
        self._examples: Path | list[Pair] | None = None
        if isinstance(examples, str | os.PathLike):
            self._examples = inputs.as_path(examples)
        elif examples is not None:
            if not all(isinstance(texts, tuple) and len(texts) == 2 for texts in examples):
                raise PorterError("examples must be a folder, or tuples of an original's text and its port's")
            self._examples = [Pair(*texts) for texts in examples]
        self._spec = None if spec is None else inputs.as_path(spec)
        self._options = settings.make_options(**checking)
        self._outcomes: dict[str, Outcome] = {}
        self._records: list[dict[str, object]] = []
        self._notes: list[str] = []
        self._target = ""
        self._transcript_path: Path | None = None
        self._keeps_in_port = False

    def keep_transcript(self, path: StrPath | None, *, has_folder: bool) -> None:
        self._keeps_in_port = has_folder and path is None
        if path is not None:
            place = self._transcript_path = inputs.as_path(path)
            if not place.parent.is_dir() or place.is_dir():
                raise PorterError(f"{place}: the transcript can't be written there")
            if (
                place.is_file()
                and place.stat().st_size
                and b'"porter_transcript"' not in place.read_bytes()[:80]
            ):
                raise PorterError(f"{place}: exists, and is no transcript; name another file")

    def __call__(self, codebase: Codebase, ported: Ported, target: Target, scope: Scope) -> Ported:
        self._target = target.name
        if self._template.only_target not in (None, target.name):
            raise PorterError(f"--prompt {self._template.name} is for {self._template.only_target}")
        if self._spec and len(codebase.programs) > 1:
            raise PorterError("--spec is for one file of kernels; with several, put NAME.toml beside each")
        pairs = Pairs(self._examples, target.name)
        with process.interruptible(), ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="porter-llm-")))
            jobs = [
                Job(codebase, program, target, scope, ported.port, self._options, self._spec, scratch)
                for program in codebase.programs
            ]
            users = Counter(name for job in jobs for name in job.files)
            try:
                stack.enter_context(isolation.required())
                obstacle = None
            except PorterError as error:
                obstacle = str(error)
            for job in jobs:
                job.shared = frozenset(name for name, count in users.items() if count > 1)
                loop = Loop(job, self._model, self._settings, self._template, pairs)
                outcome = Outcome("not_run", obstacle) if obstacle else self._run(loop, job)
                self._remember(job, outcome, loop.gate.seed)
                ported = self._with_outcome(ported, job, outcome)
        self._notes += pairs.notes
        if self._keeps_in_port and self._has_asked:
            file = PortedFile(PurePosixPath(TRANSCRIPT), self._encoded_transcript(), None)
            ported = ported._replace(port=ported.port._replace(files=(*ported.port.files, file)))
        elif self._transcript_path and self._has_asked:
            self._notes.append(self._save_transcript(self._transcript_path))
        return ported

    def _run(self, loop: Loop, job: Job) -> Outcome:
        """If it ends the translation, the transcript is all that is left of the replies so far."""
        try:
            return loop.run()
        except (PorterError, KeyboardInterrupt) as error:
            loop.outcome.verdict, loop.outcome.cause = "not_run", str(error) or "interrupted"
            self._remember(job, loop.outcome, loop.gate.seed)
            has_replies = any(outcome.replies for outcome in self._outcomes.values())
            if has_replies and (self._transcript_path or self._keeps_in_port):
                note = self._save_transcript(self._transcript_path or transcript_in_cache())
                if isinstance(error, PorterError):
                    error.args = (f"{error}; {note}",)
            raise

    def _save_transcript(self, path: Path) -> str:
        """Returns a note on how that went."""
        try:
            write_atomically(path, self._encoded_transcript())
        except OSError as error:  # no reason to lose the port
            return f"{path}: can't be written ({error.strerror})"
        return f"the transcript is in {path}"

    def finish(self, translation: Translation) -> Translation:
        outcomes = list(self._outcomes.values())
        replies = [reply for outcome in outcomes for reply in outcome.replies]
        work = ModelWork(
            model=self._model.name,
            verdict=min((one.verdict for one in outcomes), key=_WORST_FIRST.index, default="not_run"),
            partial="; ".join(dict.fromkeys(one.partial for one in outcomes if one.partial)) or None,
            calls=len(replies),
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            reply_tokens=sum(reply.reply_tokens for reply in replies),
            attempts=tuple(attempt for outcome in outcomes for attempt in outcome.attempts),
            transcript=self._transcript(),
        )
        return translation._replace(llm=work, notes=(*translation.notes, *dict.fromkeys(self._notes)))

    @property
    def _has_asked(self) -> bool:
        return any(outcome.rounds for outcome in self._outcomes.values())

    def _remember(self, job: Job, outcome: Outcome, seed: int) -> None:
        self._outcomes[job.program.name] = outcome
        self._notes += outcome.notes
        verdict = {"verdict": outcome.verdict, "cause": outcome.cause, "partial": outcome.partial}
        self._records.append(
            {"name": job.program.name, **verdict, "gate_seed": seed, "rounds": outcome.rounds}
        )

    def _transcript(self) -> dict[str, object]:
        return {
            "format": "porter_transcript",
            "version": TRANSCRIPT_VERSION,
            "target": self._target,
            "settings": {**self._settings._asdict(), **self._model.settings(), "prompt": self._template.name},
            "programs": self._records,
        }

    def _encoded_transcript(self) -> bytes:
        return (json.dumps(self._transcript(), indent=1) + "\n").encode()

    def _with_outcome(self, ported: Ported, job: Job, outcome: Outcome) -> Ported:
        port, name = ported.port, self._model.name
        place = job.program.units[0].path if job.program.units else job.codebase.path
        said: list[Diagnostic] = []
        settled: set[Path | None] = set()
        if winner := outcome.winner:
            caveat = winner.passage and winner.passage.caveat
            verdict = "match" + f" (partial: {outcome.partial})" * bool(outcome.partial)
            verdict += f" ({caveat})" * bool(caveat)
            mark = printable(f"Written by the model {name}. porter's verdict: {verdict}.")
            texts = pieces.spliced(job, winner.code, as_bytes(f"// {mark}\n"))
            port = with_texts(port, texts)
            kind = WRITTEN_PARTLY_CHECKED if outcome.partial else WRITTEN
            said.append(kind.about_file(place, f"{name} wrote {', '.join(map(str, winner.code))}: {verdict}"))
            if not any(REFUSAL.search(texts.get(file, job.texts[file])) for file in job.files):
                settled = {job.files[file] for file in job.editable}
        elif outcome.verdict == "not_run":
            what = "no answer can be checked, so the rules' port is kept"
            what = what if outcome.rounds else "the port can't be checked, so no model was asked"
            said.append(UNCHECKED.about_file(place, f"{what}: {outcome.cause}"))
        elif outcome.verdict == "mismatch":
            kind = TOO_LONG if outcome.is_too_long else NONE_PASSED
            message = f"no answer of {name} passed, so the rules' port is kept: {outcome.cause}"
            said.append(kind.about_file(place, message))

        def updated(one: Port, is_concerned: bool) -> Port:
            kept = (old for old in one.diagnostics if old.severity != "error" or old.path not in settled)
            return one._replace(diagnostics=(*kept, *said)) if is_concerned else one

        parts = tuple(
            (own, updated(part, job.program.name in {one.name for one in own})) for own, part in ported.parts
        )
        return ported._replace(port=updated(port, True), parts=parts)
