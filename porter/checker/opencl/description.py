"""Reads NAME.kernels.json, which says how a port's kernels are built and what they take."""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from porter.checker.compiler import BuildError
from porter.program import Unit

Description = dict[str, Any]

_SCHEMA = 1


def place_of(source: Path) -> Path:
    return source.with_suffix(".kernels.json")


def read(source: Path) -> Description | None:
    """None for a .cl that has none, as one written by hand. Raises BuildError."""
    path = place_of(source)
    if not path.exists():
        return None
    try:
        described: Description = json.loads(path.read_bytes())
        if described["schema"] != _SCHEMA:
            raise ValueError(f"its schema is not {_SCHEMA}")
        _require_fields(described)
    except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
        why = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise BuildError(f"{path.name} is damaged", f"{path}: {why}") from error
    return described


def build_options(unit: Unit, features: Collection[str]) -> list[str]:
    """For a device with those features."""
    described = read(unit.path)
    if described is None:
        folders = (unit.path.parent, *unit.include_dirs)
        return [*(f"-I{folder}" for folder in folders), *(f"-D{define}" for define in unit.defines)]
    optional = described["options_if_supported"]
    return [*described["build_options"], *(one for name in features for one in optional.get(name, ()))]


def missing_features(source: Path, features: Collection[str]) -> list[str]:
    described = read(source)
    return [name for name in described["features"] if name not in features] if described else []


def _require_fields(described: Description) -> None:
    def require(record: dict[str, Any], **kinds: type) -> None:
        for name, kind in kinds.items():
            if not isinstance(record[name], kind):
                raise ValueError(f"`{name}` is not a {kind.__name__}")

    require(described, features=list, build_options=list, options_if_supported=dict)
    require(described, kernels=list, variables=list)
    for variable in described["variables"]:
        require(variable, name=str, size=int)
    for kernel in described["kernels"]:
        require(kernel, name=str, source_name=str, template_arguments=list, arguments=list)
        for argument in kernel["arguments"]:
            require(argument, name=str, kind=str)
