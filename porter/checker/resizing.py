"""Other sizes and seeds for a program, to try code on input that it can't have been fitted to."""

from __future__ import annotations

import math
import random
import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

_WHOLE_NUMBER = re.compile(r"(|-[\w-]+=|-[A-Za-z])(0|[1-9][0-9]{0,9})")
_FAR_BYTES, _MOST_GROWTH = 1 << 19, 64  # of the largest buffer


class NumericArgument(NamedTuple):
    """Such as `300`, `-n300` or `--size=300`."""

    value: int
    at: int
    flag: str

    def replaced(self, arguments: Sequence[str], value: int) -> tuple[str, ...]:
        return (*arguments[: self.at], f"{self.flag}{value}", *arguments[self.at + 1 :])


def numeric_arguments(arguments: Sequence[str]) -> list[NumericArgument]:
    found = enumerate(map(_WHOLE_NUMBER.fullmatch, arguments))
    return [NumericArgument(int(one[2]), at, one[1]) for at, one in found if one]


def fresh_seed() -> int:
    return 1 + secrets.randbelow(1 << 24)


def draw_factors(seed: int, name: object = "") -> tuple[float, float]:
    """One above 1 and one below, the same for the same seed and name."""
    chance = random.Random(f"{seed} {name}")
    return chance.uniform(1.125, 1.5), chance.uniform(0.6, 0.875)


def far_factor(size: int, buffers: Sequence[int], other: int, other_buffers: Sequence[int]) -> float | None:
    """For a size that takes many blocks, going by how the buffers' bytes grew from one size to another.

    None if they didn't, or are large already.
    """
    grown = [(old, new) for old, new in zip(buffers, other_buffers, strict=False) if 0 < old < new]
    if not grown or not 0 < size < other:
        return None
    old, new = max(grown)
    power = max(1.0, math.log(new / old) / math.log(other / size))
    factor: float = min(_FAR_BYTES / old, _MOST_GROWTH) ** (1 / power)
    return factor if factor > 2 else None


def near(size: int, factor: float) -> list[int]:
    """About that many times as large: from the size that shows most faults to the one most code takes.

    Each lies on the factor's side of `size`, so the list may be empty.
    """
    wanted = max(int(size * factor), size + 1) if factor > 1 else min(int(size * factor), size - 2)
    whole = size * max(2, round(factor)) if factor > 1 else size // 2
    values = dict.fromkeys((wanted | 1, (wanted // 16 | 1) * 16, whole))
    return [value for value in values if (value > size if factor > 1 else 0 < value < size)]
