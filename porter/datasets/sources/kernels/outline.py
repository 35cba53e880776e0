"""The declarations at namespace scope, in expanded tokens: what each declares, and where its parts are."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from porter.datasets.sources.kernels.expansion import BRANCH_MARKS, Token, expand
from porter.datasets.sources.kernels.flattening import Flattened
from porter.frontends.code import Code, Span
from porter.source import Source

_ATTRIBUTES = frozenset(
    "__attribute__ __declspec __align__ __builtin_align__ alignas __launch_bounds__ __cluster_dims__ "
    "__maxnreg__ decltype __typeof__ typeof noexcept throw _Pragma".split()
)
_CLASS_KEYS = ("struct", "class", "union", "enum")
_AFTER_DECLARATOR = frozenset({";", ",", "=", "[", "(", "{", "__attribute__", "__align__"})
_OPENERS = {")": "(", "]": "[", "}": "{"}
_LONGEST_TEMPLATE_LIST = 1000
PLAIN_WORDS = frozenset(
    "void bool char short int long float double signed unsigned auto const volatile typename class struct "
    "enum static constexpr register __restrict__ __restrict __grid_constant__".split()
)


class Scope(NamedTuple):
    """A namespace, or a block of `extern "C"`."""

    name: str
    ends: tuple[Span, ...]  # what opens it, and what closes it


@dataclass(eq=False)
class Declaration:
    """Ranges are of tokens, and lie inside their brackets."""

    tokens: range
    scopes: tuple[Scope, ...]
    head: set[str] = field(default_factory=set)  # its words outside all brackets and initialisers
    names: list[str] = field(default_factory=list)
    template: range | None = None
    name_at: int | None = None  # of a function
    parameters: range | None = None
    body: range | None = None  # of a function
    members: range | None = None  # of a class

    @property
    def is_function(self) -> bool:
        return self.parameters is not None and "typedef" not in self.head

    @property
    def is_definition(self) -> bool:
        return self.body is not None if self.is_function else "extern" not in self.head

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.head and self.body is not None

    @property
    def qualified_name(self) -> str:
        return "::".join([*(scope.name for scope in self.scopes if scope.name), self.names[0]])


class Outline:
    def __init__(self, flattened: Flattened) -> None:
        self.flattened = flattened
        self.code = Code(Source(Path("the unit"), flattened.text.encode("latin-1")))
        self.tokens: list[Token] = []
        self.partners: dict[int, int] = {}
        self._match_brackets(expand(self.code))
        # The padding lets a reader look a few tokens past either end.
        self.words = [token.text for token in self.tokens] + [""] * 8
        self.declarations = list(self.declarations_in(range(len(self.tokens))))
        self._starts = [one.tokens.start for one in self.declarations]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each word stands."""
        places: dict[str, list[int]] = {}
        for at, word in enumerate(self.words):
            places.setdefault(word, []).append(at)
        return places

    @cached_property
    def declaring(self) -> dict[str, list[Declaration]]:
        declaring: dict[str, list[Declaration]] = {}
        for one in self.declarations:
            for name in one.names:
                declaring.setdefault(name, []).append(one)
        return declaring

    def around(self, at: int) -> Declaration:
        return self.declarations[max(0, bisect_right(self._starts, at) - 1)]

    def span(self, tokens: range) -> Span:
        return Span(self.tokens[tokens.start].start, self.tokens[tokens.stop - 1].end)

    def texts(self, tokens: range) -> list[str]:
        return self.words[tokens.start : tokens.stop]

    def inside(self, opening: int) -> range:
        closing = self.end_of_angles(opening) if self.words[opening] == "<" else self.partners.get(opening)
        return range(opening + 1, closing or opening + 1)

    def end_of_angles(self, opening: int) -> int | None:
        depth, at = 0, opening
        while at < opening + _LONGEST_TEMPLATE_LIST and self.words[at] not in (";", "{", ")", "]", "}", ""):
            depth += (self.words[at] == "<" != self.words[at + 1] != "=") - (self.words[at] == ">")
            if not depth:
                return at if at > opening else None
            at = max(at, self.partners.get(at, at)) + 1 + (self.words[at : at + 2] == ["<", "<"])
        return None

    def outermost(self, tokens: range) -> Iterator[int]:
        """Of each pair of brackets, and of what look like a template's, only the first."""
        at = tokens.start
        while at < tokens.stop:
            yield at
            closing = self.partners.get(at)
            if self.words[at] == "<" and self.words[at - 1].isidentifier():
                closing = self.end_of_angles(at)
            at = closing + 1 if closing and at < closing < tokens.stop else at + 1

    def split(self, tokens: range) -> list[range]:
        commas = [at for at in self.outermost(tokens) if self.words[at] == ","]
        edges = zip([tokens.start - 1, *commas], [*commas, tokens.stop], strict=True)
        return [range(before + 1, after) for before, after in edges] if tokens else []

    def parameter(self, tokens: range) -> tuple[str, range, range]:
        """Its name, which may be empty; all that stands before its default; and the default."""
        outer = [*self.outermost(tokens)]
        equals = next((at for at in outer if self.words[at] == "="), tokens.stop)
        named = [at for at in outer[1:] if at < equals and self.words[at].isidentifier()]
        name = self.words[named[-1]] if named and self.words[named[-1] - 1] != "::" else ""
        return name * (name not in PLAIN_WORDS), range(tokens.start, equals), range(equals + 1, tokens.stop)

    def declarations_in(self, tokens: range, scopes: tuple[Scope, ...] = ()) -> Iterator[Declaration]:
        words, at = self.words, tokens.start
        while at < tokens.stop:
            if words[at] == ";" or words[at] in _OPENERS:
                at += 1
            elif words[at] in ("public", "private", "protected") and words[at + 1] == ":":
                at += 2
            elif brace := self._brace_of_scope(at):
                inside = self.inside(brace)
                name = "".join(words[at + 1 : brace]) if words[at] == "namespace" else ""
                ends = range(at, brace + 1), range(inside.stop, inside.stop + 1)
                yield from self.declarations_in(inside, (*scopes, Scope(name, tuple(map(self.span, ends)))))
                at = inside.stop + 1
            else:
                found = Declaration(range(at, tokens.stop), scopes)
                self._read(found)
                yield found
                at = found.tokens.stop

    def _brace_of_scope(self, at: int) -> int | None:
        words = self.words
        at += words[at] == "inline"
        if words[at] == "namespace":
            while words[at].isidentifier() or words[at] == "::":
                at += 1
        elif words[at] == "extern" and words[at + 1].startswith('"'):
            at += 2
        else:
            return None
        return at if words[at] == "{" and at in self.partners else None

    def _read(self, found: Declaration) -> None:
        """Fills it in, and cuts its tokens down to its own."""
        words, at, limit = self.words, found.tokens.start, found.tokens.stop
        is_initialiser = False
        last_name = None  # the latest name, if nothing but its template arguments has followed
        while at < limit and words[at] != ";":
            word, following = words[at], words[at + 1]
            name, last_name = last_name, None
            end = max(at, self.partners.get(at, at))
            if is_initialiser or word == "=":
                is_initialiser = word != "," or bool(found.template)
                found.head.update({"default", "delete"} & {word})
            elif word == "template" and following == "<":
                found.template = self.inside(at + 1)
                end = found.template.stop
            elif word in _ATTRIBUTES and following == "(":
                end = self.inside(at + 1).stop
            elif word == "operator":
                end = last_name = at
                while end + 1 < limit and (end == at or words[end + 1] not in ("(", ";")):
                    end += 1
            elif word == "<":
                end, last_name = self.end_of_angles(at) or at, name
            elif word == "(" and found.parameters is None:
                self._read_parentheses(found, at, name)
            elif word == "{" and found.is_function and end > at and words[end + 1] not in (",", "{"):
                found.body, at = self.inside(at), end
                break
            elif word == "{" and not found.head.isdisjoint(_CLASS_KEYS):
                self._read_members(found, self.inside(at))
            elif word.isidentifier():
                last_name = at
                found.head.add(word)
                if self._is_declared(found, at):
                    found.names.append(word)
            at = end + 1
        found.tokens = range(found.tokens.start, min(at + 1, limit))

    def _is_declared(self, found: Declaration, at: int) -> bool:
        word, following = self.words[at : at + 2]
        if found.is_function or word in PLAIN_WORDS or word in _CLASS_KEYS or word == "final":
            return False
        if not found.names and not found.head.isdisjoint(_CLASS_KEYS) and following in (":", "<", "final"):
            return True
        is_base = bool(found.names) and found.members is None and not found.head.isdisjoint(_CLASS_KEYS)
        is_type = following == "(" and self.words[at + 2] in ("*", "&")
        return following in _AFTER_DECLARATOR and not is_base and not is_type

    def _read_parentheses(self, found: Declaration, at: int, name: int | None) -> None:
        words = self.words
        if words[at + 1] in ("*", "&"):  # a pointer to a function or an array
            inner = (words[one] for one in self.outermost(self.inside(at)))
            found.names += [word for word in inner if word.isidentifier() and word not in PLAIN_WORDS]
        elif name is not None and words[name] not in PLAIN_WORDS:
            found.name_at, found.parameters = name, self.inside(at)
            found.names = [words[name]]
            if words[name - 1 - (words[name - 1] == "~")] == "::":  # it goes with its class
                owners = (words[one] for one in self.outermost(range(found.tokens.start, name)))
                found.names += [word for word in owners if word.isidentifier()][-1:]

    def _read_members(self, found: Declaration, inside: range) -> None:
        if "enum" not in found.head:
            found.members = found.members or inside
        elif found.head.isdisjoint(("class", "struct")):
            found.names += [self.words[part.start] for part in self.split(inside) if part]
            found.members = range(0)

    def _match_brackets(self, tokens: list[Token]) -> None:
        """Each #else starts from where its #if did."""
        stack: list[int] = []
        at_if: list[list[int]] = []
        for token in tokens:
            text = token.text
            if text in BRANCH_MARKS:
                if text == "#if":
                    at_if.append(stack.copy())
                elif at_if and text == "#else":
                    stack = at_if[-1].copy()
                elif at_if:
                    at_if.pop()
                continue
            if text in ("(", "[", "{"):
                stack.append(len(self.tokens))
            elif text in _OPENERS and stack and self.tokens[stack[-1]].text == _OPENERS[text]:
                self.partners[stack.pop()] = len(self.tokens)
            self.tokens.append(token)
