"""Turns a completed spec, with values for its sizes, into the bytes of a case."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from porter.checker.kernels import contents, expressions
from porter.checker.kernels.cases import Case, Item, Shape
from porter.checker.kernels.expressions import Expression
from porter.checker.kernels.parameters import Parameter
from porter.checker.kernels.signatures import Kernel
from porter.checker.kernels.spec import KernelSpec, Number, Place, Scalar
from porter.checker.lazy import lazy
from porter.checker.values import Bytes

LARGEST_BUFFER = 1 << 30

_LARGEST_GRID, _LARGEST_BLOCK = (2**31 - 1, 65535, 65535), (1024, 1024, 64)
_MOST_THREADS = 1024


@dataclass(frozen=True, eq=False)
class Subject:
    """A kernel of a harness."""

    kernel: Kernel
    number: int
    expression: str
    template: tuple[str, ...] | None
    parameters: Sequence[Parameter]
    given: KernelSpec
    place: Place

    @property
    def buffers(self) -> list[Parameter]:
        return [one for one in self.parameters if one.kind == "buffer"]


@dataclass(frozen=True, eq=False)
class Recipe:
    """Its methods raise PorterError, naming the field, for figures that can't be."""

    subject: Subject
    spec: KernelSpec  # as guessing.complete gives it
    sizes: Mapping[str, int] = field(default_factory=dict)  # in place of the spec's own
    seed: int = 0
    special: str | None = None

    @lazy
    def numbers(self) -> dict[str, int]:
        """The sizes and the whole-number arguments."""
        known = {name: self.sizes.get(name, size.value) for name, size in self.spec.sizes.items()}
        waiting = {
            one: value[0]
            for one in self.subject.parameters
            if one.is_integer and one.name not in known and (value := self.spec.arguments[one.name].value)
        }
        while waiting:  # they may name each other, in any order
            ready = (
                one
                for one, value in waiting.items()
                if not isinstance(value, str) or expressions.names_in(value) <= known.keys()
            )
            one = next(ready, next(iter(waiting)))
            number = self._scalar(waiting.pop(one), one.place, known)
            known[one.name] = int(number) if math.isfinite(number) else 0
        return known

    @lazy
    def block(self) -> Shape:
        place = self.subject.place / "block"
        block = self._shape(self.spec.block or (1,), _LARGEST_BLOCK, place)
        if math.prod(block) > _MOST_THREADS:
            place.refuse(f"a block has at most {_MOST_THREADS} threads, not {math.prod(block)}")
        return block

    @lazy
    def grid(self) -> Shape | None:
        place = self.subject.place / "grid"
        return self._shape(self.spec.grid, _LARGEST_GRID, place) if self.spec.grid else None

    def number(self, value: Scalar) -> Number:
        return self._scalar(value, self.subject.place, self.numbers)

    def stated_count(self, parameter: Parameter) -> int | None:
        """Of elements; None for a buffer whose length is left open."""
        given, place = parameter.given, parameter.place / "shape"
        held = None if given.array is None else given.array.nbytes // parameter.element.size
        if given.shape is None:
            listed = len(given.value or ()) // max(1, len(parameter.element.fields))
            return parameter.count or held or (listed if listed > 1 else None)
        extents = [self._whole(one, place, least=1) for one in given.shape]
        count = math.prod(extents)
        if held not in (None, count):
            place.refuse(f"this makes {count} elements, and the array has {held}")
        if count * parameter.element.size > LARGEST_BUFFER:
            place.refuse(f"this makes {count} elements, and a buffer has at most {LARGEST_BUFFER >> 20} MiB")
        return count

    def offset(self, parameter: Parameter) -> int:
        offset = self._whole(parameter.given.offset, parameter.place / "offset", least=0)
        if offset > (self.stated_count(parameter) or LARGEST_BUFFER // parameter.element.size):
            (parameter.place / "offset").refuse(f"{offset} is beyond the buffer's end")
        return offset

    def fill(self, parameter: Parameter, count: int, round_: int = 0) -> Bytes:
        """Another `round_` gives other values, where there is a choice."""
        argument, element = self.spec.arguments[parameter.name], parameter.element
        if argument.array is not None:
            return argument.array.reshape(-1).view(np.uint8)
        if argument.value is not None:
            return contents.from_values(element, count, self._values(parameter, argument.value, count))
        if argument.direction == "out":
            return contents.marks(element, count, round_)
        if argument.range is None:
            return np.zeros(0, np.uint8)
        low, high = (self._scalar(one, parameter.place / "range", self.numbers) for one in argument.range)
        if parameter.given.range:
            self._check_range(parameter, low, high)
        indices = 0, min((self.numbers[name] for name in self.spec.sizes), default=16) - 1
        is_mixed_guess = element.has_floats and not parameter.given.range
        return contents.random(
            element,
            count,
            ((low, high), indices if is_mixed_guess else (math.ceil(low), max(math.ceil(low), high))),
            (2 * (self.seed + (self.spec.seed or 0)) + round_, parameter.name),
            special=self.special if self.takes_special(parameter) else None,
            is_sorted=argument.sorted,
        )

    def takes_special(self, parameter: Parameter) -> bool:
        argument = self.spec.arguments[parameter.name]
        is_allowed = argument.range is not None and self.special in (argument.special_values or ())
        return is_allowed and contents.can_hold(parameter.element, self.special or "")

    def case(self, grid: Shape, data: Mapping[str, Bytes]) -> Case:
        subject = self.subject
        shared_bytes = self._whole(self.spec.shared_bytes or 0, subject.place / "shared_bytes", least=0)
        items = tuple(
            Item(
                one.kind,
                one.name,
                one.element.layout,
                self.offset(one) * one.element.size,
                bytes(data[one.name].data),
            )
            for one in subject.parameters
        )
        name = subject.kernel.definition.name
        return Case(subject.number, name, subject.expression, grid, self.block, shared_bytes, items)

    def _values(self, parameter: Parameter, given: Sequence[Scalar], count: int) -> list[Number]:
        fields, place = parameter.element.fields, parameter.place
        if len(given) not in (1, len(fields), len(fields) * count):
            place.refuse(f"expected one value, one for each field or one for each element, not {len(given)}")
        values = [self._scalar(one, place, self.numbers) for one in given]
        for at in range(max(len(values), len(fields))):
            self._check_fit(parameter, values[at % len(values)], fields[at % len(fields)][0], place)
        return values

    def _check_range(self, parameter: Parameter, low: Number, high: Number) -> None:
        place = parameter.place / "range"
        if low > high:
            place.refuse(f"{low} is above {high}")
        for code in parameter.element.codes if not parameter.element.has_floats else ():
            for bound in (low, high):
                self._check_fit(parameter, bound, code, place)

    @staticmethod
    def _check_fit(parameter: Parameter, value: Number, code: str, place: Place) -> None:
        if not contents.is_float(code):
            least, most = (0, 1) if parameter.sort == "bool" else contents.limits(code)
            if not least <= value <= most or value != int(value):
                place.refuse(f"expected a whole number from {least} to {most}, not {value}")

    def _shape(self, extents: Sequence[Expression], largest: Shape, place: Place) -> Shape:
        shape = tuple(self._whole(one, place, least=1) for one in (*extents, 1, 1)[:3])
        for axis, extent, most in zip("xyz", shape, largest, strict=True):
            if extent > most:
                place.refuse(f"{axis} is {extent}, and can be at most {most}")
        return shape

    def _whole(self, expression: Expression, place: Place, least: int) -> int:
        value = int(self._scalar(expression, place, self.numbers))
        if not least <= value < 1 << 63:
            place.refuse(f"`{expression}` is {value}, and must be {least} or more and fit 63 bits")
        return value

    @staticmethod
    def _scalar(value: Scalar, place: Place, known: Mapping[str, int]) -> Number:
        try:
            return expressions.evaluate(value, known) if isinstance(value, str) else value
        except ValueError as error:
            place.refuse(str(error))
