"""The targets that porter can translate to."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from porter.builds.build import Dialect
from porter.errors import PorterError
from porter.output import cmake
from porter.port import Port
from porter.program import Program
from porter.targets import hip


class Target(NamedTuple):
    name: str
    dialect: Dialect  # what a candidate's sources are read as
    translate: Callable[[Path, Sequence[Program], Sequence[Path]], Port]
    render_cmake: Callable[[Sequence[Program], Collection[str]], bytes]


TARGETS = {"hip": Target("hip", "hip", hip.translate, cmake.render)}

_PLANNED = ("sycl", "opencl", "metal", "cpu", "cuda")


def find(name: str) -> Target:
    if name.lower() in TARGETS:
        return TARGETS[name.lower()]
    problem = "is not available in this version" if name.lower() in _PLANNED else "is unknown"
    raise PorterError(f"the target {name!r} {problem}; available: {', '.join(TARGETS)}")
