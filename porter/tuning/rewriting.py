"""Asks a model for faster kernels. It rewrites the source, which the rules then port as they do any other."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import Template

from porter.checker.kernels.cases import Case
from porter.checker.kernels.fitting import describe_launch
from porter.errors import PorterError
from porter.frontends.code import Code
from porter.llm import replies, screening
from porter.llm.models import BudgetSpent, Message, Model, ModelError, Reply, TooLong, Unavailable
from porter.source import Source
from porter.timings import duration
from porter.tuning import peak
from porter.tuning.flow import Function, find_functions
from porter.tuning.search import Search, Tried
from porter.tuning.variants import Edit, Rejected, Rewrite, Sources, Variant

_PROMPT = Path(__file__).with_name("prompt.md")
_DIRECTIVE = re.compile(r"#(?!\s*pragma\s+unroll\b)")  # a macro would reach the host code below it
# Launches are timed one after another, so with such a variable all but the first could skip their work.
_LASTING = re.compile(r"\b(?:static|thread_local|extern)\b(?![^;=]*\b(?:__shared__|constexpr)\b)")


def ask_for_kernels(
    search: Search, model: Model, cases: Mapping[str, Case], rounds: int
) -> tuple[list[dict[str, str]], str | None]:
    """Screens each answer. Returns the transcript, and any fault that the user must mend, such as a bad key.

    Nothing that is held out reaches a prompt.
    """
    start, history = search.best, ""
    transcript: list[dict[str, str]] = []
    facts = _facts(search, cases)
    for number in range(1, rounds + 1):
        search.bench.say(f"asking {model.name}, round {number} of {rounds}")
        try:
            prompt, reply = _ask(model, search.bench.sources, start, {**facts, "history": history}, number)
        except ModelError as error:  # what was found so far is still worth having
            search.warnings.append(f"{model.name} gave no answer in round {number}: {error}")
            is_passing = isinstance(error, Unavailable) and number > 1
            return transcript, None if is_passing or isinstance(error, BudgetSpent | TooLong) else str(error)
        try:
            answer = _code_of(reply)
            variant = replace(start, rewrite=_rewrite(answer, search.bench.sources, model.name, number))
            (entry,) = search.screen([[variant]], search.workload.trials)
        except Rejected as rejection:
            answer, entry = "", Tried(replace(start, rewrite=Rewrite(model.name, number, (), ())))
            entry.reject(rejection)
            search.tried.append(entry)
        outcome = _outcome(entry)
        transcript.append({"prompt": prompt, "reply": reply.text, "outcome": outcome})
        shown = f"\n```\n{answer}\n```" * bool(answer)
        history = (
            f"\nYour last answer {outcome}.{shown}\nGive a better one. It replaces that answer entirely."
        )
    return transcript, None


def _facts(search: Search, cases: Mapping[str, Case]) -> dict[str, str]:
    bench, lines, device = search.bench, [], ""
    for kernel in search.workload.trials:
        side = bench.run(search.best, search.workload, kernel).side
        lines += peak.describe(side)
        device = side.device
        if case := cases.get(kernel):
            launch = dict(search.best.launches).get(kernel)
            case = launch.applied_to(case) if launch else case
            lines.append(f"{case.expression} is launched with {describe_launch(case.grid, case.block)}")
    return {
        "language": bench.target.source.upper(),
        "target": bench.target.name,
        "device": device,
        "size": search.workload.label,
        "timings": "\n".join(f"- {line}" for line in lines),
    }


def _ask(
    model: Model, sources: Sources, start: Variant, facts: Mapping[str, str], number: int
) -> tuple[str, Reply]:
    def ask(*, with_host: bool) -> tuple[str, Reply]:
        source = "\n".join(_listings(sources, start, with_host=with_host))
        prompt = Template(_PROMPT.read_text()).substitute(facts, source=source)
        return prompt, model.ask([Message("user", prompt)], first_sample=number - 1)[0]

    try:
        return ask(with_host=True)
    except TooLong:
        return ask(with_host=False)


def _listings(sources: Sources, variant: Variant, *, with_host: bool) -> Iterator[str]:
    texts = sources.texts(variant)
    for code in sources.codes:
        path, encoding = code.source.path, code.source.encoding
        if changed := texts.get(os.path.realpath(path)):
            code = Code(Source(path, changed))
        text = code.source.text
        bodies = [one.body for one in find_functions(code) if not (with_host or one.is_for_device)]
        for body in reversed([one for one in bodies if not any(o.start < one.start < o.end for o in bodies)]):
            text = f"{text[: body.start]}{{ /* host code, left out */ }}{text[body.end :]}"
        yield f"{path.name}:\n```\n{text.encode('latin-1').decode(encoding, 'replace').rstrip()}\n```"


def _code_of(reply: Reply) -> str:
    if reply.is_cut_off:
        raise Rejected("refused", "the reply was cut off")
    if not (answer := replies.code_in(reply.text)):
        raise Rejected("refused", "the reply has no fenced code block")
    return answer.strip()


def _rewrite(answer: str, sources: Sources, model: str, number: int) -> Rewrite:
    """Only device functions are taken, so the host and its launches stay the user's. Raises Rejected."""
    try:
        code = Code(Source(Path("answer"), answer.encode(errors="replace")))
    except PorterError as error:
        raise Rejected("refused", f"the answer can't be read: {error}") from error
    given = [one for one in find_functions(code) if one.is_for_device]
    given = [
        one
        for one in given
        if not any(other.whole.start < one.whole.start < other.whole.end for other in given)
    ]
    own = [one for known in sources.codes for one in find_functions(known) if one.is_for_device]
    trusted = "\n".join(known.source.text for known in sources.codes)
    edits, helpers = [], ""
    for function in given:
        text = code.source.text[slice(*function.whole)]
        if objection := _objection(function) or screening.objection(text, trusted):
            raise Rejected("refused", f"in {function.name}: {objection}")
        if original := _counterpart(function, own):
            edits.append(Edit(original.code.source.path, *original.whole, text))
        elif function.is_kernel:
            raise Rejected("refused", f"the source has no kernel {function.name} with those parameters")
        else:
            helpers += f"{text}\n\n"
    if not edits:
        raise Rejected("refused", "the answer defines none of the source's device functions")
    edits.sort()
    edits[0] = edits[0]._replace(text=helpers + edits[0].text)
    return Rewrite(model, number, tuple(one.name for one in given), tuple(edits))


def _objection(function: Function) -> str | None:
    if _DIRECTIVE.search(function.code[function.whole]):
        return "it has a preprocessor directive"
    if _LASTING.search(function.code[function.body]):
        return "it has a variable that outlives a launch"
    return None


def _counterpart(function: Function, own: Sequence[Function]) -> Function | None:
    named = [one for one in own if one.name == function.name]
    if len(named) > 1:
        parameters = "".join(function.code[function.parameters].split())
        named = [one for one in named if "".join(one.code[one.parameters].split()) == parameters]
    return named[0] if len(named) == 1 else None


def _outcome(entry: Tried) -> str:
    if entry.reason or not (entry.seconds and entry.rival_seconds):
        return f"was rejected: {entry.reason}"
    seconds, rival = duration(entry.seconds), duration(entry.rival_seconds)
    return f"was right, and took {seconds} against the best so far, {rival}"
