"""Where the pointers of one function come from and go, whatever the order of its statements.

Copying a pointer adds its spaces to the copy's. What two such pointers point to must have one shape. A call
stands for a summary of its callee, so each call has spaces of its own.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from porter.ir.nodes import (
    AddressOf,
    Aggregate,
    Assign,
    Binary,
    Call,
    Conditional,
    Convert,
    Declare,
    Dereference,
    Expression,
    Function,
    Index,
    Intrinsic,
    Literal,
    Member,
    Return,
    Statement,
    Step,
    Text,
    Unary,
    Use,
    Variable,
)
from porter.ir.types import Array, Pointer, Scalar, Space, Struct, Type
from porter.ir.walking import children, walk
from porter.passes.lvalues import pointer_behind, whole_of
from porter.passes.shapes import BITS, CONSTANT, GLOBAL, Shape, Shapes, Solution, innermost


class Summary(NamedTuple):
    """What a function does with the pointers in its parameters and result, which are known by position."""

    same_as: list[int]
    spaces: list[int]  # that it puts there by itself
    flows: list[tuple[int, int]]


def is_null(value: Expression) -> bool:
    while isinstance(value, Convert):
        value = value.operand
    return isinstance(value, Literal) and value.value == 0


def is_address_number(node: Expression) -> bool:
    """Whether it casts a pointer to an integer."""
    is_integer = isinstance(node.type, Scalar) and node.type.kind != "bool"
    return is_integer and isinstance(node, Convert) and isinstance(node.operand.type, Pointer)


def fixed_space(lvalue: Expression) -> Space:
    """Of an object that is reached through no pointer."""
    whole = whole_of(lvalue)
    return (
        whole.variable.space
        if isinstance(whole, Use)
        else "constant"
        if isinstance(whole, Text)
        else "private"
    )


def _only_address(number: Expression) -> Convert | None:
    """The cast of `p` in arithmetic such as `((size_t)p + 15) & ~15`, which stays in the space of `p`."""
    casts = [node for node in walk(number) if isinstance(node, Convert) and is_address_number(node)]
    while len(casts) == 1 and isinstance(number.type, Scalar) and number.type.size == 8:
        if number is casts[0]:
            return casts[0]
        if isinstance(number, Convert):
            number = number.operand
        elif isinstance(number, Binary) and casts[0] in walk(number.left):
            number = number.left
        elif isinstance(number, Binary) and number.operator in ("+", "&", "|"):
            number = number.right
        else:
            break
    return None


def same_layout(first: Type, second: Type) -> bool:
    first, second = innermost(first), innermost(second)
    if isinstance(first, Pointer) and isinstance(second, Pointer):
        return same_layout(first.to, second.to)
    return first == second


class Flow:
    """`unseen` holds the spaces of pointers that were made from integers or from bytes of another type."""

    def __init__(self, function: Function, flows: dict[Function, Flow], shapes: Shapes, unseen: int) -> None:
        self.function = function
        self.values: dict[Expression, Shape | None] = {}
        self.calls: dict[Call, list[Shape]] = {}  # the pointers of each call's interface
        self.punned: list[Shape] = []
        self.round_trips: set[Expression] = set()  # casts to an integer that is cast straight back
        self._flows, self._shapes, self._unseen = flows, shapes, unseen
        self._variables: dict[Variable, Shape | None] = {}
        self._copies: list[tuple[Shape, Shape]] = []
        self._seeds: list[tuple[Shape, int]] = []
        self.result = self._new(function.result)
        self._statement(function.body)
        self.interface = self._interface(function, [*map(self.variable, function.parameters), self.result])

    def variable(self, variable: Variable) -> Shape | None:
        if variable not in self._variables:
            shape = self._variables[variable] = self._new(variable.type)
            if variable.space == "constant":  # a table, whose pointers are to strings
                self._seeds += ((each, CONSTANT) for each in self._shapes.pointers(variable.type, shape))
        return self._variables[variable]

    def from_host(self, parameter: Variable) -> None:
        """A kernel's parameter points to global memory, unless it says otherwise."""
        shape = self.variable(parameter)
        pointers = self._shapes.pointers(parameter.type, shape)
        if isinstance(parameter.type, Pointer) and parameter.type.space:
            self._seeds.append((pointers.pop(0), BITS[parameter.type.space]))
        self._seeds += ((each, GLOBAL) for each in pointers)

    @cached_property
    def summary(self) -> Summary:
        roots = [each.root() for each in self.interface]
        spaces = self._spread(self._all_seeds(), {})
        flows = []
        for position, root in enumerate(roots):
            reached = self._spread([(root, GLOBAL)], {})
            flows += [
                (position, other) for other, each in enumerate(roots) if each in reached and each is not root
            ]
        return Summary([roots.index(root) for root in roots], [spaces.get(root, 0) for root in roots], flows)

    def solve(self, given: Iterable[int]) -> Solution:
        """With the interface's spaces as given. A pointer that is only ever null follows its neighbours."""
        pinned = {shape.root(): bits for shape, bits in zip(self.interface, given, strict=False)}
        solution = self._spread([*self._all_seeds(), *pinned.items()], pinned)
        pending = list(solution)
        while pending:
            known = pending.pop(0)
            for other in self._neighbours[known]:
                if other not in solution:
                    solution[other] = solution[known]
                    pending.append(other)
        return solution

    @cached_property
    def _successors(self) -> dict[Shape, list[Shape]]:
        found = defaultdict(list)
        for source, target in self._copies:
            found[source.root()].append(target.root())
        return found

    @cached_property
    def _neighbours(self) -> dict[Shape, list[Shape]]:
        found = defaultdict(list)
        for source, target in self._copies:
            found[source.root()].append(target.root())
            found[target.root()].append(source.root())
        return found

    def _all_seeds(self) -> list[tuple[Shape, int]]:
        return [*self._seeds, *((each, self._unseen) for each in self.punned)]

    def _spread(self, seeds: list[tuple[Shape, int]], pinned: Solution) -> Solution:
        solution: Solution = {}
        pending = [(shape.root(), bits) for shape, bits in seeds if bits]
        while pending:
            shape, bits = pending.pop()
            old = solution.get(shape, 0)
            if (new := pinned.get(shape, old | bits)) != old:
                solution[shape] = new
                pending += ((each, new) for each in self._successors[shape])
        return solution

    def _new(self, type_: Type) -> Shape | None:
        return self._shapes.new(type_, self.punned)

    def _interface(self, function: Function, shapes: list[Shape | None]) -> list[Shape]:
        types = [*(each.type for each in function.parameters), function.result]
        return [each for pair in zip(types, shapes, strict=True) for each in self._shapes.pointers(*pair)]

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Declare(variable, Expression() as value):
                self._store(value, self.variable(variable))
            case Return(Expression() as value):
                self._store(value, self.result)
            case _:
                for child in children(statement):
                    self._value(child) if isinstance(child, Expression) else self._statement(child)

    def _store(self, value: Expression, target: Shape | None) -> None:
        if isinstance(value, Aggregate) and target:
            for position, part in enumerate(value.values):
                self._store(
                    part,
                    target.part(value.type.fields[position]) if isinstance(value.type, Struct) else target,
                )
        elif not (target and is_null(value)):
            self._copy(value.type, self._value(value), target)

    def _copy(self, type_: Type, source: Shape | None, target: Shape | None) -> None:
        type_ = innermost(type_)
        if source and target and isinstance(type_, Struct):
            for field in type_.fields:
                self._copy(field.type, source.part(field), target.part(field))
        elif source and target:
            self._copies.append((source, target))
            if (first := source.part(None)) and (second := target.part(None)):
                first.merge(second)

    def _value(self, node: Expression) -> Shape | None:
        shape = self.values[node] = self._find(node)
        return shape

    def _find(self, node: Expression) -> Shape | None:
        match node:
            case Use():
                return self.variable(node.variable)
            case Assign(operator="="):
                self._store(node.value, shape := self._value(node.target))
                return shape
            case Aggregate():
                shape = self._new(node.type)
                if shape:
                    self._store(node, shape)
                    return shape
            case Conditional():
                self._value(node.condition)
                self._store(node.then, shape := self._new(node.type))
                self._store(node.otherwise, shape)
                return shape
            case Call():
                return self._call(node)
        operands = [(each, self._value(each)) for each in children(node) if isinstance(each, Expression)]
        first = operands[0][1] if operands else None
        if isinstance(node, Convert) and is_address_number(node):  # it may come back as any type
            self.punned += self._shapes.pointers(node.operand.type, first)[1:]
        if not self._shapes.has_pointers(node.type) and not isinstance(node, Intrinsic):
            return None
        match node:
            case Member():
                return first and first.part(node.field)
            case Index() if isinstance(node.base.type, Array):
                return first
            case Index() | Dereference():
                return first and first.part(None)
            case Assign() | Step():
                return first
            case Binary():
                return operands[1][1] if node.operator == "," else first or operands[1][1]
            case AddressOf():
                return self._address(node.target, first)
            case Convert(Pointer()):
                return self._cast(node, first)
            case Intrinsic():
                return self._intrinsic(node, operands)
        return first if isinstance(node, Convert | Unary) else self._new(node.type)

    def _address(self, lvalue: Expression, target: Shape | None) -> Shape:
        shape = Shape(target)
        if (pointer := pointer_behind(whole_of(lvalue))) and (source := self.values[pointer]):
            self._copies.append((source, shape))
        else:
            self._seeds.append((shape, BITS[fixed_space(lvalue)]))
        return shape

    def _cast(self, node: Convert, source: Shape | None) -> Shape | None:
        assert isinstance(node.type, Pointer)
        before = node.operand.type
        if isinstance(before, Array):
            source, before = self._address(node.operand, source), Pointer(before)
        if source and isinstance(before, Pointer) and same_layout(before.to, node.type.to):
            return source
        shape = self._new(node.type)
        assert shape
        if is_null(node):
            return shape
        self.punned += self._shapes.pointers(node.type, shape)[1:]
        if not source and (address := _only_address(node.operand)):
            self.round_trips.add(address)
            source, before = self.values[address.operand], address.operand.type
        if source:
            self.punned += self._shapes.pointers(before, source)[1:]
            self._copies.append((source, shape))
        elif node.type.space:
            self._seeds.append((shape, BITS[node.type.space]))
        else:
            self.punned.append(shape)
        return shape

    def _intrinsic(self, node: Intrinsic, operands: list[tuple[Expression, Shape | None]]) -> Shape | None:
        """A pointer that it gives is its first pointer argument, as from `memcpy`, or else is global."""
        shape = self._new(node.type)
        pointers = [(each, source) for each, source in operands if source and isinstance(each.type, Pointer)]
        for each, source in pointers:
            self.punned += self._shapes.pointers(each.type, source)[1:]
        self.punned += self._shapes.pointers(node.type, shape)[1:]
        if shape and pointers:
            self._copies.append((pointers[0][1], shape))
        elif shape:
            self._seeds.append((shape, GLOBAL))
        return shape

    def _call(self, node: Call) -> Shape | None:
        callee = node.function
        shapes = [*(self._new(each.type) for each in callee.parameters), self._new(callee.result)]
        for argument, shape in zip(node.arguments, shapes, strict=False):
            self._store(argument, shape)
        interface = self.calls[node] = self._interface(callee, shapes)
        summary = self._flows[callee].summary
        for shape, same_as, bits in zip(interface, summary.same_as, summary.spaces, strict=True):
            shape.merge(interface[same_as])
            self._seeds.append((shape, bits))
        self._copies += ((interface[source], interface[target]) for source, target in summary.flows)
        return shapes[-1]
