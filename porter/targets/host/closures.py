"""Lambdas that host code passes to kernels. Each becomes a `porter::Closure` that holds its captures."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from porter.frontends.code import Span
from porter.frontends.declarations import block_around
from porter.ir.module import Kernel, Module
from porter.ir.types import Array, Place, Struct, Type, size_of
from porter.targets.host import codes
from porter.targets.host.context import WORD, Rewrite
from porter.targets.host.entities import Survey
from porter.targets.host.stubs import as_written

Locate = Callable[[Place | None], tuple[Rewrite, Span] | None]


class Closures:
    def __init__(self, survey: Survey, modules: Sequence[Module], locate: Locate) -> None:
        by_place: dict[tuple[Rewrite, Span], list[Struct]] = {}
        for kernel in (kernel for module in modules for kernel in module.kernels):
            for closure in (inner for outer in _unnamed_structs(kernel) for inner in _closures_in(outer)):
                found = _lambda_at(survey, locate(closure.place))
                if found and closure not in by_place.setdefault(found, []):
                    by_place[found].append(closure)
        # A lambda in a template has a type for each instantiation, which one text can't stand for.
        self._places = {
            closures[0]: found
            for found, closures in by_place.items()
            if len(closures) == 1 and _is_plain_lambda(*found, closures[0])
        }
        # The host's compiler would lay out a captured lambda in its own way.
        self._places = {
            closure: found
            for closure, found in self._places.items()
            if self._places.keys() >= set(_closures_in(closure))
        }
        self._types = {
            closure: f"porter::Closure<{number}, {closure.size}, {closure.alignment}>"
            for number, closure in enumerate(self._places, 1)
        }

    def write(self) -> None:
        for closure, (rewrite, span) in self._places.items():
            words = set(WORD.findall(rewrite.group.expanded(rewrite.code[span])))
            captures = [
                f"porter::captured<{field.offset}, {size_of(field.type)}>({as_written(field.name, words)})"
                for field in closure.fields
            ]
            code = rewrite.code
            line = code.text[code.text.rfind("\n", 0, span.start) + 1 : span.start]
            indent = " " * (len(line) - len(line.lstrip()) + 4)
            gap = code.source.newline + indent if len(captures) > 1 else ""
            listed = ",".join(gap + capture for capture in captures)
            rewrite.cut(span)
            rewrite.insert(span.end, f"{self._types[closure]}({listed})")
        for rewrite, span in self._places.values():
            _refuse_calls_on_host(rewrite, span)

    def named(self, kernel: Kernel) -> Kernel:
        """The kernel with its closures' types spelled out, if they are all that had no name."""
        closures = list(_unnamed_structs(kernel))
        distinct = list(dict.fromkeys(closures))
        is_all = len(closures) == kernel.parameter_types.count(None) and self._types.keys() >= set(closures)
        if not is_all or len(distinct) != kernel.template_arguments.count(None):
            return kernel
        arguments = kernel.template_arguments
        if len(distinct) > 1 and not any(arguments[-len(distinct) :]):
            arguments = arguments[: -len(distinct)]  # their order is not known, so the compiler deduces them
        return replace(
            kernel,
            template_arguments=self._filled(arguments, distinct),
            parameter_types=self._filled(kernel.parameter_types, closures),
        )

    def _filled(self, spellings: Sequence[str | None], closures: list[Struct]) -> tuple[str, ...]:
        pending = iter(closures)
        return tuple(self._types[next(pending)] if spelled is None else spelled for spelled in spellings)


def _unnamed_structs(kernel: Kernel) -> Iterator[Struct]:
    for spelled, argument in zip(kernel.parameter_types, kernel.arguments, strict=False):
        if spelled is None and isinstance(argument.type, Struct):
            yield argument.type


def _closures_in(type_: Type) -> Iterator[Struct]:
    """The type, if it is a lambda's, and those that it holds."""
    if isinstance(type_, Array):
        yield from _closures_in(type_.of)
    elif isinstance(type_, Struct):
        if type_.is_closure:
            yield type_
        for field in type_.fields:
            yield from _closures_in(field.type)


def _refuse_calls_on_host(rewrite: Rewrite, span: Span) -> None:
    """Of `auto name = [=] __host__ __device__ ...`, whose code has left the host."""
    code = rewrite.code
    equals, block = code.before(span.start), block_around(code, span.start)
    if equals.text != "=" or not block or "__host__" not in rewrite.group.expanded(code[span]):
        return
    for use in rewrite.occurrences(code.before(equals.start).text):
        is_call = code.after(use.end).text == "(" and code.before(use.start).text not in (".", "->", "::")
        if is_call and span.end <= use.start < block.span.end:
            message = f"`{use.text}` is passed to a kernel, so the host can't call it too"
            rewrite.refuse(codes.UNNAMED_TYPE, use, message, "write it as a functor")


def _lambda_at(survey: Survey, found: tuple[Rewrite, Span] | None) -> tuple[Rewrite, Span] | None:
    """The place is where the lambda begins, or a macro's use that holds it or supplies its captures."""
    if not found:
        return None
    rewrite, place = found
    code = rewrite.code
    inside = [
        entity.declaration.span
        for entity in survey.entities
        if entity.role == "lambda"
        and entity.rewrite is rewrite
        and place.start <= entity.declaration.span.start < place.end
    ]
    if inside:
        return (rewrite, inside[0]) if len(inside) == 1 or inside[0].start == place.start else None
    head = code.match(r"\w+\s*\([^;{]*\{", place.start)
    body = code.brackets_after(head.end() - 1, "{") if head else None
    introducer = survey.group.expanded(code.after(place.start).text)
    return (
        (rewrite, Span(place.start, body.end)) if body and re.match(r"\w+\s+\[[^{]*\Z", introducer) else None
    )


def _is_plain_lambda(rewrite: Rewrite, span: Span, closure: Struct) -> bool:
    """Whether its captures are copies of variables that it names."""
    text = rewrite.code[span]
    expanded = rewrite.group.expanded(text)
    introducer = text if text.startswith("[") else rewrite.group.expanded(rewrite.code.after(span.start).text)
    captures = re.search(r"\[([^\]]*)\]", introducer)
    words = set(WORD.findall(expanded))
    return bool(
        captures
        and not re.search(r"&|\w\s*[={(.]|\bthis\b", captures[1])
        and all(as_written(field.name, words) in words for field in closure.fields)
    )
