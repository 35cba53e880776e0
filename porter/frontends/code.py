"""A file's code, with structure found on demand.

Nothing here parses C++. A rule asks where a word occurs, then looks around that place: the neighbouring
tokens, the matching bracket, the enclosing block. Each table is built in one pass the first time that it is
needed, so a file with nothing to translate costs little more than reading it, and broken syntax in one
place can't disturb another.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from porter.errors import PorterError
from porter.frontends.tokens import mask
from porter.source import Source

MAX_NESTING = 1000
LOOK_BACK = 400  # how far a rule reads back for the start of a statement; it keeps all rules linear

_WORD_CHARACTERS = "0123456789$ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_ONLY_WORDS = bytes(b if chr(b) in _WORD_CHARACTERS else ord("$" if b > 127 else " ") for b in range(256))
_NOT_BRACKETS = bytes(b for b in range(256) if chr(b) not in "([{}])")
_DEPTH_STEPS = bytes.maketrans(b"([{}])", b"\1\1\1\xff\xff\xff")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_SEARCHES_BEFORE_INDEXING = 100
_DIRECTIVE = re.compile(r"#[ \t]*(\w*)[ \t]*(.*)")
_NEXT_TOKEN = re.compile(r"\s*([\w$]+|::|->|##|\S)")


class Span(NamedTuple):
    start: int
    end: int


class Word(NamedTuple):
    """A token and its offset. The text is empty at the edge of a file or a directive."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier()


class Directive(NamedTuple):
    start: int
    end: int
    keyword: str
    operand: int  # the offset of what follows the keyword


class Macro(NamedTuple):
    name: str
    start: int  # of the name
    parameters: tuple[str, ...] | None  # None for an object-like macro
    body: Span


class _Brackets(NamedTuple):
    partners: dict[int, int]
    offsets: list[int]
    blocks: list[int]  # the innermost `{` still open after each of `offsets`, or -1


class Code:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text, self.spliced_words = mask(source)
        content = self.text.encode("latin-1")
        _check_nesting(source, content)
        self._spaced = f" {content.translate(_ONLY_WORDS).decode('ascii')} "
        self.words = frozenset(self._spaced.split())
        self.directives = list(self._find_directives())
        self._directive_starts = [directive.start for directive in self.directives]
        self._offsets: dict[str, list[int]] = {}

    def find(self, word: str) -> list[int]:
        """The offsets at which `word` stands as a whole word."""
        if word not in self.words:
            return []
        if word not in self._offsets:
            if len(self._offsets) >= _SEARCHES_BEFORE_INDEXING:
                self._index_all_words()
            else:
                self._offsets[word] = list(self._search(word))
        return self._offsets[word]

    def find_before(self, word: str, offset: int, most: int) -> list[int]:
        """The nearest occurrences before `offset`, nearest first."""
        offsets = self.find(word)
        last = bisect_left(offsets, offset)
        return offsets[max(0, last - most) : last][::-1]

    def occurrences(self, *words: str) -> Iterator[Word]:
        for word in words:
            if word in self.words:
                for start in self.find(word):
                    yield Word(word, start)

    def match(self, pattern: str, offset: int) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, offset)

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def after(self, offset: int) -> Word:
        """The first token from `offset` on. Directives are skipped, and never left."""
        found = _NEXT_TOKEN.match(self.text, offset)
        while found and self.text.find("\n", offset, found.start(1)) >= 0:
            if self.directive_at(offset):
                return Word("", offset)
            directive = self.directive_at(found.start(1))
            if not directive:
                break
            found = _NEXT_TOKEN.match(self.text, directive.end)
        return Word(found.group(1), found.start(1)) if found else Word("", len(self.text))

    def before(self, offset: int) -> Word:
        """The last token that ends by `offset`. Directives are skipped, and never left."""
        end = self._skip_space_backwards(offset)
        if self.text.find("\n", end, offset) >= 0:
            if self.directive_at(offset):
                return Word("", offset)
            while end and (directive := self.directive_at(end - 1)):
                end = self._skip_space_backwards(directive.start)
        start = self._spaced.rfind(" ", 0, end + 1)
        if start == end and end:
            start = end - 2 if self.text.endswith(("::", "->", "##"), 0, end) else end - 1
        return Word(self.text[start:end], start)

    def lead_in(self, offset: int) -> str:
        """The text from the start of the statement or macro body up to `offset`, without directives."""
        first = max(0, offset - LOOK_BACK)
        if directive := self.directive_at(offset):
            macro = self.macro_at(offset)
            first = max(first, macro.body.start if macro else directive.operand)
        elif directive := self.directive_at(first):
            first = directive.end
        text = self.text[first:offset]
        if "#" in text and not self.directive_at(offset):
            text = re.sub("#.*", "", text)
        return text[max(text.rfind(";"), text.rfind("{"), text.rfind("}")) + 1 :]

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self._directive_starts, offset) - 1
        return self.directives[index] if index >= 0 and offset <= self.directives[index].end else None

    def macro_at(self, offset: int) -> Macro | None:
        directive = self.directive_at(offset)
        return self.macros.get(directive.operand) if directive else None

    @cached_property
    def macros(self) -> dict[int, Macro]:
        """Each #define, by the offset of its name."""
        macros = {}
        for _, end, keyword, operand in self.directives:
            if keyword == "define" and (head := self.match(r"([\w$]+)(?:\(([^)\n]*)\))?", operand)):
                listed = head.group(2)
                parameters = None if listed is None else tuple(map(str.strip, listed.split(",")))
                macros[operand] = Macro(head.group(1), operand, parameters, Span(head.end(), end))
        return macros

    def partner(self, bracket: int) -> int | None:
        """The offset of the bracket that matches the one at `bracket`."""
        return self._brackets.partners.get(bracket)

    def block_at(self, offset: int) -> int | None:
        """The offset of the innermost `{` around `offset`."""
        index = bisect_left(self._brackets.offsets, offset) - 1
        block = self._brackets.blocks[index] if index >= 0 else -1
        return block if block >= 0 else None

    def brackets_after(self, offset: int, opener: str = "(") -> Span | None:
        """The brackets that open at the next token, with both of them."""
        token = self.after(offset)
        closing = self.partner(token.start) if token.text == opener else None
        return None if closing is None else Span(token.start, closing + 1)

    def items(self, brackets: Span) -> list[Span]:
        """What lies between the commas of a bracketed list, without surrounding space."""
        spans = []
        start = offset = brackets.start + 1
        last = brackets.end - 1
        separator = re.compile(r"[,(\[{]")
        while found := separator.search(self.text, offset, last):
            if found.group() == ",":
                spans.append(self._trimmed(start, found.start()))
                start = offset = found.end()
            else:
                offset = (self.partner(found.start()) or found.start()) + 1
        final = self._trimmed(start, last)
        return [*spans, final] if final.start < final.end else spans

    def _trimmed(self, start: int, end: int) -> Span:
        found = _NEXT_TOKEN.match(self.text, start, end)
        return Span(found.start(1), self._skip_space_backwards(end)) if found else Span(start, start)

    def _skip_space_backwards(self, end: int) -> int:
        while end:
            start = max(0, end - 64)
            if kept := len(self.text[start:end].rstrip()):
                return start + kept
            end = start
        return 0

    def _search(self, word: str) -> Iterator[int]:
        spaced, width = self._spaced, len(word)
        start = spaced.find(word)
        while start >= 0:
            if spaced[start - 1] == " " == spaced[start + width]:
                yield start - 1
            start = spaced.find(word, start + width)

    def _index_all_words(self) -> None:
        self._offsets = {word: [] for word in self.words}
        for found in re.finditer(r"\S+", self._spaced):
            self._offsets[found.group()].append(found.start() - 1)

    def _find_directives(self) -> Iterator[Directive]:
        text = self.text
        for found in _DIRECTIVE.finditer(text):
            start, end = found.span()
            if not text[text.rfind("\n", 0, start) + 1 : start].strip():
                yield Directive(start, end, found.group(1), found.start(2))

    @cached_property
    def _brackets(self) -> _Brackets:
        """Each directive is matched on its own, and each #else starts from where its #if did."""
        table = _Brackets({}, [], [])
        stack: list[int] = []
        at_if: list[list[int]] = []
        done = 0
        for start, end, keyword, _ in self.directives:
            self._match_brackets(table, stack, done, start)
            if keyword == "define":
                self._match_brackets(table, [], start, end)
                table.offsets.append(end)
                table.blocks.append(self._innermost_block(stack))
            elif keyword.startswith("if"):
                at_if.append(stack[-MAX_NESTING:])
            elif keyword.startswith("el") and at_if:
                stack = at_if[-1].copy()
            elif keyword == "endif" and at_if:
                at_if.pop()
            done = end
        self._match_brackets(table, stack, done, len(self.text))
        return table

    def _match_brackets(self, table: _Brackets, stack: list[int], start: int, end: int) -> None:
        text, partners = self.text, table.partners
        for found in re.compile(r"[(){}\[\]]").finditer(text, start, end):
            offset = found.start()
            bracket = text[offset]
            if bracket in "([{":
                stack.append(offset)
            else:
                while bracket == "}" and stack and text[stack[-1]] != "{":
                    stack.pop()
                if stack and text[stack[-1]] == _OPENERS[bracket]:
                    partners[offset] = opener = stack.pop()
                    partners[opener] = offset
            if bracket in "{}":
                table.offsets.append(offset)
                table.blocks.append(self._innermost_block(stack))

    def _innermost_block(self, stack: list[int]) -> int:
        for offset in reversed(stack):
            if self.text[offset] == "{":
                return offset
        return -1


def _check_nesting(source: Source, content: bytes) -> None:
    steps = content.translate(_DEPTH_STEPS, _NOT_BRACKETS).replace(b"\1\xff", b"")
    if len(steps) < MAX_NESTING:
        return
    depths = list(accumulate(memoryview(steps).cast("b")))
    if max(depths) - min(0, *depths) >= MAX_NESTING:
        raise PorterError(f"{source.path}: brackets nest deeper than the limit of {MAX_NESTING}")
