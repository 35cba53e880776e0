"""The names that `##` really forms, worked out from the uses of each macro."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from porter.frontends.code import Macro, Span, Word
from porter.frontends.tree import File

_DEEPEST_FORWARDING = 4


class Piece(NamedTuple):
    file: File
    word: Word


class Chain(NamedTuple):
    """Words joined by `##` in a macro's body."""

    file: File
    words: list[Word]
    expansions: list[list[Piece]]  # one for each use

    @property
    def formed(self) -> list[str]:
        return sorted({"".join(piece.word.text for piece in pieces) for pieces in self.expansions})


def find_chains(files: Collection[File]) -> Iterator[Chain]:
    uses = _MacroUses(files)
    for file in files:
        code = file.code
        if "##" not in code.text:
            continue
        for macro in code.macros.values():
            for chain in re.compile(r"\b\w+(?:[ \t]*##[ \t]*\w+)+").finditer(code.text, *macro.body):
                words = [
                    Word(m.group(), chain.start() + m.start()) for m in re.finditer(r"\w+", chain.group())
                ]
                yield Chain(file, words, list(uses.expand(macro, [Piece(file, word) for word in words], 0)))


class _MacroUses:
    def __init__(self, files: Collection[File]) -> None:
        self._files = files
        self._calls: dict[str, list[tuple[File, list[Span]]]] = {}
        # Macros that use one another can multiply without end; the work is held to the input's size.
        self._budget = 100_000 + sum(len(file.code.text) for file in files)

    def expand(self, macro: Macro, pieces: list[Piece], depth: int) -> Iterator[list[Piece]]:
        """The pieces with the macro's parameters replaced, once for each use of the macro."""
        parameters = macro.parameters or ()
        if not any(self._is_parameter(piece, macro) for piece in pieces):
            yield pieces
            return
        for file, arguments in self._uses_of(macro.name):
            self._budget -= len(pieces)
            if self._budget < 0:
                return
            given = dict(zip(parameters, arguments, strict=False))
            filled = [
                Piece(file, _argument(file, given.get(piece.word.text)))
                if self._is_parameter(piece, macro)
                else piece
                for piece in pieces
            ]
            outer = file.code.macro_at(arguments[0].start) if arguments else None
            if not outer:
                yield filled
            elif depth < _DEEPEST_FORWARDING:
                yield from self.expand(outer, filled, depth + 1)

    @staticmethod
    def _is_parameter(piece: Piece, macro: Macro) -> bool:
        word = piece.word
        return word.text in (macro.parameters or ()) and piece.file.code.macro_at(word.start) is macro

    def _uses_of(self, name: str) -> list[tuple[File, list[Span]]]:
        if name not in self._calls:
            self._calls[name] = [
                (file, file.code.items(brackets))
                for file in self._files
                for word in file.code.occurrences(name)
                if word.start not in file.code.macros and (brackets := file.code.brackets_after(word.end))
            ]
        return self._calls[name]


def _argument(file: File, span: Span | None) -> Word:
    """Only an argument's first token takes part in a paste that yields one name."""
    return file.code.after(span.start) if span and span.start < span.end else Word("", 0)
