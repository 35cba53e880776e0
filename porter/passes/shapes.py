"""Shapes: the pointers within a type, each with the address spaces that it may point into."""

from __future__ import annotations

from dataclasses import replace

from porter.ir.types import Array, Field, Pointer, Space, Struct, Type

# Sets of spaces, as bits. MIXED stands for any set of several.
GLOBAL, SHARED, CONSTANT, PRIVATE, MIXED = 1, 2, 4, 8, 16
BITS: dict[Space, int] = {"global": GLOBAL, "shared": SHARED, "constant": CONSTANT, "private": PRIVATE}
_SPACES = {bit: space for space, bit in BITS.items()}


class Shape:
    """A pointer, whose one part is under the key None, or a struct. An array has its element's shape.

    Shapes that must agree are merged, as in union-find.
    """

    __slots__ = ("_merged_into", "parts")

    def __init__(self, target: Shape | None = None) -> None:
        self._merged_into: Shape | None = None
        self.parts: dict[Field | None, Shape] = {None: target} if target else {}

    def root(self) -> Shape:
        shape = self
        while shape._merged_into:
            shape = shape._merged_into
        if shape is not self:
            self._merged_into = shape
        return shape

    def part(self, key: Field | None) -> Shape | None:
        return self.root().parts.get(key)

    def merge(self, other: Shape) -> None:
        kept, gone = self.root(), other.root()
        if kept is not gone:
            gone._merged_into = kept
            for key, part in list(gone.parts.items()):
                kept.root().parts.setdefault(key, part).merge(part)


Solution = dict[Shape, int]  # by root


def innermost(type_: Type) -> Type:
    while isinstance(type_, Array):
        type_ = type_.of
    return type_


def simplified(bits: int) -> int:
    return bits if bits in _SPACES else MIXED


class Shapes:
    """Makes shapes from types, and types from solved shapes. The nodes of a list or tree share one."""

    def __init__(self) -> None:
        self._has_pointers: dict[Struct, bool] = {}
        self._is_recursive: dict[Struct, bool] = {}
        self._variants: dict[tuple[Struct, tuple[int, ...]], Struct] = {}

    def has_pointers(self, type_: Type) -> bool:
        type_ = innermost(type_)
        if not isinstance(type_, Struct):
            return isinstance(type_, Pointer)
        if type_ not in self._has_pointers:
            self._has_pointers[type_] = any(self.has_pointers(each.type) for each in type_.fields)
        return self._has_pointers[type_]

    def new(self, type_: Type, punned: list[Shape], knots: dict[Struct, Shape] | None = None) -> Shape | None:
        """Adds the pointers that lie in unions to `punned`."""
        if not self.has_pointers(type_):
            return None
        type_ = innermost(type_)
        if isinstance(type_, Pointer):
            return Shape(self.new(type_.to, punned, knots))
        assert isinstance(type_, Struct)
        shape = Shape()
        if self._recurs(type_):
            knots = {} if knots is None else knots
            if knots.setdefault(type_, shape) is not shape:
                return knots[type_]
        for field in type_.fields:
            if part := self.new(field.type, punned, knots):
                shape.parts[field] = part
        if type_.is_union:
            punned += self.pointers(type_, shape)
        return shape

    def pointers(self, type_: Type, shape: Shape | None, knots: set[Struct] | None = None) -> list[Shape]:
        """At any depth, in an order that depends only on the type."""
        type_ = innermost(type_)
        if shape and isinstance(type_, Pointer):
            return [shape.root(), *self.pointers(type_.to, shape.part(None), knots)]
        if not shape or not isinstance(type_, Struct):
            return []
        if self._recurs(type_):
            knots = set() if knots is None else knots
            if type_ in knots:
                return []
            knots.add(type_)
        return [
            each for field in type_.fields for each in self.pointers(field.type, shape.part(field), knots)
        ]

    def solved(self, type_: Type, shape: Shape | None, solution: Solution) -> Type:
        """A pointer is left without a space where that is chosen at run time."""
        if not shape:
            return type_
        match type_:
            case Array():
                return replace(type_, of=self.solved(type_.of, shape, solution))
            case Pointer():
                space = _SPACES.get(solution.get(shape.root(), GLOBAL))
                return replace(type_, to=self.solved(type_.to, shape.part(None), solution), space=space)
            case Struct():
                key = (
                    type_,
                    tuple(simplified(solution.get(each, GLOBAL)) for each in self.pointers(type_, shape)),
                )
                if key not in self._variants:
                    variant = self._variants[key] = replace(type_, fields=[])
                    for field in type_.fields:
                        variant.fields.append(
                            replace(field, type=self.solved(field.type, shape.part(field), solution))
                        )
                return self._variants[key]
        return type_

    def uniform(self, type_: Type, bits: int) -> Type:
        """With all its pointers in the same spaces."""
        shape = self.new(type_, [])
        return self.solved(type_, shape, dict.fromkeys(self.pointers(type_, shape), bits))

    def _recurs(self, struct: Struct) -> bool:
        if struct not in self._is_recursive:
            seen: set[Struct] = set()
            pending = [each.type for each in struct.fields]
            while pending:
                match type_ := innermost(pending.pop()):
                    case Pointer():
                        pending.append(type_.to)
                    case Struct() if type_ not in seen:
                        seen.add(type_)
                        pending += (each.type for each in type_.fields)
            self._is_recursive[struct] = struct in seen
        return self._is_recursive[struct]
