"""threadIdx.x and its kin, where their type matters.

In ROCm 5 each is an empty object that converts to unsigned. printf would be handed the object, and `auto`
or a template would deduce its type.
"""

from __future__ import annotations

import re

from porter.frontends.code import Word
from porter.frontends.declarations import callee_around
from porter.frontends.tree import File
from porter.mappings import hip_table
from porter.targets.hip.context import Group, Rewrite

_COORDINATES = ("threadIdx", "blockIdx", "blockDim", "gridDim")


def convert_coordinates(rewrites: dict[File, Rewrite]) -> None:
    deduces: dict[str, bool] = {}
    for rewrite in rewrites.values():
        code = rewrite.code
        for word in code.occurrences(*_COORDINATES):
            alone = code.match(r"(\.[xyz])?\s*[,);]", word.end)
            previous = code.before(word.start).text if alone else ""
            if not alone or previous not in ("(", ",", "="):
                continue
            if previous == "=":
                needs_conversion = _initialises(rewrite, word, "auto" if alone.group(1) else "uint3")
            elif needs_conversion := bool(alone.group(1)):
                callee = callee_around(code, word.start)
                if callee not in deduces:
                    deduces[callee] = _depends_on_type(rewrite.group, callee)
                needs_conversion = deduces[callee]
            if needs_conversion and alone.group(1):
                rewrite.edits.insert(word.start, "unsigned(")
                rewrite.edits.insert(alone.end(1), ")")
            elif needs_conversion:
                rewrite.rename(word, f"make_uint3({word.text}.x, {word.text}.y, {word.text}.z)")


def _initialises(rewrite: Rewrite, word: Word, type_name: str) -> bool:
    return (
        type_name in rewrite.code.words
        and type_name in re.findall(r"\w+", rewrite.code.lead_in(word.start))[:3]
    )


def _is_overloaded(name: str) -> bool:
    """Of CUDA's functions, those of the math library can't choose an overload for such an object."""
    return name == "printf" or (
        name in hip_table() and not name.startswith(("make_", "atomic", "__", "dim3"))
    )


def _depends_on_type(group: Group, callee: str) -> bool:
    if not callee or _is_overloaded(callee):
        return bool(callee)
    if callee in group.macros:
        bodies = " ".join(file.code[macro.body] for file, macro in group.macros[callee])
        return any(_is_overloaded(name) for name in re.findall(r"\b(\w+)\s*\(", bodies))
    return any(
        "template" in file.code.lead_in(start) for file in group.files for start in file.code.find(callee)[:3]
    )
