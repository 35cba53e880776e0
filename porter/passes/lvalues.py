"""What an lvalue is part of, and where its address is taken."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from porter.ir.nodes import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Conditional,
    Construct,
    Convert,
    Declare,
    Dereference,
    Expression,
    Function,
    Index,
    Member,
    Return,
    Step,
    Temporary,
    Text,
    Use,
    Variable,
)
from porter.ir.types import Array, Pointer, Reference
from porter.ir.walking import Node, walk

# What receives an address: a reference variable, a function's result, or with None a pointer.
Binder = Variable | Function | None


def whole_of(part: Expression) -> Expression:
    """The object that `part` is a field or element of, at any depth."""
    while isinstance(part, Member) or (isinstance(part, Index) and isinstance(part.base.type, Array)):
        part = part.base
    return part


def roots(lvalue: Expression) -> list[Expression]:
    """The objects that it may be part of, through C++'s compound lvalues too."""
    match whole := whole_of(lvalue):
        case Conditional():
            return roots(whole.then) + roots(whole.otherwise)
        case Binary(operator=","):
            return roots(whole.right)
        case Assign() | Step(is_postfix=False):
            return roots(whole.target)
    return [whole]


def is_lvalue(expression: Expression) -> bool:
    return all(
        isinstance(root, Use | Dereference | Index | Text | Temporary)
        or (isinstance(root, Call) and isinstance(root.function.result, Reference))
        for root in roots(expression)
    )


def pointer_behind(root: Expression) -> Expression | None:
    return root.pointer if isinstance(root, Dereference) else root.base if isinstance(root, Index) else None


def pointer_to(lvalue: Expression) -> Pointer:
    """The type of its address, without a space."""
    const = volatile = False
    for root in roots(lvalue):
        holder: object = None
        if pointer := pointer_behind(root):
            holder = pointer.type
        elif isinstance(root, Use):
            holder = root.variable.type if isinstance(root.variable.type, Reference) else root.variable
        elif isinstance(root, Call) and isinstance(root.function.result, Reference):
            holder = root.function.result
        if isinstance(holder, Pointer | Reference | Variable):
            const, volatile = const or holder.const, volatile or holder.volatile
        const = const or isinstance(root, Text)
    return Pointer(lvalue.type, None, const, volatile)


def replace_bound(node: Node, function: Function, change: Callable[[Expression, Binder], Expression]) -> None:
    """Replaces each operand of `node` whose address it takes."""
    match node:
        case Call() | Construct():
            parameters = (
                node.function.parameters if isinstance(node, Call) else node.constructor.parameters[1:]
            )
            for position, parameter in enumerate(parameters):
                if isinstance(parameter.type, Reference):
                    node.arguments[position] = change(node.arguments[position], parameter)
        case AddressOf():
            node.target = change(node.target, None)
        case Convert(type=Pointer()) if isinstance(node.operand.type, Array):
            node.operand = change(node.operand, None)
        case Declare() if node.value and isinstance(node.variable.type, Reference):
            node.value = change(node.value, node.variable)
        case Return() if node.value and isinstance(function.result, Reference):
            node.value = change(node.value, function)


def bindings(function: Function) -> list[tuple[Expression, Binder]]:
    """Each lvalue whose address the function takes."""
    found: list[tuple[Expression, Binder]] = []

    def note(lvalue: Expression, binder: Binder) -> Expression:
        found.append((lvalue, binder))
        return lvalue

    for node in walk(function.body):
        replace_bound(node, function, note)
    return found


def root_variables(lvalue: Expression) -> Iterator[Variable]:
    return (root.variable for root in roots(lvalue) if isinstance(root, Use))


def addressed_variables(function: Function) -> set[Variable]:
    return {variable for lvalue, _ in bindings(function) for variable in root_variables(lvalue)}


def assigned_variables(function: Function) -> set[Variable]:
    targets = (node.target for node in walk(function.body) if isinstance(node, Assign | Step))
    return {variable for target in targets for variable in root_variables(target)}


def mentions(root: Node, variable: Variable) -> bool:
    return any(isinstance(node, Use) and node.variable is variable for node in walk(root))


def locating(lvalue: Expression) -> list[Expression]:
    """What is evaluated to find the object, without reading it."""
    match lvalue:
        case Use():
            return []
        case Member():
            return locating(lvalue.base)
        case Index():
            return [
                *(locating(lvalue.base) if isinstance(lvalue.base.type, Array) else [lvalue.base]),
                lvalue.index,
            ]
        case Dereference():
            return [lvalue.pointer]
    return [lvalue]
