"""Reads the tables of what CUDA's device functions become in OpenCL C. The columns are:

    names      CUDA's names. One that ends in `_r?` stands for `_rn`, `_rz`, `_ru` and `_rd`
    arguments  a pattern for each leading argument: OpenCL's names of types joined by `|`, or `any`, with
               `*` before what a pointer points to. The first row that matches is taken
    opencl     the expression, with {0} and on for the arguments; `-` if there is none
    notes      features that the device needs, `atomic` if the pointer must be global or local, and keys
               of device_advice.tsv: the reason for a `-`, or else a warning

In an expression, TYPE is the type of the first argument or of what it points to, and RESULT the result's.
SPACE and OTHER are the address spaces of the first two pointers, and MODE is the rounding, such as `rtz`.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "opencl"
_FILES = ("device", "device_packed", "float16", "warp")
_MODES = {"n": "rte", "z": "rtz", "u": "rtp", "d": "rtn"}


class Row(NamedTuple):
    arguments: tuple[str, ...]
    opencl: str  # empty if there is none
    notes: tuple[str, ...]


@cache
def device_table() -> Mapping[str, list[Row]]:
    table: dict[str, list[Row]] = {}
    for file in _FILES:
        for names, arguments, opencl, notes, *_ in _lines(file):
            row = Row(tuple(arguments.split()), "" if opencl == "-" else opencl, tuple(notes.split()))
            for name in names.split():
                if name.endswith("_r?"):
                    for letter, mode in _MODES.items():
                        rounded = row._replace(opencl=row.opencl.replace("MODE", mode))
                        table.setdefault(name[:-1] + letter, []).append(rounded)
                else:
                    table.setdefault(name, []).append(row)
    return table


@cache
def device_advice() -> Mapping[str, str]:
    return {key: text for key, text, *_ in _lines("device_advice")}


def _lines(file: str) -> Iterator[list[str]]:
    for line in (_FOLDER / f"{file}.tsv").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield (line + "\t" * 3).split("\t")
