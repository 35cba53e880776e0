"""Which branches of #if are compiled, as far as that can be told from some of the macros.

Values are three-valued: None stands for "depends on something unknown".
"""

from __future__ import annotations

import operator
import re
from bisect import bisect_right
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from porter.frontends.code import Code, Directive

_LONGEST_CONDITION = 200  # tokens; it bounds the parser's recursion
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (4, operator.lt),
    ">": (4, operator.gt),
    "<=": (4, operator.le),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
}


class Macros(NamedTuple):
    values: Mapping[str, int]
    undefined: Container[str]


class Branches:
    def __init__(self, code: Code, macros: Macros) -> None:
        self._offsets = [0]
        self._states: list[bool | None] = [True]
        open_ifs: list[tuple[bool | None, bool | None]] = []  # the state outside; was a branch taken?
        for index, directive in enumerate(code.directives):
            keyword = directive.keyword
            if keyword in ("if", "ifdef", "ifndef"):
                open_ifs.append((self._states[-1], False))
            elif not open_ifs or keyword not in ("elif", "else", "endif"):
                continue
            outside, taken = open_ifs.pop()
            state = outside
            if keyword != "endif":
                is_taken = holds(code, directive, macros)
                if is_taken is None and guarded_name(code, index):
                    is_taken = True
                state = _both(outside, _both(_negated(taken), is_taken))
                open_ifs.append((outside, _negated(_both(_negated(taken), _negated(is_taken)))))
            self._offsets.append(directive.end)
            self._states.append(state)

    def is_compiled(self, offset: int) -> bool | None:
        return self._states[bisect_right(self._offsets, offset) - 1]


def guarded_name(code: Code, index: int) -> str | None:
    """X, if the directive with this index and the next one are `#ifndef X` and `#define X`."""
    pair = code.directives[index : index + 2]
    if len(pair) < 2 or pair[1].keyword != "define":
        return None
    test = code.match(r"#\s*(?:ifndef\s+|if\s*!\s*defined[ \t(]+)(\w+)[ \t)]*(?:\n|$)", pair[0].start)
    return test.group(1) if test and test.group(1) == code.after(pair[1].operand).text else None


def _both(a: bool | None, b: bool | None) -> bool | None:
    return False if a is False or b is False else a and b


def _negated(value: bool | None) -> bool | None:
    return None if value is None else not value


def holds(code: Code, directive: Directive, macros: Macros) -> bool | None:
    if directive.keyword == "else":
        return True
    prefix = {"ifdef": "defined ", "ifndef": "!defined "}.get(directive.keyword, "")
    return evaluate(prefix + code.text[directive.operand : directive.end], macros)


def evaluate(condition: str, macros: Macros) -> bool | None:
    words = re.findall(r"\w+|&&|\|\||[<>=!]=|\S", condition)
    if len(words) > _LONGEST_CONDITION:
        return None
    pending = ["", *reversed(words)]
    try:
        value = _expression(pending, macros, 0)
    except (IndexError, ValueError):
        return None
    return None if value is None or pending != [""] else bool(value)


def _expression(pending: list[str], macros: Macros, tighter_than: int) -> int | None:
    left = _operand(pending, macros)
    while pending[-1] in _BINARY and _BINARY[pending[-1]][0] > tighter_than:
        symbol = pending.pop()
        precedence, function = _BINARY[symbol]
        right = _expression(pending, macros, precedence)
        if left is not None and right is not None:
            left = function(left, right)
        elif symbol == "||" and (left or right):
            left = 1
        else:
            left = 0 if symbol == "&&" and 0 in (left, right) else None
    return left


def _operand(pending: list[str], macros: Macros) -> int | None:
    word = pending.pop()
    if word == "!":
        value = _operand(pending, macros)
        return None if value is None else not value
    if word == "(":
        value = _expression(pending, macros, 0)
        if pending.pop() != ")":
            raise ValueError("not understood")
        return value
    if word == "defined":
        name = pending.pop()
        if name == "(":
            name, _ = pending.pop(), pending.pop()
        return 1 if name in macros.values else 0 if name in macros.undefined else None
    if word in ("true", "false"):
        return word == "true"
    if word.isidentifier():
        return macros.values.get(word, 0 if word in macros.undefined else None)
    return int(word.rstrip("uUlL"), 0)
