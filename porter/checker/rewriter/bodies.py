"""Finds the code that may run on the device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter.checker.rewriter.declarations import Declaration, walk
from porter.checker.rewriter.tokens import CLOSERS, Token, outermost, partner


class Lambda(NamedTuple):
    start: int
    body: slice  # with its braces
    markers: frozenset[str]  # the words between its captures and its body


class Body(NamedTuple):
    name: str
    tokens: list[Token]  # with the braces
    is_constexpr: bool
    parameters: list[Token]


def lambdas(tokens: Sequence[Token]) -> Iterator[Lambda]:
    """Those that are not inside another."""
    resume = 0
    for index, token in enumerate(tokens):
        if index >= resume and token.text == "[" and (found := _lambda_at(tokens, index)):
            yield found
            resume = found.body.stop


def _lambda_at(tokens: Sequence[Token], start: int) -> Lambda | None:
    previous = tokens[start - 1] if start else None
    if (
        previous
        and previous.text != "return"
        and (previous.is_name or previous.text in (")", "]", ">", "*", "&"))
    ):
        return None
    if tokens[start + 1].text == "[":
        return None
    words: set[str] = set()
    for index in outermost(tokens, partner(tokens, start) + 1, angles=True):
        text = tokens[index].text
        if text == "{":
            return Lambda(start, slice(index, partner(tokens, index) + 1), frozenset(words))
        if text in (";", ",", "=") or text in CLOSERS:
            break
        words.add(text)
    return None


def lambda_name(tokens: Sequence[Token], found: Lambda) -> str:
    is_assigned = found.start > 1 and tokens[found.start - 1].text == "="
    return tokens[found.start - 2].text if is_assigned else "operator"


def device_bodies(declarations: Sequence[Declaration]) -> list[Body]:
    functions = list(walk(declarations))
    # A definition need not repeat the qualifier of its prototype.
    prototyped = {
        one.name for one in functions if one.kind == "other" and one.parameters_at and one.says("__device__")
    }
    bodies: list[Body] = []
    for function in functions:
        if function.kind == "function" and (
            function.says("__global__", "__device__") or function.name in prototyped
        ):
            bodies.append(Body(function.name, function.body, function.says("constexpr"), function.parameters))
        elif function.kind != "scope":
            bodies += _device_lambdas(function.body or function.head)
    return bodies


def _device_lambdas(tokens: list[Token]) -> Iterator[Body]:
    for found in lambdas(tokens):
        if "__device__" in found.markers:
            parameters = tokens[found.start : found.body.start]
            yield Body(
                lambda_name(tokens, found), tokens[found.body], "constexpr" in found.markers, parameters
            )
        else:
            yield from _device_lambdas(tokens[found.body])
