"""What a struct's definition needs, in padding and attributes, for a C compiler to give it CUDA's layout."""

from __future__ import annotations

from typing import NamedTuple

from porter.ir.reporting import Unsupported
from porter.ir.types import UINT8, Array, Field, Struct, alignment_of, size_of
from porter.printing import codes


class Slot(NamedTuple):
    field: Field
    alignment: int | None = None  # if it must be stated
    is_padding: bool = False


class Layout(NamedTuple):
    slots: list[Slot]
    is_packed: bool
    alignment: int | None  # if it must be stated

    @property
    def is_plain(self) -> bool:
        return not (self.is_packed or any(slot.is_padding or slot.alignment for slot in self.slots))


def plan(struct: Struct) -> Layout:
    natural = max((alignment_of(member.type) for member in struct.fields), default=1)
    is_packed = natural > struct.alignment or any(
        member.offset % alignment_of(member.type) for member in struct.fields
    )
    slots: list[Slot] = []
    end, alignment = 0, 1
    for member in struct.fields:
        start = 0 if struct.is_union else end
        if member.offset < start or member.bits:
            message = f"`{member.name}` shares its bytes with another part of `{struct.name}`"
            raise Unsupported(codes.LAYOUT, message, struct.place)
        own = 1 if is_packed else alignment_of(member.type)
        needed = own
        while _rounded_up(start, needed) < member.offset and needed < struct.alignment:
            needed *= 2
        if _rounded_up(start, needed) != member.offset:
            slots.append(_padding(struct, start, member.offset))
            needed = own
        slots.append(Slot(member, needed if needed > own else None))
        end, alignment = max(end, member.offset + size_of(member.type)), max(alignment, needed)
    if end > struct.size:
        raise Unsupported(codes.LAYOUT, f"a part of `{struct.name}` reaches past its end", struct.place)
    if _rounded_up(end, struct.alignment) < struct.size:
        slots.append(_padding(struct, 0 if struct.is_union else end, struct.size))
    return Layout(slots, is_packed, struct.alignment if struct.alignment > alignment else None)


def _rounded_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _padding(struct: Struct, start: int, end: int) -> Slot:
    name = f"padding{start or ''}"
    while any(member.name == name for member in struct.fields):
        name += "_"
    return Slot(Field(name, UINT8 if end - start == 1 else Array(UINT8, end - start), start), is_padding=True)
