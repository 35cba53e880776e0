"""A kernel while its template runs. What the template declares becomes both its signature and its spec."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from porter.checker.kernels.expressions import Expression, evaluate
from porter.datasets.synth.elements import WEIGHTS, Element

Choice = TypeVar("Choice")
Span = tuple[float | str, float | str]


@dataclass
class Parameter:
    name: str
    type: str
    spec: object  # its entry under `arguments`; None for a size
    is_pointer: bool = False
    is_written: bool = False


@dataclass(frozen=True)
class Tensor:
    """In a template, `x("i")` reads element `i`, and `x.put("i", "sum")` writes it."""

    name: str
    convert: str = ""

    def __str__(self) -> str:
        return self.name

    def __call__(self, index: str) -> str:
        return f"{self.convert}({self.name}[{index}])" if self.convert else f"{self.name}[{index}]"

    def put(self, index: str, value: str) -> str:
        return f"{self.name}[{index}] = {f'{self.convert}({value})' if self.convert else value};"


@dataclass(frozen=True)
class Place:
    """An element of a row-major tensor: for each axis, the variable that indexes it and its extent."""

    axes: tuple[tuple[str, str], ...]

    @property
    def shape(self) -> tuple[str, ...]:
        return tuple(extent for _, extent in self.axes)

    @property
    def index(self) -> str:
        text = self.axes[0][0]
        for variable, extent in self.axes[1:]:
            text = f"{f'({text})' if '+' in text else text} * {extent} + {variable}"
        return text


@dataclass
class Draft:
    """Templates call the public methods."""

    random: Random
    suffix: str  # makes its top-level names unique
    taken: set[str]  # names that a fused operator may not use
    stem: str = ""
    summary: str = ""
    element: Element = field(default_factory=lambda: next(iter(WEIGHTS)))
    parameters: list[Parameter] = field(default_factory=list)
    size_specs: dict[str, object] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)  # the value of each size and constant
    helpers: dict[str, str] = field(default_factory=dict)
    grid: tuple[Expression, ...] = ()
    block: tuple[Expression, ...] = ()
    shared_bytes: Expression = 0

    def begin(self, stem: str, summary: str, domains: str = "real signed", packed: bool = True) -> Element:
        """`packed` allows types that are narrower in memory than in registers."""
        self.stem, self.summary = stem, summary
        allowed = [
            one for one in WEIGHTS if one.domain in domains.split() and (packed or one.read == one.computed)
        ]
        self.element = self.random.choices(allowed, [WEIGHTS[one] for one in allowed])[0]
        return self.element

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def chance(self, probability: float = 0.5) -> bool:
        return self.random.random() < probability

    def sizes(self, multiple_of: int = 1, least: int = 1, **spans: tuple[int, int]) -> None:
        """Odd ones, or odd multiples, so that no tile or warp divides them."""
        for name, (low, high) in spans.items():
            value = (self.random.randint(low, high) // multiple_of | 1) * multiple_of
            limits = {key: one for key, one in (("multiple_of", multiple_of), ("min", least)) if one > 1}
            self._size(name, value, {"value": value, **limits} if limits else value)

    def fixed(self, **values: int) -> None:
        """Sizes that a thorough check must leave alone."""
        for name, value in values.items():
            self._size(name, value, {"value": value, "vary": False})

    def derived(self, **expressions: str) -> None:
        for name, expression in expressions.items():
            self.numbers[name] = self.number(expression)
            self._add(Parameter(name, "int", self._without_constants(expression)))

    def const(self, **values: int) -> None:
        self.constants.update(values)
        self.numbers.update(values)

    def number(self, expression: Expression) -> int:
        return evaluate(expression, self.numbers)

    def count(self, place: Place) -> int:
        return math.prod(map(self.number, place.shape))

    def at(self, **axes: str) -> Place:
        return Place(tuple(axes.items()))

    def launch(
        self,
        grid: Expression | Sequence[Expression],
        block: Expression | Sequence[Expression],
        shared_elements: str | None = None,
    ) -> None:
        self.grid, self.block = (
            tuple(map(self._without_constants, [one] if isinstance(one, int | str) else one))
            for one in (grid, block)
        )
        if shared_elements:
            width = 8 if self.element.computed == "double" else 4
            self.shared_bytes = self._without_constants(f"{width} * ({shared_elements})")

    def scalar(self, name: str, low: float, high: float, type: str = "T") -> str:
        is_real = type == "float" or (type == "T" and self.element.is_real)
        drawn = self.random.uniform(low, high)
        self._add(Parameter(name, type, float(f"{drawn:.3g}") if is_real else round(drawn)))
        return name

    def tensor(self, name: str, *shape: str, span: Span | None = None) -> Tensor:
        """An input of the kernel's element type."""
        low, high = span or self.element.span
        if not self.element.is_real:
            low, high = int(low), int(high)
        zeros = {} if span else {"special_values": ["zero"]}
        self._buffer(name, self.element.read, shape, "in", range=[low, high], **zeros)
        return Tensor(name, self.element.widen)

    def weights(self, name: str, *shape: str) -> Tensor:
        """Small enough that sums of products stay in range."""
        return self.tensor(name, *shape, span=(-1.0, 1.0) if self.element.is_real else (-7, 7))

    def table(self, name: str, type: str, *shape: str, span: Span, sorted: bool = False) -> None:
        """An input with a type of its own, such as indices."""
        bounds = [self._without_constants(one) if isinstance(one, str) else one for one in span]
        self._buffer(name, type, shape, "in", range=bounds, **({"sorted": True} if sorted else {}))

    def output(self, name: str, *shape: str, type: str | None = None) -> Tensor:
        """Every element must be written."""
        self._buffer(name, type or self.element.written, shape, "out")
        return Tensor(name, "" if type else self.element.narrow)

    def updated(self, name: str, *shape: str, type: str = "T", start: int | None = None) -> Tensor:
        """A buffer that is read and written. It starts with `start`, or else as an input does."""
        contents = {"range": list(self.element.span)} if start is None else {"value": start}
        self._buffer(name, type, shape, "inout", **contents)
        return Tensor(name)

    def top(self, name: str) -> str:
        return f"{name}_{self.suffix}"

    def helper(self, name: str, caller: Callable[[], str]) -> str:
        """The body of a `call` block goes before the kernel, once."""
        if name not in self.helpers:
            self.helpers[name] = caller()
        return ""

    def fresh(self, names: Iterable[str]) -> str:
        names = list(names)
        numbered = (f"{names[0]}{number}" for number in range(2, 100))
        name = next(one for one in (*names, *numbered) if one not in self.taken)
        self.taken.add(name)
        return name

    def _size(self, name: str, value: int, spec: object) -> None:
        self.numbers[name], self.size_specs[name] = value, spec
        self._add(Parameter(name, "int", None))

    def _buffer(self, name: str, type: str, shape: Sequence[str], direction: str, **contents: object) -> None:
        spec = {"shape": list(map(self._without_constants, shape)), "direction": direction, **contents}
        self._add(Parameter(name, type, spec, is_pointer=True, is_written=direction != "in"))

    def _add(self, parameter: Parameter) -> None:
        assert all(one.name != parameter.name for one in self.parameters), parameter.name
        self.parameters.append(parameter)
        self.taken.add(parameter.name)

    def _without_constants(self, expression: Expression) -> Expression:
        text = re.sub(r"\w+", lambda word: str(self.constants.get(word[0], word[0])), str(expression))
        return text if re.search(r"\b(?!ceil_div\b)[a-z]", text) else evaluate(text, {})
