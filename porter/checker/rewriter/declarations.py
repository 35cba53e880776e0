"""Splits tokens into declarations by their brackets. No names are looked up, and no types are known."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from porter.checker.rewriter.tokens import Token, end_of_statement, outermost, partner, texts

# Words whose parentheses are not a parameter list.
ATTRIBUTES = frozenset(
    "__attribute__ __attribute alignas _Alignas __declspec __launch_bounds__ decltype __typeof__ typeof "
    "noexcept throw asm __asm__ __asm static_assert requires".split()
)
KEYWORDS = frozenset(
    "void bool char short int long float double signed unsigned auto const volatile struct class union enum "
    "typename static extern inline constexpr register typedef __restrict__ __restrict".split()
)
_STARTS_VALUE = re.compile(r"""\.?\d|[-"'{]|(?:true|false|nullptr)$""")


@dataclass(eq=False)
class Declaration:
    """A scope is a namespace or class. Its `body` is just the opening brace, and `tail` closes it."""

    kind: Literal["function", "scope", "other"]
    head: list[Token]
    parameters_at: int | None = None  # where in `head` the parameter list opens; prototypes have one too
    body: list[Token] = field(default_factory=list)
    members: list[Declaration] = field(default_factory=list)
    tail: list[Token] = field(default_factory=list)

    def tokens(self) -> Iterator[Token]:
        yield from self.head
        yield from self.body
        for member in self.members:
            yield from member.tokens()
        yield from self.tail

    def says(self, *words: str) -> bool:
        """Whether one of the words stands in the head, outside brackets and before any initialiser."""
        for index in outermost(self.head, angles=True):
            if self.head[index].text in words:
                return True
            if self.head[index].text == "=" and self.kind == "other":
                break
        return False

    @property
    def is_class(self) -> bool:
        return self.kind == "scope" and self.says("class", "struct", "union")

    @cached_property
    def name(self) -> str:
        """Of a function, without its scope and template arguments."""
        names = [
            self.head[index].text
            for index in outermost(self.head[: self.parameters_at], angles=True)
            if self.head[index].is_name
        ]
        return "operator" if "operator" in names or not names else names[-1]

    @property
    def parameters(self) -> list[Token]:
        assert self.parameters_at is not None
        return self.head[self.parameters_at + 1 : partner(self.head, self.parameters_at)]


def parse(tokens: Sequence[Token]) -> list[Declaration]:
    declarations: list[Declaration] = []
    start = 0
    while start < len(tokens):
        declaration, start = _parse_one(tokens, start)
        declarations.append(declaration)
    return declarations


def walk(declarations: Sequence[Declaration]) -> Iterator[Declaration]:
    for declaration in declarations:
        yield declaration
        yield from walk(declaration.members)


def _parse_one(tokens: Sequence[Token], start: int) -> tuple[Declaration, int]:
    if tokens[start].text in ("public", "private", "protected"):
        return Declaration("other", list(tokens[start : start + 2])), start + 2
    parameters_at: int | None = None
    words: set[str] = set()
    in_initialisers = False
    for index in outermost(tokens, start, angles=True):
        text = tokens[index].text
        previous = tokens[index - 1].text if index > start else ""
        if text == ";" or (text == "=" and previous != "operator"):
            break
        if text == "(" and parameters_at is None and _opens_parameters(tokens, index, previous):
            parameters_at = index - start
        elif text == ":" and parameters_at is not None:
            in_initialisers = True
        elif text == "{" and parameters_at is not None:
            if in_initialisers and previous not in (")", "}", "..."):
                continue
            end = partner(tokens, index) + 1
            return Declaration(
                "function", list(tokens[start:index]), parameters_at, list(tokens[index:end])
            ), end
        elif text == "{":
            is_namespace = "namespace" in words or previous.startswith('"')
            if not is_namespace and ("enum" in words or not words & {"class", "struct", "union"}):
                break
            return _parse_scope(tokens, start, index, is_namespace)
        words.add(text)
    else:
        return Declaration("other", list(tokens[start:])), len(tokens)
    end = end_of_statement(tokens, index) + 1
    return Declaration("other", list(tokens[start:end]), parameters_at), end


def _parse_scope(
    tokens: Sequence[Token], start: int, brace: int, is_namespace: bool
) -> tuple[Declaration, int]:
    closing = partner(tokens, brace)
    end = (closing if is_namespace else end_of_statement(tokens, closing + 1)) + 1
    members = parse(tokens[brace + 1 : closing])
    return Declaration(
        "scope", list(tokens[start:brace]), None, [tokens[brace]], members, list(tokens[closing:end])
    ), end


def _opens_parameters(tokens: Sequence[Token], index: int, previous: str) -> bool:
    if previous in ATTRIBUTES or (
        previous == "operator" and texts(tokens[index + 1 : index + 3]) == [")", "("]
    ):
        return False
    if index + 1 < len(tokens) and _STARTS_VALUE.match(tokens[index + 1].text):
        return False
    if texts(tokens[index + 1 : index + 2]) in (["*"], ["&"]):
        # `(*pointer)(int)` declares a variable, and `(*function(int))(int)` a function.
        return "(" in texts(tokens[index + 1 : partner(tokens, index)])
    return not (previous == ")" and tokens[partner(tokens, index - 1) + 1].text in ("*", "&"))


def declared_name(declarator: Sequence[Token], *, has_type: bool = True) -> Token | None:
    """The name in a parameter or variable such as `const T (*rows)[4] = 0`, if it has one."""
    name: Token | None = None
    for index in outermost(declarator, angles=True):
        token = declarator[index]
        previous = declarator[index - 1].text if index else ""
        if token.text in ("=", "{", "[", ";") and not (
            token.text == "[" and declarator[index + 1].text == "["
        ):
            break
        if token.text == "(" and previous not in ATTRIBUTES:
            inner = declarator[index + 1 : partner(declarator, index)]
            return name if name or not inner else declared_name(inner, has_type=False)
        if token.text in _TYPE_WORDS:
            has_type, name = False, None
        elif token.is_name and token.text not in _NOT_NAMES:
            name = None if has_type or previous == "::" else token
            has_type = False
        elif token.text in ("::", "*", "&"):
            name = None
    return name


MARKERS = frozenset(
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __noinline__ "
    "__restrict__ __restrict".split()
)
_TYPE_WORDS = frozenset("void bool char short int long float double signed unsigned auto decltype".split())
_NOT_NAMES = KEYWORDS | ATTRIBUTES | MARKERS
