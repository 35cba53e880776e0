"""The comments and blank lines around statements and declarations, which clang's tree leaves out."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Stmt
from porter.frontends.clang.sources import COMMENT, QUOTED, Sources
from porter.ir.nodes import Block, If, Loop, Variable
from porter.ir.types import Place
from porter.ir.walking import children

_DIRECTIVE = rb"^[ \t]*#(?:\\\r?\n|/\*.*?\*/|[^\n])*\n?"
_PIECE = re.compile(
    rb"(?P<comment>%s)|%s|%s|(?P<blank>^[ \t\r]*\n)|(?P<word>\w+)" % (COMMENT, _DIRECTIVE, QUOTED),
    re.DOTALL | re.MULTILINE,
)
_TRAILING = re.compile(rb"[ \t;,]*(//[^\n]*|/\*(?:(?!\*/)[^\n])*\*/(?=[ \t\r]*\n))")


class Gap(NamedTuple):
    """What lies between two statements."""

    trailing: str  # the comment that ends the line of the first
    comments: tuple[str, ...]
    word: Place | None  # the first that is outside comments and directives


def between(sources: Sources, span: Place) -> Gap:
    file = sources.file_of(span)
    trailing, comments, word = "", list[str](), None
    ending = _TRAILING.match(file.active, span.start)
    for piece in _PIECE.finditer(file.active, span.start, span.end):
        if piece["word"]:
            word = word or Place(span.path, *piece.span())
        elif file.is_library:
            continue
        elif piece["comment"] and ending and ending.start(1) == piece.start():
            trailing = file.decode(piece["comment"])
        elif piece["comment"]:
            comments.append(file.decode(piece["comment"]))
        elif piece["blank"] and comments[-1:] != [""]:
            comments.append("")
    return Gap(trailing, tuple(comments), word)


def inside(sources: Sources, span: Place | None) -> tuple[str, ...]:
    text = sources.text(span)
    if span is None or (b"//" not in text and b"/*" not in text):
        return ()
    gap = between(sources, span)
    return tuple(filter(None, (gap.trailing, *gap.comments)))


def inside_statement(sources: Sources, statement: Cursor) -> tuple[str, ...]:
    """But for a statement that holds others, which keep their own, or that is one of a macro's."""
    found = inside(sources, sources.place(statement))
    start = statement.extent.start
    if found and (statement.descendants((Stmt.BLOCK,)) or start.written() != start.expanded()):
        return ()
    return found


def attach_to_branches(sources: Sources, cursor: Cursor, statement: If | Loop) -> None:
    """The comments after the heading of a loop or an `if`, and around `else`."""
    blocks = [block for block in children(statement) if isinstance(block, Block) and block.statements]
    for previous, child in pairwise(cursor.children):
        before, place = sources.place(previous), sources.place(child)
        block = next((block for block in blocks if block.place == place), None)
        if not (block and before and place and before.path == place.path and before.end < place.start):
            continue
        gap = between(sources, Place(place.path, before.end, place.start))
        earlier = next((block.statements[-1] for block in blocks if block.place == before), None)
        leading = gap.comments
        if gap.trailing and earlier and not earlier.trailing_comment:
            earlier.trailing_comment = gap.trailing
        else:
            leading = (gap.trailing, *leading)
        block.statements[0].comments = (*filter(None, leading), *block.statements[0].comments)


def on_parameters(sources: Sources, parameters: list[Variable]) -> tuple[str, ...]:
    """Those that end their lines, reworded to stand above the function."""
    found = {parameter.place: (parameter.name, after(sources, parameter.place)) for parameter in parameters}
    texts = ((name, comment[2:].removesuffix("*/").strip("/!< \t")) for name, comment in found.values())
    return tuple(f"// {name}: {text}" for name, text in texts if text and "\n" not in text)


def after(sources: Sources, place: Place | None) -> str:
    """The comment that ends the line of a declaration."""
    if place is None or sources.file_of(place).is_library:
        return ""
    ending = _TRAILING.match(sources.file_of(place).content, place.end)
    return sources.file_of(place).decode(ending[1]) if ending else ""


def before(sources: Sources, place: Place | None) -> tuple[str, ...]:
    """The comments on the lines directly above a declaration."""
    if place is None or sources.file_of(place).is_library:
        return ()
    text = sources.file_of(place).content
    end = text.rfind(b"\n", 0, place.start) + 1
    if re.search(rb"[;}]", text[end : place.start]):
        return ()
    found: list[str] = []
    while end > 0:
        start = text.rfind(b"\n", 0, end - 1) + 1
        line = text[start:end].strip()
        if line.endswith(b"*/") and not line.startswith(b"//"):
            opening = text.rfind(b"/*", 0, text.rfind(b"*/", 0, end))
            start = text.rfind(b"\n", 0, max(opening, 0)) + 1
            line = text[start:end].strip()
        if not (re.fullmatch(COMMENT, line, re.DOTALL) and b"*/" not in line[:-2]):
            break
        found.append(sources.file_of(place).decode(line))
        end = start
    return tuple(reversed(found))


def around(sources: Sources, place: Place | None) -> tuple[str, ...]:
    return tuple(filter(None, (*before(sources, place), after(sources, place))))
