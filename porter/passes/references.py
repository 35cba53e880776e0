"""References become pointers, and C++'s lvalues that C lacks go through one."""

from __future__ import annotations

from dataclasses import replace

from porter.ir.module import Module
from porter.ir.nodes import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Conditional,
    Convert,
    Declare,
    Dereference,
    Evaluate,
    Expression,
    Function,
    Index,
    Member,
    Step,
    Use,
    Variable,
)
from porter.ir.types import VOID, Array, Pointer, Reference, Type
from porter.ir.walking import Node, clone, walk
from porter.passes.building import (
    address_of,
    assign,
    binary,
    convert,
    dereference,
    first_element_pointer,
    handle_of,
    handle_type,
    object_at,
    use,
)
from porter.passes.lvalues import Binder, is_lvalue, pointer_to, replace_bound, whole_of
from porter.passes.rewriting import Locals, replace_nodes


def lower_references(module: Module) -> None:
    for function in module.functions:
        replace_nodes(function, lambda node, new, function=function: _lower(node, function, new))  # type: ignore[misc]
    for function in module.functions:
        function.result = _lowered(function.result)
        declared = (node.variable for node in walk(function.body) if isinstance(node, Declare | Use))
        for variable in (*function.parameters, *declared):
            variable.type = _lowered(variable.type)


def _lowered(type_: Type) -> Type:
    if isinstance(type_, Reference):
        return handle_type(type_.to, const=type_.const, volatile=type_.volatile)
    return type_


def _lower(node: Node, function: Function, new: Locals) -> Node:
    def bound(lvalue: Expression, binder: Binder) -> Expression:
        lvalue = _plain(lvalue, new)
        if binder is None:
            return lvalue
        return convert(
            handle_of(lvalue), _lowered(binder.type if isinstance(binder, Variable) else binder.result)
        )

    replace_bound(node, function, bound)
    match node:
        case (
            Use(variable=Variable(type=Reference() as reference))
            | Call(function=Function(result=Reference() as reference))
        ):
            node.type = _lowered(reference)
            return object_at(node, reference.to)
        case Assign() | Step():
            node.target = _writable(_plain(node.target, new))
        case Index() if isinstance(node.base.type, Array) and is_lvalue(node.base):
            node.base = _plain(node.base, new)
        case Evaluate():
            node.expression = _discarded(node.expression)
        case Binary(operator=","):
            node.left = _discarded(node.left)
        case Convert() if node.type == VOID:
            node.operand = _discarded(node.operand)
    return fold_addresses(node) if isinstance(node, Expression) else node


def fold_addresses(node: Expression) -> Expression:
    """Removes the steps from a pointer to its object and back."""
    match node:
        case AddressOf(target=Dereference(pointer=pointer)):
            return convert(pointer, node.type)
        case Dereference(pointer=AddressOf(target=target)) if pointer_to(target) == node.pointer.type:
            return target
        case Index() if first := first_element_pointer(node.base):
            node.base = first
        case Convert(Pointer()) if first := first_element_pointer(node.operand):
            return convert(first, node.type)
    return node


def _discarded(value: Expression) -> Expression:
    """A reference that nothing uses is not read."""
    return value.pointer if isinstance(value, Dereference) and isinstance(value.pointer, Call) else value


def _plain(lvalue: Expression, new: Locals) -> Expression:
    match lvalue:
        case Member() | Index(base=Expression(Array())):
            lvalue.base = _plain(lvalue.base, new)
        case Conditional() | Binary() | Assign() | Step():
            return object_at(_handle(lvalue, new), lvalue.type)
    return lvalue


def _handle(lvalue: Expression, new: Locals) -> Expression:
    match lvalue:
        case Conditional():
            whole = pointer_to(lvalue)
            type_ = handle_type(lvalue.type, const=whole.const, volatile=whole.volatile)
            arms = (convert(_handle(arm, new), type_) for arm in (lvalue.then, lvalue.otherwise))
            return Conditional(type_, lvalue.condition, *arms, place=lvalue.place)
        case Binary():
            return binary(lvalue.left, ",", _handle(lvalue.right, new))
        case (
            Assign(target=Use() | Dereference(pointer=Use()))
            | Step(target=Use() | Dereference(pointer=Use()))
        ):
            return binary(lvalue, ",", address_of(clone(lvalue.target)))
        case Assign() | Step():
            address = address_of(lvalue.target)
            held = new.new("target", address.type)
            lvalue.target = dereference(use(held))
            return binary(binary(assign(use(held), address), ",", lvalue), ",", use(held))
    return handle_of(_plain(lvalue, new))


def _writable(target: Expression) -> Expression:
    """C++ may write a `mutable` field of a const object."""
    pointer = pointer_to(target)
    if not pointer.const:
        return target
    if isinstance(whole := whole_of(target), Use):
        whole.variable.const = False
        return target
    return dereference(Convert(replace(pointer, const=False), address_of(target), is_written=True))
