"""Changes to the text that make clang accept what nvcc does.

Each keeps the length of what it replaces, so that places in clang's tree are still places in the user's file.
Where more is needed, a word becomes a macro of its own length, whose name starts with `$`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from porter.source import Source

PERCENT = "`"  # stands for a `%` in PTX that nvcc lets go without a second one

# Clang reports these and still builds the right tree.
_HARMLESS = re.compile(
    r"expected a for, while, or do-while loop to follow|invalid value '.*'; must be positive"
    r"|(?:duplicate|incompatible) directives '|cannot jump from (?:this goto|switch) statement"
)
_SPACED_LAUNCH = re.compile(rb"(?<!operator)(?<!operator )(<\s*<\s*<)([^;{}]*?)(>\s*>\s*>)(?=[\s\\]*\()")
_ASSEMBLY = re.compile(  # up to its operands
    rb"\b(?:__)?asm(?:__)?(?:\s|\\\r?\n|volatile|__volatile__)*\("
    rb"""(?:"(?:\\.|[^"\\\n])*"|//[^\n]*\n|/(?!/)|[^":;/])*:""",
    re.DOTALL,
)
_SPECIAL_REGISTER = re.compile(rb"%%|%(?=[A-Za-z_])")
_LONE_NAME = re.compile(rb"(?:[(,=?]|\breturn\b)\s*([A-Za-z_]\w*)\s*\Z")  # a whole left operand
_QUALIFIERS_DIFFER = re.compile(
    r"out-of-line definition of .* does not match|(?!.*__global__).* function .* cannot overload "
)
_NOT_SPECIFIERS = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|^[ \t]*#[^\n]*|\btemplate\s*<(?:[^<>]|<[^<>]*>)*>|\b\w+\s*:(?!:)|"\w+\"""",
    re.DOTALL | re.MULTILINE,
)


class Spot(NamedTuple):
    path: str
    offset: int


def is_harmless(message: str) -> bool:
    return _HARMLESS.match(message) is not None


def by_text(path: Path, content: bytes) -> bytes:
    """The file in UTF-8 if it was wider, with the faults repaired that can be seen without clang."""
    source = Source(path, content)
    text = bytearray(source.text.encode("latin-1"))
    for offset in source.false_backslashes():
        if text.startswith((b"\r", b"\n"), offset + 2):
            text[offset + 1] = ord("?")
    return _ASSEMBLY.sub(_mark_registers, _SPACED_LAUNCH.sub(_join_brackets, bytes(text)))


def _join_brackets(launch: re.Match[bytes]) -> bytes:
    """Editors turn `<<<` into `<< <`."""
    opening, closing = (b"".join(launch[at].split()) + re.sub(rb"\S", b"", launch[at]) for at in (1, 3))
    return opening + launch[2] + closing


def _mark_registers(statement: re.Match[bytes]) -> bytes:
    return _SPECIAL_REGISTER.sub(lambda found: b"%%" if found[0] == b"%%" else PERCENT.encode(), statement[0])


class Repairs:
    """The texts that clang reads in place of the user's files, and the macros that they use."""

    def __init__(self) -> None:
        self.texts: dict[str, bytes] = {}
        self.macros: dict[bytes, bytes] = {}

    def answer(self, message: str, spot: Spot, notes: Sequence[Spot]) -> None:
        """Removes the cause of an error, if it is one that nvcc lets pass."""
        if spot.path not in self.texts:
            return
        notes = [note for note in notes if note.path in self.texts]
        after = self.texts[spot.path][spot.offset :]
        if message.startswith("initialization is not supported for __shared__"):
            if re.match(rb"\w+(?:\s*\[[^]]*\])*\s*[;,]", after):  # by a constructor, which nvcc does not call
                self._replace_word(spot, rb"static", b"")
                self._replace_word(spot, rb"__shared__", b'__attribute__((annotate("shared")))')
        elif message.endswith("cannot be 'extern'") and (length := re.match(rb"[^;=[]*\[([^]\n]*)\]", after)):
            self._overwrite(spot.path, spot.offset + length.start(1), b" " * len(length[1]))
        elif message.startswith("ordered comparison between pointer and zero"):
            if zero := re.match(rb"[<>]=?\s*(0|NULL|nullptr)\b(?!\.)", after):
                self._expand(Spot(spot.path, spot.offset + zero.start(1)), zero[1], b"((void*)0)")
        elif message == "arithmetic on a pointer to void" and re.match(rb"[-+](?![-+=])", after):
            line = self.texts[spot.path].rfind(b"\n", 0, spot.offset) + 1
            if name := _LONE_NAME.search(self.texts[spot.path], line, spot.offset):
                self._expand(Spot(spot.path, name.start(1)), name[1], b"((char*)%s)" % name[1])
        elif message.startswith("explicit instantiation of"):  # nvcc takes the qualifier from the template
            template = b"".join(map(self._before_name, notes))
            for qualifier in (b"__global__", b"__device__"):
                if qualifier in template and qualifier not in self._before_name(spot):
                    self._replace_word(spot, rb"template", b"template " + qualifier)
        elif (
            _QUALIFIERS_DIFFER.match(message) and notes
        ):  # nvcc gives a function those of all its declarations
            for declaration in (spot, *notes):
                self._replace_word(
                    declaration, rb"(?!template\b|extern\b)[A-Za-z_]\w*", b"__host__ __device__ \\g<0>"
                )

    def _before_name(self, name: Spot) -> bytes:
        """The start of a declaration, with comments, directives and template parameters blank."""
        text = self.texts[name.path]
        start = max(text.rfind(mark, 0, name.offset) for mark in (b";", b"{", b"}")) + 1
        line = text.rfind(b"\n", 0, start) + 1
        blanked = _NOT_SPECIFIERS.sub(lambda found: b" " * len(found[0]), text[line : name.offset])
        return blanked[start - line :]

    def _replace_word(self, name: Spot, pattern: bytes, expansion: bytes) -> None:
        """Puts a macro in place of the first such word of a declaration."""
        before = self._before_name(name)
        word = re.search(rb"\b%s\b" % pattern, before)
        if word is None or b"$" in before:
            return
        start = Spot(name.path, name.offset - len(before) + word.start())
        self._expand(start, word[0], word.expand(expansion))

    def _expand(self, start: Spot, word: bytes, expansion: bytes) -> None:
        if replacement := self._macro_for(expansion, len(word)):
            self._overwrite(start.path, start.offset, replacement)

    def _macro_for(self, body: bytes, length: int) -> bytes | None:
        if not body:
            return b" " * length
        for count in range(len(self.macros) + 1):
            name = f"${count or ''}".ljust(length, "_").encode()
            if len(name) == length and self.macros.setdefault(name, body) == body:
                return name
        return None

    def _overwrite(self, path: str, offset: int, new: bytes) -> None:
        text = self.texts[path]
        self.texts[path] = text[:offset] + new + text[offset + len(new) :]
