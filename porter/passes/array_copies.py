"""C can't copy an array, so copies go element by element."""

from __future__ import annotations

from functools import reduce

from porter.ir.module import Module
from porter.ir.nodes import (
    Aggregate,
    Assign,
    Block,
    Declare,
    Evaluate,
    Expression,
    Literal,
    Loop,
    Statement,
    Step,
    Text,
    Variable,
)
from porter.ir.reporting import Unsupported
from porter.ir.types import INT8, INT32, Array, Struct, Type
from porter.ir.walking import Node, clone, walk
from porter.passes.building import (
    assign,
    binary,
    element,
    number,
    use,
)
from porter.passes.codes import INITIAL_VALUE
from porter.passes.effects import Effects
from porter.passes.rewriting import Locals, replace_nodes, replace_statements

_LONGEST_UNROLLED = 4


def lower_array_copies(module: Module) -> None:
    for function in module.functions:
        if any(_copies_array(node) for node in walk(function.body)):
            replace_statements(function, _as_loop)
            replace_nodes(function, _element_by_element)


def _is_copied(value: Expression | None) -> bool:
    return value is not None and isinstance(value.type, Array) and not isinstance(value, Aggregate | Text)


def _copies_array(node: Node) -> bool:
    match node:
        case Assign():
            return isinstance(node.type, Array)
        case Declare():
            return isinstance(node.variable.type, Array) and _is_copied(node.value)
    return isinstance(node, Aggregate) and any(map(_is_copied, node.values))


def _as_loop(statement: Statement) -> list[Statement]:
    match statement:
        case Evaluate(Assign(Array(length=int(length)), _, target, value)) if length > _LONGEST_UNROLLED:
            if not Effects().is_pure(target) or (_is_copied(value) and not Effects().is_pure(value)):
                return [statement]
            if _is_copied(value) or (isinstance(value, Aggregate) and not value.values):
                return [_loop(target, value)]
            source = Variable("elements", target.type, const=True)
            return [Block([Declare(source, value), _loop(target, use(source))])]
    return [statement]


def _loop(target: Expression, source: Expression) -> Statement:
    assert isinstance(target.type, Array)
    index = Variable("i", INT32)
    value = _zero(target.type.of) if isinstance(source, Aggregate) else element(source, use(index))
    body = _as_loop(Evaluate(assign(element(target, use(index)), value)))
    condition = binary(use(index), "<", number(target.type.length or 0))
    return Loop("for", condition, Block(body), [Declare(index, number(0))], Step(INT32, "++", use(index)))


def _zero(type_: Type) -> Expression:
    return Aggregate(type_, []) if isinstance(type_, Array | Struct) else Literal(type_, 0)


def _elements(array: Expression, type_: Type) -> list[Expression]:
    assert isinstance(type_, Array)
    length = type_.length or 0
    match array:
        case Aggregate():
            return [*array.values, *(_zero(type_.of) for _ in range(length - len(array.values)))]
        case Text():
            return [
                number(int.from_bytes([byte], "little", signed=type_.of == INT8), type_.of)
                for byte in array.value.ljust(length, b"\0")
            ]
    return [element(clone(array), number(position)) for position in range(length)]


def listed(value: Expression) -> Expression:
    if not _is_copied(value):
        return value
    return Aggregate(value.type, [listed(each) for each in _elements(value, value.type)], place=value.place)


def _element_by_element(node: Node, new: Locals) -> Node:
    match node:
        case Aggregate():
            node.values = [listed(_once(value)) for value in node.values]
        case Declare(Variable(type=Array()), Expression() as value):
            node.value = listed(_once(value))
        case Assign(Array()):
            return _assigned(_once(node.target), _once(node.value))
    return node


def _once(array: Expression) -> Expression:
    if _is_copied(array) and not Effects().is_pure(array):
        raise Unsupported(INITIAL_VALUE, "this array would be computed once for each element", array.place)
    return array


def _assigned(target: Expression, value: Expression) -> Expression:
    if not isinstance(target.type, Array):
        return assign(target, value)
    pairs = zip(_elements(target, target.type), _elements(value, target.type), strict=True)
    return reduce(lambda first, then: binary(first, ",", then), (_assigned(*pair) for pair in pairs))
