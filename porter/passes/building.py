"""Short ways to make nodes, which fold what cancels out."""

from __future__ import annotations

from collections.abc import Sequence

from porter.ir.nodes import (
    AddressOf,
    Assign,
    Binary,
    Block,
    Call,
    Convert,
    Dereference,
    Expression,
    Function,
    Index,
    Literal,
    Member,
    Statement,
    Use,
    Variable,
)
from porter.ir.types import BOOL, INT32, Array, Field, Pointer, Reference, Type
from porter.passes.lvalues import pointer_to

COMPARISONS = frozenset("== != < <= > >=".split())


def referred(type_: Type) -> Type:
    return type_.to if isinstance(type_, Reference) else type_


def use(variable: Variable) -> Use:
    return Use(referred(variable.type), variable)


def number(value: int, type_: Type = INT32) -> Literal:
    return Literal(type_, value)


def member(base: Expression, field: Field) -> Member:
    return Member(referred(field.type), base, field, place=base.place)


def element(array: Expression, index: Expression) -> Index:
    assert isinstance(array.type, Array)
    return Index(array.type.of, array, index, place=array.place)


def assign(target: Expression, value: Expression, operator: str = "=") -> Assign:
    return Assign(target.type, operator, target, value, place=value.place)


def binary(left: Expression, operator: str, right: Expression) -> Binary:
    type_ = BOOL if operator in COMPARISONS else right.type if operator == "," else left.type
    return Binary(type_, operator, left, right, place=left.place)


def call(function: Function, *arguments: Expression) -> Call:
    return Call(referred(function.result), function, list(arguments))


def convert(value: Expression, type_: Type) -> Expression:
    return value if value.type == type_ else Convert(type_, value, place=value.place)


def address_of(target: Expression) -> Expression:
    if isinstance(target, Dereference):
        return target.pointer
    return AddressOf(pointer_to(target), target, place=target.place)


def dereference(pointer: Expression) -> Expression:
    if isinstance(pointer, AddressOf):
        return pointer.target
    assert isinstance(pointer.type, Pointer)
    return Dereference(pointer.type.to, pointer, place=pointer.place)


def handle_type(type_: Type, *, const: bool = False, volatile: bool = False) -> Pointer:
    """The pointer by which C passes an object: to it, or for an array to its first element."""
    return Pointer(type_.of if isinstance(type_, Array) else type_, None, const, volatile)


def handle_of(target: Expression) -> Expression:
    if not isinstance(target.type, Array):
        return address_of(target)
    whole = pointer_to(target)
    decayed = handle_type(target.type, const=whole.const, volatile=whole.volatile)
    first = first_element_pointer(target)
    return convert(first, decayed) if first else Convert(decayed, target, place=target.place)


def object_at(handle: Expression, type_: Type) -> Expression:
    """The inverse of `handle_of`."""
    assert isinstance(handle.type, Pointer)
    if isinstance(type_, Array):
        handle = Convert(Pointer(type_, None, handle.type.const, handle.type.volatile), handle)
    return dereference(handle)


def first_element_pointer(array: Expression) -> Expression | None:
    """The `p` of `*(T (*)[N])p`, where it points to a `T`."""
    match array:
        case Dereference(Array(of), Convert(operand=Expression(Pointer(to)) as pointer)) if to == of:
            return pointer
    return None


def helper(name: str, result: Type, parameters: Sequence[Variable], *statements: Statement) -> Function:
    return Function(name, result, list(parameters), Block(list(statements)))
