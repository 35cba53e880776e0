"""The comments and blank lines around statements and declarations, which clang's tree leaves out."""

from __future__ import annotations

import re
from typing import NamedTuple

from porter.frontends.clang.sources import COMMENT, QUOTED, Sources
from porter.ir.types import Place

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
