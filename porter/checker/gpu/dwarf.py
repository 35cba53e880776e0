"""Reads functions, variables and their types from debug information, as binutils' readelf prints it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

_MOST_FIELDS = 64
_LINE = re.compile(
    r"^ <(\d+)><([0-9a-f]+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)"
    r"|^ +<[0-9a-f]+> +DW_AT_(name|linkage_name|type|byte_size|bit_size|encoding|low_pc|location|count"
    r"|upper_bound|data_member_location|abstract_origin|specification|declaration) *: (.*)",
    re.M,
)
_FORM = re.compile(r"(?:\([^()]*\):? )*")
_ALIASES = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_KINDS = {2: "u", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u", 16: "u"}  # by DW_AT_encoding
# These keep their bits in integers.
_SMALL_FLOATS = re.compile(r"(?P<f>__half2?(_raw)?)|(?P<b>(__nv_|__hip_|hip_)bfloat162?(_raw)?|__bf16)")


class Field(NamedTuple):
    code: str  # such as "f4"
    offset: int


class _NoLayout(Exception):
    pass


@dataclass(eq=False)
class Entry:
    tag: str
    index: dict[int, Entry] = field(repr=False)
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Entry] = field(default_factory=list, repr=False)

    def text(self, name: str) -> str | None:
        """A definition leaves what it can to its declaration."""
        if name in self.attributes:
            value = self.attributes[name]
            return value[len(_FORM.match(value)[0]) :]  # type: ignore[index]
        source = self.follow("abstract_origin") or self.follow("specification")
        return source.text(name) if source else None

    def number(self, name: str) -> int | None:
        found = re.match(r"<?(0x[0-9a-f]+|\d+)\b(?! byte block)", self.text(name) or "")
        return int(found[1], 0) if found else None

    def follow(self, name: str) -> Entry | None:
        return self.index.get(self.number(name) or -1) if name in self.attributes else None

    @property
    def address(self) -> int | None:
        if self.tag == "subprogram":
            return self.number("low_pc")
        found = re.search(r"\(DW_OP_addr: ([0-9a-f]+)\)", self.attributes.get("location", ""))
        return int(found[1], 16) if found else None

    @property
    def type(self) -> Entry | None:
        """Without aliases and qualifiers. None is void."""
        found = self.index.get(self.number("type") or -1)
        return found.type if found and found.tag in _ALIASES else found

    @property
    def parameters(self) -> Iterator[Entry]:
        for child in (self.follow("abstract_origin") or self).children:
            if child.tag == "GNU_formal_parameter_pack":
                yield from child.parameters
            elif child.tag == "formal_parameter":
                yield child

    @property
    def size(self) -> int:
        """Of a type; 0 if unknown."""
        if self.tag == "pointer_type":
            return 8
        element = self.type if self.tag == "array_type" else None
        return self.number("byte_size") or (self._length * element.size if element else 0)

    @property
    def layout(self) -> str:
        """Of a type's elements, as a trace gives it; empty if unknown."""
        if self.tag == "array_type":
            return self.type.layout if self.type else ""
        try:
            fields = ",".join(f"{code}@{offset}" for code, offset in self._fields())
        except _NoLayout:
            return ""
        return f"{self.size}:{fields}" if fields else ""

    @property
    def _length(self) -> int:
        ranges = [child for child in self.children if child.tag == "subrange_type"]
        bounds = [(one.number("count"), one.number("upper_bound")) for one in ranges]
        return prod(count or (0 if last is None else last + 1) for count, last in bounds)

    def _fields(self) -> list[Field]:
        if small := _SMALL_FLOATS.fullmatch(self.text("name") or ""):
            return [Field("f2" if small["f"] else "b2", offset) for offset in range(0, self.size, 2)]
        match self.tag:
            case "pointer_type":
                return [Field("p8", 0)]
            case "enumeration_type":
                return [Field(f"u{self.size}", 0)]
            case "base_type" if self.number("encoding") in _KINDS and self.size <= 8:
                return [Field(f"{_KINDS[self.number('encoding') or 0]}{self.size}", 0)]
            case "array_type" if self.type and self._length <= _MOST_FIELDS:
                return _joined([(self.type, at * self.type.size) for at in range(self._length)])
            case "structure_type" | "class_type" if self.size:
                return _joined(self._members())
            case "union_type":  # as HIP's vectors are; it has a layout if its members agree
                views = sorted((_joined([member]) for member in self._members()), key=len)
                if views and all(set(view) <= set(views[-1]) for view in views):
                    return views[-1]
        raise _NoLayout

    def _members(self) -> list[tuple[Entry, int]]:
        members = []
        for child in self.children:
            if child.tag in ("member", "inheritance") and "declaration" not in child.attributes:
                if child.type is None or "bit_size" in child.attributes:
                    raise _NoLayout
                members.append((child.type, child.number("data_member_location") or 0))
        return members


def _joined(parts: list[tuple[Entry, int]]) -> list[Field]:
    fields = [Field(code, start + offset) for part, start in parts for code, offset in part._fields()]
    if len(fields) > _MOST_FIELDS:
        raise _NoLayout
    return fields


def parse(dump: str) -> list[Entry]:
    """All the entries in the output of `readelf --debug-dump=info`."""
    index: dict[int, Entry] = {}
    nesting: list[Entry] = []
    for depth, offset, tag, attribute, value in _LINE.findall(dump):
        if attribute:
            nesting[-1].attributes[attribute] = value
            continue
        entry = index[int(offset, 16)] = Entry(tag, index)
        del nesting[int(depth) :]
        if nesting:
            nesting[-1].children.append(entry)
        nesting.append(entry)
    return list(index.values())
