"""Reads a target's table of what CUDA's names become in host code, such as opencl/runtime.tsv.

name     the CUDA name; one that ends in `*` stands for all that begin so, and gives only advice
ported   what to write; `=` for the same name, `-` for nothing
kind     empty for a name; `specifier`, `attribute` (it has arguments) or `compiler` (a macro of nvcc's)
headers  those of which the program must include one, if nvcc doesn't declare the name unasked
note     how it is done, for `porter explain`
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple


class HostRow(NamedTuple):
    ported: str
    kind: str
    headers: tuple[str, ...]
    note: str


@cache
def host_table(target: str) -> Mapping[str, HostRow]:
    rows = {}
    for line in (Path(__file__).parent / target / "runtime.tsv").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, ported, kind, headers, note = (line + "\t" * 4).split("\t")[:5]
            rows[name] = HostRow({"=": name, "-": ""}.get(ported, ported), kind, tuple(headers.split()), note)
    return rows


@cache
def unknown_properties(target: str) -> Mapping[str, str]:
    """Whether each is `assumed` or `absent`."""
    lines = (Path(__file__).parent / target / "properties.tsv").read_text(encoding="utf-8").splitlines()
    return {line.split()[0]: line.split()[1] for line in lines if line and not line.startswith("#")}


def advice_for(table: Mapping[str, HostRow], name: str) -> str:
    """What to do about a name that has no row."""
    patterns = (f"{name[:length]}*" for length in range(len(name), 0, -1))
    return next((table[pattern].note for pattern in patterns if pattern in table), "")
