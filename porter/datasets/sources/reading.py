"""The user's options for reading sources, checked."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from porter.datasets.units import Kind

UNREADABLE = "the source can't be read"
BAD_SPEC = "the launch spec can't be used"
NO_KERNEL = "there is no kernel and no main"
FOREIGN_INCLUDE = "it includes a file that a dataset can't hold"


class Reading(NamedTuple):
    columns: Mapping[str, str]
    arguments: Mapping[str, tuple[str, ...]]  # by the names of programs
    licence: str | None
    kinds: tuple[Kind, ...]
    include_dirs: tuple[Path, ...]
    defines: tuple[str, ...]
    leave_out: tuple[Path, ...]
