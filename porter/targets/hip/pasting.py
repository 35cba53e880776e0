"""CUDA names that macros put together with ##.

The names that a paste really forms are worked out from the macro's uses. If swapping its prefix gives the
right HIP name for each, that is done. Otherwise the paste gets a prefix of its own, and porter_hip.h maps
each name that it forms.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.frontends.code import Macro, Span, Word
from porter.frontends.tree import File
from porter.mappings import hip_table
from porter.targets.hip import codes, names
from porter.targets.hip.context import Rewrite

_PREFIXES = {"cuda": "hip", "CUDA_": "HIP_", "CU_": "HIP_", "cu": "hip", "make_cuda": "make_hip"}
_DEEPEST_FORWARDING = 4


class _Piece(NamedTuple):
    rewrite: Rewrite
    word: Word


class Paste(NamedTuple):
    rewrite: Rewrite
    first: Word
    formed: list[str]


def find_pastes(rewrites: dict[File, Rewrite]) -> list[Paste]:
    """Pastes that form CUDA names, or look as if they would. Their pieces are claimed."""
    pastes = []
    uses = _MacroUses(rewrites)
    for rewrite in rewrites.values():
        code = rewrite.code
        if "##" not in code.text:
            continue
        for macro in code.macros.values():
            chains = re.compile(r"\b\w+(?:[ \t]*##[ \t]*\w+)+").finditer(code.text, *macro.body)
            for chain in chains:
                words = [
                    Word(m.group(), chain.start() + m.start()) for m in re.finditer(r"\w+", chain.group())
                ]
                expansions = list(uses.expand(macro, [_Piece(rewrite, word) for word in words], 0))
                formed = sorted({"".join(piece.word.text for piece in pieces) for pieces in expansions})
                if any(name in hip_table() for name in formed):
                    for piece in (piece for pieces in expansions for piece in pieces):
                        piece.rewrite.claimed.add(piece.word.start)
                elif formed or not re.match("cuda(?:[A-Z]|$)", words[0].text):
                    continue
                pastes.append(Paste(rewrite, words[0], formed))
    return pastes


def translate_paste(paste: Paste) -> None:
    rewrite, first, formed = paste
    if not formed:
        rewrite.rename(first, "hip" + first.text.removeprefix("cuda"))
        message = "no use of this macro was found, so only the prefix of the pasted name is translated"
        rewrite.report(codes.PASTED_NAME, first, message)
        return
    if rewrite.group.keeps_errors and any(_may_fail_unseen(name) for name in formed):
        message = "before ROCm 7, the next call that succeeds clears an error from a call that is named here"
        rewrite.report(codes.UNRECORDED_ERROR, first, message)
    ported = {name: _ported_name(rewrite, name, first) for name in formed}
    if all(name == new for name, new in ported.items()):
        return
    for old, new in _PREFIXES.items():
        if first.text.startswith(old) and all(hip == new + name[len(old) :] for name, hip in ported.items()):
            rewrite.rename(first, new + first.text[len(old) :])
            return
    rewrite.edits.insert(first.start, "ported_##")
    rewrite.helpers.add("")  # no stock part, but the file must include porter_hip.h
    for name, hip in ported.items():
        rewrite.group.header_lines[f"#define ported_{name} {hip}"] = None


def _may_fail_unseen(name: str) -> bool:
    """Whether a pasted name looks like a runtime function's. Calls of those don't record their errors."""
    pattern = r"cuda(?!Error|Success|Memcpy\w+To(?:Host|Device)$|\w+_t$)[A-Z]\w*"
    return name in hip_table() and name not in names.ERROR_READERS and re.fullmatch(pattern, name) is not None


def _ported_name(rewrite: Rewrite, name: str, place: Word) -> str:
    row = names.effective_row(rewrite, name)
    if not row or not names.accept_row(rewrite, row, place) or row.kind == "same":
        return name
    return row.hip


class _MacroUses:
    def __init__(self, rewrites: dict[File, Rewrite]) -> None:
        self._rewrites = rewrites
        self._calls: dict[str, list[tuple[Rewrite, list[Span]]]] = {}
        # Macros that use one another can multiply without end; the work is held to the input's size.
        self._budget = 100_000 + sum(len(file.code.text) for file in rewrites)

    def expand(self, macro: Macro, pieces: list[_Piece], depth: int) -> Iterator[list[_Piece]]:
        """The pieces with the macro's parameters replaced, once for each use of the macro."""
        parameters = macro.parameters or ()
        if not any(self._is_parameter(piece, macro) for piece in pieces):
            yield pieces
            return
        for rewrite, arguments in self._uses_of(macro.name):
            self._budget -= len(pieces)
            if self._budget < 0:
                return
            given = dict(zip(parameters, arguments, strict=False))
            filled = [
                _Piece(rewrite, _argument(rewrite, given.get(piece.word.text)))
                if self._is_parameter(piece, macro)
                else piece
                for piece in pieces
            ]
            outer = rewrite.code.macro_at(arguments[0].start) if arguments else None
            if not outer:
                yield filled
            elif depth < _DEEPEST_FORWARDING:
                yield from self.expand(outer, filled, depth + 1)

    @staticmethod
    def _is_parameter(piece: _Piece, macro: Macro) -> bool:
        word = piece.word
        return word.text in (macro.parameters or ()) and piece.rewrite.code.macro_at(word.start) is macro

    def _uses_of(self, name: str) -> list[tuple[Rewrite, list[Span]]]:
        if name not in self._calls:
            self._calls[name] = [
                (rewrite, rewrite.code.items(brackets))
                for rewrite in self._rewrites.values()
                for word in rewrite.code.occurrences(name)
                if word.start not in rewrite.code.macros
                and (brackets := rewrite.code.brackets_after(word.end))
            ]
        return self._calls[name]


def _argument(rewrite: Rewrite, span: Span | None) -> Word:
    """Only an argument's first token takes part in a paste that yields one name."""
    return rewrite.code.after(span.start) if span and span.start < span.end else Word("", 0)
