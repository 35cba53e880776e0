"""What all readers of sources share: the user's options, and the words for what can't be used."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from porter.datasets.units import Kind
from porter.errors import PorterError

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


def printable(text: str) -> str:
    """A file's name or a message may hold bytes that are not UTF-8, which no table can store."""
    return text.encode(errors="backslashreplace").decode()


def without_folders(error: PorterError) -> str:
    """A message starts with its file's path, which is no part of a dataset."""
    place, colon, cause = str(error).partition(": ")
    return printable(os.path.basename(place) + colon + cause)
