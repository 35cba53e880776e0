"""Types. Sizes and alignments are CUDA's on a 64-bit host. Structs compare by identity, the rest by value."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Space = Literal["global", "shared", "constant", "private"]


class Place(NamedTuple):
    """A span of a source file, in bytes. Code from a macro has the span of the macro's use."""

    path: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Void:
    pass


@dataclass(frozen=True, slots=True)
class Scalar:
    """A number. An enum is its underlying integer, and `char` is signed."""

    kind: Literal["bool", "signed", "unsigned", "float"]
    size: int
    alias: str | None = field(default=None, compare=False)  # the user's typedef or enum, such as `Real`


@dataclass(frozen=True, slots=True)
class Pointer:
    """`space`, `const` and `volatile` describe what it points to. Only source IR leaves `space` open."""

    to: Type
    space: Space | None = None
    const: bool = False
    volatile: bool = False
    restrict: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Reference:
    """Source IR only, as the type of a variable, field or result. No expression has this type."""

    to: Type
    const: bool = False
    volatile: bool = False


@dataclass(frozen=True, slots=True)
class Array:
    of: Type
    length: int | None  # None for dynamic shared memory, and behind a pointer
    length_name: str | None = field(default=None, compare=False)  # the `Constant` that the source gave


@dataclass(frozen=True, slots=True)
class Signature:
    """Source IR only: what a function pointer points to."""

    result: Type
    parameters: tuple[Type, ...]


@dataclass(eq=False, slots=True)
class Field:
    name: str
    type: Type
    offset: int  # in bytes
    is_base: bool = False
    bits: tuple[int, int] | None = None  # source IR only: a bit-field's first bit from `offset`, and width
    comment: str = ""


@dataclass(eq=False, slots=True)
class Struct:
    """A struct, class, union or closure. Bases are fields, but for empty ones, which take no room."""

    name: str
    size: int
    alignment: int
    fields: list[Field] = field(default_factory=list, repr=False)
    is_union: bool = False
    scope: tuple[str, ...] = ()  # the namespaces and classes around it
    template_arguments: tuple[str, ...] = ()
    builtin: str | None = None  # CUDA's name, such as `float4` or `__half`: a target may have its own
    comments: tuple[str, ...] = ()
    place: Place | None = None
    may_alias: bool = False  # objects of other types are reached through pointers to it
    is_closure: bool = False


Type = Void | Scalar | Pointer | Reference | Array | Signature | Struct

VOID = Void()
BOOL = Scalar("bool", 1)
INT8, INT16, INT32, INT64 = (Scalar("signed", size) for size in (1, 2, 4, 8))
UINT8, UINT16, UINT32, UINT64 = (Scalar("unsigned", size) for size in (1, 2, 4, 8))
FLOAT32, FLOAT64 = Scalar("float", 4), Scalar("float", 8)
POINTER_SIZE = 8


def size_of(type_: Type) -> int:
    match type_:
        case Scalar() | Struct():
            return type_.size
        case Array():
            return size_of(type_.of) * (type_.length or 0)
        case Pointer() | Reference():
            return POINTER_SIZE
    return 1


def alignment_of(type_: Type) -> int:
    match type_:
        case Struct():
            return type_.alignment
        case Array():
            return alignment_of(type_.of)
    return size_of(type_)


def holds_pointers(type_: Type) -> bool:
    match type_:
        case Struct():
            return any(holds_pointers(member.type) for member in type_.fields)
        case Array():
            return holds_pointers(type_.of)
    return isinstance(type_, Pointer | Reference)
