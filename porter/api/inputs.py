"""The options that say how to read a program, which translating and checking share."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from porter import builds
from porter.builds.build import Build, Dialect
from porter.errors import PorterError

StrPath = str | os.PathLike[str]


class Input(NamedTuple):
    path: Path
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    build_dir: Path | None = None

    def find_programs(self, dialect: Dialect = "cuda") -> Build:
        return builds.find_programs(
            self.path, self.include_dirs, self.defines, self.build_dir, dialect=dialect
        )


def given(
    path: StrPath, include_dirs: Sequence[StrPath], defines: Sequence[str], build_dir: StrPath | None
) -> Input:
    require_lists(include_dirs=include_dirs, defines=defines)
    folders = tuple(map(as_path, include_dirs))
    return Input(as_path(path), folders, tuple(defines), None if build_dir is None else as_path(build_dir))


def as_path(path: StrPath) -> Path:
    """Path("") is the current folder, which an unset shell variable must not come to mean."""
    if not os.fspath(path):
        raise PorterError("a path is empty")
    return Path(path)


def require_lists(**options: object) -> None:
    for name, value in options.items():
        if isinstance(value, str | os.PathLike):
            raise PorterError(f"{name} takes a list, such as [{value!r}]")
