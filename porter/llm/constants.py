"""The numbers that fix a program's sizes and seeds, and the same text with another value for one."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from porter.llm.functions import masked

_NUMBER = r"[1-9]\d{0,17}[uUlL]{0,3}"
_VALUE = rf"(?P<value>\(?{_NUMBER}(?:[ \t]*(?:<<|\*)[ \t]*{_NUMBER})*\)?)"
_DEFINITIONS = (
    re.compile(rf"^[ \t]*#[ \t]*define[ \t]+(?P<name>\w+)[ \t]+{_VALUE}[ \t]*$", re.M),
    re.compile(
        r"(?:\b(?:int|unsigned|long|short|auto|uint|\w+_t)(?:\s+const)?\s|[,{])\s*(?P<name>\w+)\s*=\s*"
        rf"(?:[^;?,]*\?[^;:]*(?:::[^;:]*)*:\s*)?{_VALUE}(?=\s*[,;}}])"
    ),
)
_LITERAL = re.compile(r"(?<![\w.])(?P<value>[1-9]\d{0,8})(?=[uUlL]*(?![\w.]))")
# A port may rightly count on these.
_OF_THE_DEVICE = re.compile(r"warp|wave|lane|bank|mask|align|thread|tile|^bs$|block_?(?!s)|^tpb$", re.I)
_WAVE_SIZES = (32, 64)
_SMALLEST = 4


class Constant(NamedTuple):
    name: str | None  # None for a literal, wherever it stands
    value: int

    def __str__(self) -> str:
        return f"`{self.name}`" if self.name else f"the literal {self.value}"

    def places(self, text: str) -> list[tuple[int, int]]:
        found = _definitions(text) if self.name else _literals(text)
        return sorted({span for constant, span in found if constant == self})

    def changed(self, text: str, value: int) -> str:
        for start, end in reversed(self.places(text)):
            suffix = re.search(r"[uUlL]+", text[start:end])
            text = f"{text[:start]}{value}{suffix[0] if suffix else ''}{text[end:]}"
        return text


def named(texts: Iterable[str]) -> list[Constant]:
    """The largest first."""
    found = {constant for text in texts for constant, _ in _definitions(text)}
    free = (one for one in found if one.value >= _SMALLEST and not _OF_THE_DEVICE.search(one.name or ""))
    return sorted(free, key=lambda one: (-one.value, one.name))


def unnamed(texts: Iterable[str]) -> list[Constant]:
    """The most frequent first."""
    counts = Counter(constant for text in texts for constant, _ in _literals(text))
    repeated = [one for one, count in counts.items() if count > 1 and one.value >= _SMALLEST]
    return sorted((one for one in repeated if one.value not in _WAVE_SIZES), key=lambda one: -counts[one])


def _definitions(text: str) -> Iterator[tuple[Constant, tuple[int, int]]]:
    code = masked(text)
    for found in (one for pattern in _DEFINITIONS for one in pattern.finditer(code)):
        first, *shifts = (math.prod(map(int, re.findall(r"\d+", one))) for one in found["value"].split("<<"))
        if found["value"].count("(") == found["value"].count(")") and sum(shifts) < 63:
            yield Constant(found["name"], first << sum(shifts)), found.span("value")


def _literals(text: str) -> Iterator[tuple[Constant, tuple[int, int]]]:
    return ((Constant(None, int(found[0])), found.span()) for found in _LITERAL.finditer(masked(text)))
