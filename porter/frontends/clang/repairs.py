"""Changes to the text that make clang accept what nvcc does.

Each keeps the length of what it replaces, so that places in clang's tree are still places in the user's file.
The words that are put in are macros of `porter_reader.h`.
"""

from __future__ import annotations

import re
from pathlib import Path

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
_INSTANTIATION = re.compile(rb"\btemplate\b(?!\s*<)")


def is_harmless(message: str) -> bool:
    return _HARMLESS.match(message) is not None


def by_text(path: Path, content: bytes) -> bytes:
    """The file in UTF-8 if it was wider, with the faults repaired that can be seen without clang."""
    source = Source(path, content)
    text = bytearray(source.text.encode("latin-1"))
    for offset in source.false_backslashes():
        if text[offset + 2 : offset + 3] in (b"\r", b"\n"):
            text[offset + 1] = ord("?")
    return _ASSEMBLY.sub(_mark_registers, _SPACED_LAUNCH.sub(_join_brackets, bytes(text)))


def _join_brackets(launch: re.Match[bytes]) -> bytes:
    """Editors turn `<<<` into `<< <`."""
    opening, closing = (b"".join(launch[at].split()) + re.sub(rb"\S", b"", launch[at]) for at in (1, 3))
    return opening + launch[2] + closing


def _mark_registers(statement: re.Match[bytes]) -> bytes:
    return _SPECIAL_REGISTER.sub(lambda found: b"%%" if found[0] == b"%%" else PERCENT.encode(), statement[0])


def leading_text(content: bytes, offset: int) -> bytes:
    """The part of a declaration before its name."""
    return content[max(content.rfind(mark, 0, offset) for mark in (b";", b"{", b"}")) + 1 : offset]


def by_error(content: bytes, offset: int, message: str, candidate: bytes) -> bytes:
    """The file with the cause of this error repaired, if it is one that nvcc lets pass.

    `candidate` is the text before the declaration that the error's first note is about.
    """
    declaration = leading_text(content, offset)
    start = offset - len(declaration)
    if message.startswith("initialization is not supported for __shared__"):
        if re.match(rb"\w+(?:\s*\[[^]]*\])*\s*[;,]", content[offset:]):  # by a constructor, which nvcc skips
            declaration = re.sub(rb"\bstatic\b", b"      ", declaration.replace(b"__shared__", b"__porter_s"))
    elif message.startswith("explicit instantiation of"):  # nvcc takes the qualifier from the template
        for qualifier, word in ((b"__global__", b"__port_g"), (b"__device__", b"__port_d")):
            if qualifier in candidate and qualifier not in declaration:
                declaration = _INSTANTIATION.sub(word, declaration)
    return content[:start] + declaration + content[offset:]
