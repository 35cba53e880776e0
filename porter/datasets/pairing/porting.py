"""Makes a unit's port, by the rules or with a model, as the texts that its row will hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from porter.api import bare_ports, targets
from porter.api.settings import CheckOptions
from porter.api.translation import Translation, translate_programs
from porter.datasets.pairing.bench import Bench
from porter.datasets.pairing.settings import MachineFailure, Settings, require_room
from porter.datasets.texts import PortTexts
from porter.diagnostics import Diagnostic
from porter.errors import PorterError
from porter.llm import loop, replies, revising
from porter.llm.job import KERNEL_SUFFIXES
from porter.llm.models import (
    BudgetSpent,
    Message,
    Model,
    ModelError,
    ModelOptions,
    Reply,
    Unavailable,
    open_model,
)
from porter.output import cmake, manifest
from porter.port import WHOLE_PROGRAM, Scope
from porter.program import Program


class Objection(NamedTuple):
    cause: str
    detail: str
    verdict: str = "not_run"


class Ported(NamedTuple):
    texts: PortTexts | None
    refusal: Objection | None = None
    warning: Objection | None = None  # that its meaning may differ


def by_rules(bench: Bench, number: int, target: str) -> Ported:
    original, chosen = bench.originals[number], targets.find(target)
    scope = WHOLE_PROGRAM
    if bench.units[number].kind == "kernel" and bare_ports.is_needed(chosen):
        scope = Scope(kernels=(bench.expression(number),), kernels_only=True)
    folder = bench.new_folder()
    try:
        translation = translate_programs(_input(original), [original], chosen, folder, scope=scope)
    except PorterError as error:
        require_room(str(error))
        return Ported(None, Objection("it can't be translated", str(error)))
    return _as_ported(translation, folder, bench, number)


def by_model(bench: Bench, number: int, target: str, settings: Settings) -> Ported | None:
    """Through the loop of `porter translate`, last gate included. None if the model was not asked."""
    unit, original, folder = bench.units[number], bench.originals[number], bench.new_folder()
    spec = None
    if unit.kind == "kernel" and unit.spec is not None:  # not the settled one, whose sizes may be fixed
        (spec := bench.new_folder() / "spec.toml").write_text(unit.spec, encoding="utf-8")
    checking = CheckOptions(arguments=unit.arguments, timeout=settings.timeout, device=settings.device)
    if unit.kind == "program":
        checking["max_launches"] = settings.max_launches
    model = _opened(settings.model_options)
    revision = revising.Revision(
        model, loop.Settings(settings.engine, settings.rounds, 1, False), None, None, spec, checking
    )
    try:
        made = translate_programs(_input(original), [original], targets.find(target), folder, revise=revision)
    except MachineFailure:
        raise
    except ModelError as error:
        raise MachineFailure(str(error)) from error
    except PorterError as error:
        require_room(str(error))
        return Ported(None, Objection("it can't be translated", str(error)))
    translation = revision.finish(made)
    work = translation.llm
    assert work
    ported = _as_ported(translation, folder, bench, number, model.name)
    if any(attempt.passed for attempt in work.attempts):
        return ported
    if not work.attempts and settings.engine == "auto":
        return None
    records: Any = work.transcript["programs"]
    detail = records[0]["cause"] or ""
    require_room(detail)
    cause = "no answer of the model passes" if work.attempts else "the model can't be asked"
    has_run = any(attempt.compiled for attempt in work.attempts[-1:])
    answer = ported.texts and _last_answer(ported.texts, records[0]["rounds"])
    return Ported(answer, Objection(cause, detail, work.verdict if has_run else "not_run"))


def _input(original: Program) -> Path:
    is_one_file = [*original.root.iterdir()] == [original.units[0].path]
    return original.units[0].path if is_one_file else original.root


def _as_ported(
    translation: Translation, folder: Path, bench: Bench, number: int, model: str | None = None
) -> Ported:
    said = {
        severity: [one for one in translation.diagnostics if one.severity == severity]
        for severity in ("error", "warning")
    }
    refusal = _objection("the translation is refused", said["error"])
    warning = _objection("the translation warns", said["warning"])
    try:
        files = {name: content.decode() for name, content in translation.files.items()}
    except UnicodeDecodeError as error:
        return Ported(None, refusal or Objection("the port is not UTF-8", str(error)))
    programs = manifest.read(folder).programs
    suffix = KERNEL_SUFFIXES.get(translation.target)
    mains = [name for name in files if suffix and name.endswith(suffix)]
    mains += [unit.path.as_posix() for program in programs for unit in program.units]
    if not mains:
        return Ported(None, refusal or Objection("it can't be translated", "the port has no source file"))
    if bench.units[number].kind == "kernel":
        files.pop(cmake.NAME, None)
    if bench.units[number].kind == "program" or (not suffix and any(map(_has_flags, programs))):
        files[manifest.NAME] = (folder / manifest.NAME).read_text(encoding="utf-8")
    return Ported(PortTexts(files, mains[0], model), refusal, warning)


def _has_flags(program: Program) -> bool:
    unit = program.units[0]
    return program != Program(program.name, program.root, (type(unit)(unit.path, unit.language),))


def _objection(what: str, diagnostics: Sequence[Diagnostic]) -> Objection | None:
    lines = (f"{one.path.name}:{one.line}: {one.code}: {one.message}" for one in diagnostics[:10])
    return Objection(f"{what}: {diagnostics[0].code}", "\n".join(lines)) if diagnostics else None


def _last_answer(port: PortTexts, rounds: Sequence[Mapping[str, Any]]) -> PortTexts | None:
    """None unless the model wrote whole files."""
    written = {
        request["piece"]: replies.code_in(request["replies"][-1]["text"])
        for played in rounds
        for request in played["requests"]
    }
    whole = {name: code for name, code in written.items() if code is not None and name in port.files}
    return port._replace(files={**port.files, **whole}) if whole and whole == written else None


@cache
def _opened(options: ModelOptions) -> Model:
    return _Dependable(open_model(options))


class _Dependable(Model):
    """The loop takes a server that is down for a model that has failed, which would make a reject."""

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))

    @property
    def context_length(self) -> int | None:
        with _reachable():
            return super().context_length

    def count_tokens(self, messages: Sequence[Message]) -> int:
        with _reachable():
            return super().count_tokens(messages)

    def ask(self, messages: Sequence[Message], samples: int = 1, first_sample: int = 0) -> list[Reply]:
        with _reachable():
            return super().ask(messages, samples, first_sample)


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (BudgetSpent, Unavailable) as error:
        raise MachineFailure(str(error)) from error
