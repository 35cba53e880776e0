"""Groups units so that many can share a compilation. That only affects the speed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from porter.datasets.units import Unit
from porter.mappings.sycl_device import device_table
from porter.mappings.table import hip_table

_WINDOW = 1536  # kernels that are sorted at a time
_FIRST_WINDOW = 8  # so that a long job soon has a result, and a measure of its speed
_BATCH = 48
_INCLUDE = re.compile(r"#\s*include\s*(\S+)")
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_BUILT_IN = re.compile(r"__\w*[^\W_]|warpSize|(?:make_)?u?(?:char|short|int|long|float|double)[1-4]")


def batches(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    """They depend on the order of `units` alone. A program is a batch of its own."""
    window: list[Unit] = []
    size = _FIRST_WINDOW
    for unit in units:
        if unit.kind != "kernel":
            yield [unit]
            continue
        window.append(unit)
        if len(window) == size:
            yield from _packed(window)
            window, size = [], _WINDOW
    yield from _packed(window)


def _packed(kernels: Sequence[Unit]) -> Iterator[list[Unit]]:
    """Those with the same needs are parted only if they are too many."""
    batch: list[Unit] = []
    with_needs = sorted(((_needs(unit), unit) for unit in kernels), key=lambda pair: pair[0])
    for _, pairs in groupby(with_needs, key=lambda pair: pair[0]):
        alike = [unit for _, unit in pairs]
        count = -(-len(alike) // _BATCH)
        for at in range(count):
            part = alike[at * len(alike) // count : (at + 1) * len(alike) // count]
            if len(batch) + len(part) > _BATCH:
                yield batch
                batch = []
            batch += part
    yield from [batch] * bool(batch)


def _needs(unit: Unit) -> tuple[list[str], list[str]]:
    """A guess at its ports' helpers, which must mostly be those of the ports that they are built with."""
    text, table = _COMMENT.sub("", unit.files[unit.compiled[0]]), device_table()
    helpers = set()
    for word in set(re.findall(r"\w+", text)) - {"__syncthreads"}:
        if word in hip_table() and hip_table()[word].helper:
            helpers.add(word)
        elif row := table.get(word):
            helpers.add("" if row.forms else row.helper)
        elif _BUILT_IN.fullmatch(word):
            helpers.add(word)
    return _INCLUDE.findall(text), sorted(helpers - {""})
