"""Breaking long lines. Text carries marks: a group holds breaks, and a break is a space or a new line."""

from __future__ import annotations

import re

WIDTH = 110
INDENT = "    "
BREAK = "\x03"

_OPEN, _CLOSE = "\x01", "\x02"
_UNMARKED = {ord(_OPEN): None, ord(_CLOSE): None, ord(BREAK): " "}
_MARK = re.compile("([\x01-\x03])")
_STRING_OR_PUNCTUATION = re.compile(r'"(?:\\.|[^"\\])*"|[()]|, ')
_DEEPEST_ALIGNMENT = 56  # beyond this column, continuation lines are indented rather than aligned


def group(text: str) -> str:
    """After a break in it, a line continues under the start of the group."""
    return f"{_OPEN}{text}{_CLOSE}"


def listed(items: list[str]) -> str:
    return group(f",{BREAK}".join(items))


def breakable(code: str) -> str:
    """Unmarked code, with a group in each pair of parentheses and a break after each comma."""
    marked = {"(": f"({_OPEN}", ")": f"{_CLOSE})", ", ": f",{BREAK}"}
    return _STRING_OR_PUNCTUATION.sub(lambda found: marked.get(found[0], found[0]), code)


def flat(text: str) -> str:
    return text.translate(_UNMARKED)


def wrapped(text: str, depth: int) -> str:
    """Each line is filled. A break is taken if what follows, up to the next one as far out, won't fit."""
    margin = INDENT * depth
    if len(margin) + len(line := flat(text)) <= WIDTH:
        return margin + line
    pieces = [piece for piece in _MARK.split(text) if piece]
    following = _widths_after_breaks(pieces)
    lines, line = [], margin
    columns = [len(margin) + len(INDENT)]
    for position, piece in enumerate(pieces):
        if piece == _OPEN:
            is_too_deep = len(line) > len(margin) + _DEEPEST_ALIGNMENT
            columns.append(columns[-1] + len(INDENT) if is_too_deep else max(len(line), columns[0]))
        elif piece == _CLOSE:
            columns.pop()
        elif piece != BREAK:
            line += piece
        elif len(line) + 1 + following[position] > WIDTH and len(line) > columns[-1] + len(INDENT):
            lines.append(line)
            line = " " * columns[-1]
        else:
            line += " "
    return "\n".join([*lines, line])


def _widths_after_breaks(pieces: list[str]) -> dict[int, int]:
    widths: dict[int, int] = {}
    pending: list[tuple[int, int, int]] = []  # the position, depth and column of each break still measured
    depth = column = 0
    for position, piece in enumerate(pieces):
        if piece == BREAK:
            while pending and pending[-1][1] >= depth:
                earlier, _, start = pending.pop()
                widths[earlier] = column - start
            pending.append((position, depth, column + 1))
        depth += (piece == _OPEN) - (piece == _CLOSE)
        column += 0 if piece in (_OPEN, _CLOSE) else len(piece)
    return widths | {position: column - start for position, _, start in pending}
