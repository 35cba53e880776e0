"""The case file: one launch of one kernel, with all that it is given.

Numbers are 64-bit and little-endian. A text or a blob is its length and then its bytes.

    "PORTCASE", version, the kernel's number in the harness, its name, its C++ expression,
    grid x y z, block x y z, dynamic shared bytes, the count of items, and then for each item:
    kind, name, layout, offset, data

The parameters come first, in order. include/harness/case.h reads the same format.
"""

from __future__ import annotations

import struct
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, get_args

from porter.errors import PorterError

FILE_NAME = "porter.case"

_MAGIC, _VERSION = b"PORTCASE", 1

Kind = Literal["value", "buffer", "variable"]
Shape = tuple[int, ...]  # x, y and z


class Item(NamedTuple):
    kind: Kind
    name: str
    layout: str  # of one element, as in a trace; empty if unknown
    offset: int  # the kernel's pointer leads this many bytes into the buffer
    data: bytes  # a variable with none keeps the value that the source gives it


class Case(NamedTuple):
    number: int
    kernel: str  # as a trace names it, without namespace or template arguments
    expression: str  # such as `ops::scale<float>`
    grid: Shape
    block: Shape
    shared_bytes: int
    items: tuple[Item, ...]


def write(case: Case, path: Path) -> None:
    with path.open("wb") as file:
        file.write(_MAGIC)
        _put(file, _VERSION, case.number, case.kernel.encode(), case.expression.encode())
        _put(file, *case.grid, *case.block, case.shared_bytes, len(case.items))
        for item in case.items:
            kind = get_args(Kind).index(item.kind)
            _put(file, kind, item.name.encode(), item.layout.encode(), item.offset, item.data)


def read(path: Path) -> Case:
    try:
        with path.open("rb") as file:
            return _Reader(file, path.stat().st_size).case()
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise PorterError(f"{path}: can't read this as a case file of version {_VERSION}") from error


def _put(file: BinaryIO, *fields: int | bytes) -> None:
    for field in fields:
        file.write(struct.pack("<Q", field if isinstance(field, int) else len(field)))
        if isinstance(field, bytes):
            file.write(field)


class _Reader:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._size = size

    def case(self) -> Case:
        if self._file.read(len(_MAGIC)) != _MAGIC or self._number() != _VERSION:
            raise ValueError("another format")
        number, kernel, expression = self._number(), self._blob().decode(), self._blob().decode()
        grid, block = (tuple(self._number() for _ in "xyz") for _ in range(2))
        shared_bytes, count = self._number(), self._number()
        items = tuple(self._item() for _ in range(count))
        return Case(number, kernel, expression, grid, block, shared_bytes, items)

    def _item(self) -> Item:
        kind = get_args(Kind)[self._number()]
        return Item(kind, self._blob().decode(), self._blob().decode(), self._number(), self._blob())

    def _number(self) -> int:
        return int(struct.unpack("<Q", self._file.read(8))[0])

    def _blob(self) -> bytes:
        length = self._number()
        if length > self._size - self._file.tell():
            raise ValueError("cut short")
        return self._file.read(length)
