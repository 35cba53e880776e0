"""Finds the stretches of a function that run together. Text has one character for each byte."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from porter.llm.functions import Function, masked

_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.M)
_PRAGMAS = re.compile(r"(?:^[ \t]*#[ \t]*pragma\b.*\n\s*)+\Z", re.M)
_SPACE = re.compile(r"\s*")
_HEAD = re.compile(r"(?:if(?:\s+constexpr)?|for|while|switch|catch)\s*(?=\()|(?:do|try|else)\b")
_SEQUEL = re.compile(r"\s*(else|catch)\b")
_LABEL = re.compile(r"(?:case\b(?:[^:;]|::)*|\w+\s*):(?!:)")
_BRACKET = re.compile(r"[(){}\[\];]")
_NO_WORK = re.compile(r"[\s{};]*(?:(?:return|break|continue)\s*;[\s}]*)?")


class Stretch(NamedTuple):
    """Its first statement."""

    start: int
    end: int
    needs_braces: bool  # to take another statement before it


def find(text: str, function: Function, is_left_out: Callable[[int, int], bool]) -> list[Stretch]:
    """None within a compound statement for whose start and end `is_left_out` holds, nor within a lambda."""
    reader = _Reader(text, is_left_out)
    reader.statement(function.body)
    return reader.found


class _Reader:
    def __init__(self, text: str, is_left_out: Callable[[int, int], bool]) -> None:
        self.found: list[Stretch] = []
        self._masked = masked(text)
        self._code = _DIRECTIVE.sub(lambda found: " " * len(found[0]), self._masked)
        self._is_left_out = is_left_out

    def statement(self, start: int) -> int:
        """Returns its end."""
        known = len(self.found)
        if self._code.startswith("{", start):
            return self._block(start)
        if not (head := _HEAD.match(self._code, start)):
            return self._end_of(start, ";")
        keyword = re.split(r"\s", head[0])[0]
        end = self._body(head.end() if keyword in ("do", "try", "else") else self._end_of(head.end(), ")"))
        if keyword == "do":
            end = self._end_of(end, ";")
        elif keyword in ("if", "try", "catch") and (sequel := _SEQUEL.match(self._code, end)):
            end = self.statement(sequel.start(1)) if (sequel[1] == "else") == (keyword == "if") else end
        if keyword not in ("else", "catch") and self._is_left_out(start, end):
            del self.found[known:]
        return end

    def _block(self, brace: int) -> int:
        end, is_new = brace + 1, True
        while (start := self._next(end)) < len(self._code) and self._code[start] != "}":
            if label := _LABEL.match(self._code, start):
                end, is_new = label.end(), True
                continue
            is_new |= "#" in self._masked[end:start]  # an #if may leave out what follows
            before, end = end, max(self.statement(start), start + 1)
            if is_new:
                self._add(before, start, end, needs_braces=False)
            is_new = self._code[start] == "{" or bool(_HEAD.match(self._code, start))
        return start + 1

    def _body(self, before: int) -> int:
        start = self._next(before)
        end = self.statement(start)
        if not self._code.startswith("{", start):
            self._add(before, start, end, needs_braces=True)
        return end

    def _add(self, before: int, start: int, end: int, *, needs_braces: bool) -> None:
        if not _NO_WORK.fullmatch(self._code, start, end):
            pragmas = _PRAGMAS.search(self._masked, before, start)  # which must stay next to their loop
            self.found.append(Stretch(pragmas.start() if pragmas else start, end, needs_braces))

    def _next(self, at: int) -> int:
        space = _SPACE.match(self._code, at)
        assert space
        return space.end()

    def _end_of(self, start: int, sign: str) -> int:
        depth = 0
        for mark in _BRACKET.finditer(self._code, start):
            depth += (mark[0] in "({[") - (mark[0] in ")}]")
            if depth < 0:  # a macro that needs no semicolon
                return mark.start()
            if not depth and mark[0] == sign:
                return mark.end()
        return len(self._code)
