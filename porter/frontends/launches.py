"""Finds the `<<<` and `>>>` of kernel launches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.frontends.code import Code, Span

_OPENING = re.compile(r"<(?:<\s*| +<)<")
_LONGEST_CONFIGURATION = 2000


class Launch(NamedTuple):
    opening: Span
    closing: Span


def find_launches(code: Code) -> Iterator[Launch]:
    for opening in _OPENING.finditer(code.text):
        if code.before(opening.start()).text != "operator" and (closing := _closing(code, opening.end())):
            yield Launch(Span(*opening.span()), closing)


def _closing(code: Code, offset: int) -> Span | None:
    """The last three of the first run of `>` that has three and is not a template's."""
    depth = 0
    marks = re.compile(r"[();]|<<<|>\s*>\s*>(?!\s*(?:>|::))")
    for found in marks.finditer(code.text, offset, offset + _LONGEST_CONFIGURATION):
        mark = found.group()
        depth += (mark == "(") - (mark == ")")
        if depth < 0 or mark in (";", "<<<"):
            break
        if depth == 0 and mark[0] == ">":
            return Span(*found.span())
    return None
