"""Launch specs as a unit carries them: a text with one kernel's table, which names no file."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from porter.checker.kernels import spec
from porter.errors import PorterError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Table = Mapping[str, Any]
Tables = Mapping[str, Table]  # by kernel


def read(text: str, name: str) -> Tables:
    """Raises PorterError for one that the check would refuse, or that could not travel."""
    spec.parse(text, name)
    tables: Tables = tomllib.loads(text)["kernels"]
    return tables


def table_for(tables: Tables, kernel: str) -> Mapping[str, Any] | None:
    """A spec may leave out the namespace."""
    return tables.get(kernel, tables.get(kernel.rpartition("::")[2]))


def unknown_kernels(tables: Tables, kernels: Sequence[str]) -> list[str]:
    known = {name for kernel in kernels for name in (kernel, kernel.rpartition("::")[2])}
    return [name for name in tables if name not in known]


def written(kernel: str, table: Table | None) -> str | None:
    if not table:
        return None
    heading = f"kernels.{spec.as_key(kernel)}"
    nested = {key: value for key, value in table.items() if isinstance(value, dict) and value}
    lines = [f"version = {spec.VERSION}", "", f"[{heading}]"]
    lines += _entries({key: value for key, value in table.items() if key not in nested})
    for key, value in nested.items():
        lines += ["", f"[{heading}.{key}]", *_entries(value)]
    return "\n".join(lines) + "\n"


def _entries(table: Mapping[str, Any]) -> list[str]:
    return [f"{spec.as_key(key)} = {_value(value)}" for key, value in table.items()]


def _value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_entries(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, str | int):
        return json.dumps(value, ensure_ascii=False)
    raise PorterError(f"a launch spec can't hold {value!r}")
