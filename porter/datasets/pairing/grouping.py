"""Groups units so that many can share a compilation. That only affects the speed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from porter.datasets.units import Unit

_WINDOW = 512  # units that are sorted at a time
_BATCH = 48
_FIRST_BATCH = 8  # so that a long job soon has a result, and a measure of its speed
_INCLUDE = re.compile(r"#\s*include\s*(\S+)")
# What makes a port need helpers. Ports share a compilation only if theirs are the same.
_BUILT_IN = re.compile(r"\b(?:atomic[A-Z]\w+|__\w*[^\W_]|warpSize)\b")


def batches(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    """They depend on the order of `units` alone. A program is a batch of its own."""
    remaining, size = iter(units), _FIRST_BATCH
    while window := list(islice(remaining, size)):
        kernels = sorted((unit for unit in window if unit.kind == "kernel"), key=_needs)
        count = -(-len(kernels) // _BATCH)
        for at in range(count):
            yield kernels[at * len(kernels) // count : (at + 1) * len(kernels) // count]
        yield from ([unit] for unit in window if unit.kind != "kernel")
        size = _WINDOW


def _needs(unit: Unit) -> tuple[list[str], list[str]]:
    text = unit.files[unit.compiled[0]]
    return _INCLUDE.findall(text), sorted(set(_BUILT_IN.findall(text)) - {"__syncthreads"})
