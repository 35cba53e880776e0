"""Lossless tokens: a file cut into comments, literals, line splices and the code between them.

Code is not cut further. Rules look for the few words that concern them in a masked copy of the text, so
the cost in Python grows with the number of comments and literals, not with the number of words.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from porter.source import Source

TokenKind = Literal["code", "comment", "literal", "splice"]

# A quote that is never closed takes the rest of its line, as it does in compilers: `#error don't`.
_NOT_CODE = re.compile(
    r"""//[^\n\\]*(?:\\(?:[ \t]*\n)?[^\n\\]*)*|/\*"""
    r"""|"[^"\\\n]*(?:\\(?:[ \t]*\n|.)[^"\\\n]*)*"?"""
    r"""|'|\\[ \t]*\n"""
)
_CHARACTER = r"""'[^'\\\n]*(?:\\(?:[ \t]*\n|.)[^'\\\n]*)*'?"""
_LONGEST_NUMBER = 160


class Token(NamedTuple):
    kind: TokenKind
    start: int
    end: int


class Masked(NamedTuple):
    """Code alone, at its own offsets. Literals keep their quotes, and each directive is one line."""

    text: str
    spliced_words: dict[int, int]  # a word's end in `text` -> its end in the source, where they differ


def tokens(source: Source) -> Iterator[Token]:
    """Tokens that cover the text with no gap and no overlap."""
    done = 0
    for kind, start, end in _not_code(source, source.lexable_text()):
        if done < start:
            yield Token("code", done, start)
        yield Token(kind, start, end)
        done = end
    if done < len(source.text):
        yield Token("code", done, len(source.text))


def mask(source: Source) -> Masked:
    text = source.lexable_text()
    pieces = []
    done = 0
    splits_word = False
    for kind, start, end in _not_code(source, text):
        pieces.append(text[done:start])
        if kind == "literal":
            pieces.append('"'.ljust(end - start - 1) + '"' if end - start > 1 else '"')
        elif kind == "splice" and re.fullmatch(r"\w\w", text[start - 1 : start] + text[end : end + 1]):
            pieces.append("\0" * (end - start))
            splits_word = True
        else:
            pieces.append(" " * (end - start))
        done = end
    pieces.append(text[done:])
    masked = "".join(pieces)
    return _join_words(masked) if splits_word else Masked(masked, {})


def _join_words(masked: str) -> Masked:
    """Closes up each word that a line splice runs through, and pads it to its old length."""
    ends = {}

    def join(found: re.Match[str]) -> str:
        word = found.group().replace("\0", "")
        ends[found.start() + len(word)] = found.end()
        return word.ljust(len(found.group()))

    return Masked(re.sub(r"\b\w+(?:\0+\w+)+", join, masked), ends)


def _not_code(source: Source, text: str) -> Iterator[tuple[TokenKind, int, int]]:
    search = _NOT_CODE.search
    end = 0
    while found := search(text, end):
        start, end = found.span()
        first = text[start]
        if first == "/":
            if text[start + 1] == "*":
                end = text.find("*/", end) + 2
                if end == 1:
                    raise source.error(start, "this comment is never closed")
            yield "comment", start, end
        elif first == '"':
            if text[start - 1] == "R":
                end = _raw_string_end(source, text, start) or end
            yield "literal", start, end
        elif first == "\\":
            yield "splice", start, end
        elif not _separates_digits(text, start):
            character = re.compile(_CHARACTER).match(text, start)
            end = character.end() if character else end
            yield "literal", start, end


def _raw_string_end(source: Source, text: str, quote: int) -> int | None:
    opening = re.compile(r'"([^\s()\\]{0,16})\(').match(text, quote)
    if not opening or not re.search(r"(?<!\w)(?:u8|[uUL])?R\Z", text[max(0, quote - 4) : quote]):
        return None
    closing = f'){opening.group(1)}"'
    end = text.find(closing, opening.end())
    if end < 0:
        raise source.error(quote, "this raw string is never closed")
    return end + len(closing)


def _separates_digits(text: str, quote: int) -> bool:
    if not (text[quote - 1 : quote].isalnum() and text[quote + 1 : quote + 2].isalnum()):
        return False
    backwards = text[max(0, quote - _LONGEST_NUMBER) : quote][::-1]
    return re.match(r"(?:\w|'(?=\w))*\d(?![\w'])", backwards) is not None
