"""The nodes of operator graphs, from operators.tsv.

Each real operator is continuous and keeps values near 1, so a last bit never decides a result.

| Column | Meaning |
|---|---|
| needs | What must be known of `x`: that it takes both signs (`signed`), or is never negative |
| gives | What is then known: also `same` as before, or `mixed`, which is signed if `y` has enough values |
| flat | Many inputs give one output, so a maximum over the results would be a constant |
| operand | Names for `y`: a scalar with `=LOW..HIGH`, a tensor with `[]`, `[LOW..HIGH]`, `[full]`, `[flag]` |
"""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_OPERAND = re.compile(r"([\w|]+)(?:(=)|\[)(?:([\d.]+)\.\.([\d.]+)|(full|flag))?\]?")


@dataclass(frozen=True)
class Operand:
    names: tuple[str, ...]
    is_scalar: bool
    span: tuple[float, float] | None  # None for that of any input
    is_full: bool  # never broadcast
    is_flag: bool


@dataclass(frozen=True)
class Operator:
    name: str
    needs: str
    gives: str
    is_flat: bool
    operand: Operand | None
    expression: str

    def applied(self, x: str, y: str = "") -> str:
        return re.sub(r"\b[xy]\b", lambda name: x if name[0] == "x" else y, self.expression)


@cache
def operators(domain: str) -> tuple[Operator, ...]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        return tuple(
            Operator(
                row["name"],
                row["needs"],
                row["gives"],
                row["flat"] == "flat",
                _operand(row["operand"]),
                row["expression"],
            )
            for row in csv.DictReader(file, delimiter="\t")
            if row["domain"] == domain
        )


def _operand(text: str) -> Operand | None:
    found = _OPERAND.fullmatch(text)
    if found is None:
        return None
    names, scalar, low, high, kind = found.groups()
    span = (float(low), float(high)) if low else None
    return Operand(tuple(names.split("|")), bool(scalar), span, kind == "full", kind == "flag")
