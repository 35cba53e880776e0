"""What a program's launch tells about a kernel, as a partial launch spec. The check infers the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from porter.checker.kernels import expressions
from porter.checker.kernels.expressions import Expression
from porter.checker.kernels.spec import is_template_argument
from porter.datasets.sources.kernels.expansion import words_of
from porter.datasets.sources.kernels.outline import Declaration, Outline
from porter.datasets.sources.kernels.slicing import spelled
from porter.datasets.sources.kernels.values import INTEGER_WORD, Call, Symbols, Values

_MOST_THREADS = 1024
_MOST_SHARED_BYTES = 48 << 10
_MOST_WORK = 1 << 16  # the program's sizes are kept up to this product, so that checks stay short
_MOST_THREADS_GUESSED = 1 << 18  # in a grid that depends on the check's sizes
_MOST_LAUNCHES = 16
_Answer = TypeVar("_Answer")


class _Parameter(NamedTuple):
    name: str
    words: list[str]  # without the default
    default: list[str]


def launch_spec(outline: Outline, kernel: Declaration, hosts: Sequence[Values]) -> dict[str, Any]:
    """A kernel's table, from the launch that tells most. `hosts` may launch it, its own unit first."""
    best: dict[str, Any] = {}
    parameters = _parameters(outline, kernel.parameters)
    required = sum(not one.default for one in parameters)
    for values in hosts:
        declared = [
            one for one in values.outline.declaring.get(kernel.names[0], ()) if "__global__" in one.head
        ]
        if values.outline is not outline and (not declared or any(one.body for one in declared)):
            continue
        calls = values.calls(kernel if values.outline is outline else declared[0], kernel.names[0])
        for call in [*calls][:_MOST_LAUNCHES]:
            if not call.configuration or required <= len(call.arguments) <= len(parameters):
                best = max(best, _table(values, call, parameters), key=_worth)
    if "template" not in best and (template := _template(hosts[0], Call(kernel, [], [], []))):
        best = {"template": template, **best}
    return best


def instantiation(outline: Outline, kernel: Declaration, template: Sequence[str]) -> list[str]:
    """The words of an explicit instantiation, or none if it can't be spelled."""
    parameters = _parameters(outline, kernel.template)
    if not parameters or any("..." in one.words for one in parameters):
        return []
    bound: dict[str, list[str]] = {}
    for at, one in enumerate(parameters):
        bound[one.name] = words_of(template[at]) if at < len(template) else _substituted(one.default, bound)
    has_indirection = any(
        {"*", "&"} & set(words) for words in bound.values()
    )  # `const T` would change meaning
    if not all(bound.values()) or has_indirection:
        return []
    types = [_substituted(one.words, bound) for one in _parameters(outline, kernel.parameters)]
    head = ["template", "__global__", "void", kernel.names[0]]
    return [*head, "<", *_listed([*bound.values()]), ">", "(", *_listed(types), ")", ";"]


def _parameters(outline: Outline, tokens: range | None) -> list[_Parameter]:
    parts = map(outline.parameter, outline.split(tokens or range(0)))
    found = [_Parameter(name, outline.texts(words), outline.texts(default)) for name, words, default in parts]
    return [one for one in found if one.words != ["void"]]


def _substituted(words: Sequence[str], bound: Mapping[str, list[str]]) -> list[str]:
    return [new for word in words for new in bound.get(word, [word])]


def _listed(parts: Sequence[list[str]]) -> list[str]:
    return [word for part in parts for word in (",", *part)][1:]


def _worth(table: Mapping[str, Any]) -> tuple[bool, bool, int]:
    return "template" in table, "block" in table, len(table)


def _ask(values: Values, question: Callable[[], _Answer], symbols: Symbols | None = None) -> _Answer | None:
    values.start_question(symbols or {})
    try:
        return question()
    except ValueError:
        return None


def _table(values: Values, call: Call, parameters: Sequence[_Parameter]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    if template := _template(values, call):
        table["template"] = template
    if len(call.configuration) < 2:
        return table
    outline = values.outline
    passed = {
        one.name: argument
        for one, argument in zip(parameters, call.arguments, strict=False)
        if one.name and _is_integer(outline, [word for word in one.words if word != one.name])
    }
    integers = {name: _ask(values, partial(values.integer, argument)) for name, argument in passed.items()}
    arguments = _small_enough(integers)
    block = _ask(values, partial(values.extents, call.configuration[1]))
    if threads := _product(block, _MOST_THREADS):
        table["block"] = block
        # The check chooses the other arguments, so the grid and the shared memory must follow those.
        chosen = {name: argument for name, argument in passed.items() if name not in arguments}
        symbols = {
            (outline.around(argument.start), outline.words[argument.start]): name
            for name, argument in chosen.items()
            if len(argument) == 1 and outline.words[argument.start].isidentifier()
        }
        grid = _ask(values, partial(values.extents, call.configuration[0]), symbols) or []
        shared = _ask(values, lambda: [*map(values.formula, call.configuration[2:3])], symbols) or []
        if _follows(grid, chosen) and _product(
            grid, (_MOST_THREADS_GUESSED if chosen else _MOST_WORK) // threads
        ):
            table["grid"] = [one if isinstance(one, int) else f"max(1, {one})" for one in grid]
        if _follows(shared, chosen) and _product(shared, _MOST_SHARED_BYTES):
            table["shared_bytes"] = shared[0]
    return table | ({"arguments": arguments} if arguments else {})


def _follows(formulas: Sequence[Expression], chosen: Collection[str]) -> bool:
    """A constant may have been worked out from an argument that now has another value."""
    return not chosen or any(isinstance(formula, str) for formula in formulas)


def _product(formulas: Sequence[Expression] | None, most: int) -> int | None:
    """If it is from 1 to `most`, with sizes about as large as the check's."""
    names = {name for formula in formulas or () for name in expressions.names_in(formula)}
    sizes = dict.fromkeys(names, 1024 if len(names) == 1 else 128)
    try:
        factors = [expressions.evaluate(formula, sizes) for formula in formulas or ()]
    except ValueError:
        return None
    return math.prod(factors) if factors and min(factors) > 0 and math.prod(factors) <= most else None


def _is_integer(outline: Outline, type_: Sequence[str], depth: int = 0) -> bool:
    def is_alias(word: str) -> bool:
        aliases = [one for one in outline.declaring.get(word, ()) if one.head & {"typedef", "using"}]
        words = outline.texts(aliases[0].tokens) if aliases and depth < 4 else []
        return _is_integer(outline, [*{*words} - {"typedef", "using", "=", ";", word}], depth + 1)

    return bool(type_) and all(INTEGER_WORD.fullmatch(word) or is_alias(word) for word in type_)


def _small_enough(integers: Mapping[str, int | None]) -> dict[str, int]:
    known = {name: value for name, value in integers.items() if value is not None and value >= 0}
    largest, work = -1, 1
    for value in sorted(set(known.values())):
        work *= max(value, 1)
        largest = value if work <= _MOST_WORK else largest
    return {name: value for name, value in known.items() if value <= largest}


def _may_be_number(values: Values, call: Call, type_: _Parameter) -> bool:
    """Not if the kernel only hands such values on, or asks one for a member or a call."""
    outline = values.outline
    objects = {one.name for one in _parameters(outline, call.callee.parameters) if type_.name in one.words}
    pairs = {(outline.words[at], outline.words[at + 1]) for at in call.callee.tokens}
    asked = {(type_.name, "::"), *((name, mark) for name in objects for mark in (".", "->", "("))}
    is_data = (type_.name, "*") in pairs or type_.name in outline.texts(call.callee.body or range(0))
    return is_data and "..." not in type_.words and pairs.isdisjoint(asked)


def _template(values: Values, call: Call) -> list[str] | None:
    """A type that can't be told is `float` and a flag is `true`, as in the check's own guess."""
    found = []
    for at, one in enumerate(_parameters(values.outline, call.callee.template)):
        if one.default and at >= len(call.template):
            break
        words = _ask(values, partial(values.template_argument, call, one.name))
        if words is None and one.words[0] in ("typename", "class") and _may_be_number(values, call, one):
            words = ["float"]
        elif words is None and one.words[0] == "bool":
            words = ["true"]
        if words is None or not is_template_argument(spelled(words)):
            return None
        found.append(spelled(words))
    return found
