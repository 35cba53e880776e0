"""What a dataset is built from. A unit holds texts and no paths, so that it can go to another machine."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Kind = Literal["kernel", "program"]


@dataclass(frozen=True)
class Origin:
    """Where a unit came from. `path` is relative to `source`, which is a name and never a local path."""

    source: str
    path: str
    url: str | None = None
    revision: str | None = None
    licence: str | None = None
    generator: str | None = None  # the model that wrote it


@dataclass(frozen=True)
class Unit:
    """A whole program, or one kernel with all that it needs to compile."""

    kind: Kind
    name: str
    files: Mapping[str, str]  # by relative name, headers included
    compiled: tuple[str, ...]  # the translation units among them; the first is the main file
    origin: Origin
    group: str  # the family or repository, which stays in one split
    spec: str | None = None  # a launch spec, if the source has one
    arguments: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # the rest of how a program is built, as `build_flags` spells it


@dataclass(frozen=True)
class Unusable:
    """A piece of a source that gives no unit, such as a malformed row."""

    name: str
    origin: Origin
    cause: str  # a short phrase that is the same for all of its kind
    detail: str = ""
