"""What it takes to build a program: the facts that translation and checking both start from."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple

Language = Literal["cuda", "hip", "c++", "c", "opencl", "sycl", "metal"]
# The units of a port made with --double-as-float define this, so that a check knows their buffers' layout.
DOUBLE_AS_FLOAT = "PORTER_DOUBLE_AS_FLOAT"
# A unit that defines this has many kernels, of which a run launches one.
MANY_KERNELS = "PORTER_MANY_KERNELS"


class Unit(NamedTuple):
    """One translation unit. Paths are absolute."""

    path: Path
    language: Language
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # "NAME" or "NAME=VALUE"
    forced_includes: tuple[Path, ...] = ()
    standard: str | None = None  # such as "c++17"


class Program(NamedTuple):
    """Units that link into one executable, or a set of kernels if none of them has a `main`."""

    name: str
    root: Path  # the folder that the program expects to run in
    units: tuple[Unit, ...]
    openmp: bool = False
    libraries: tuple[str, ...] = ()  # the names after -l
    relocatable_device_code: bool = False
