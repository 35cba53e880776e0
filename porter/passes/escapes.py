"""Whether an address that a function is given may be stored somewhere that outlives the call."""

from __future__ import annotations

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
    Intrinsic,
    Member,
    Return,
    Statement,
    Step,
    Unary,
    Use,
    Variable,
)
from porter.ir.types import BOOL, VOID, Array, Pointer, Reference
from porter.ir.walking import Node, children, walk


class Escapes:
    """Follows each use upwards. An address that is returned is followed from the call."""

    def __init__(self) -> None:
        self._known: dict[Variable, bool] = {}

    def may_escape(self, function: Function, holder: Variable) -> bool:
        """`holder` is a reference or a pointer."""
        if holder not in self._known:
            self._known[holder] = True
            parents = {child: node for node in walk(function.body) for child in children(node)}
            uses = (node for node in parents if isinstance(node, Use) and node.variable is holder)
            is_object = isinstance(holder.type, Reference)
            self._known[holder] = any(self._follow(use, is_object, function, parents) for use in uses)
        return self._known[holder]

    def _follow(
        self, node: Expression, is_object: bool, function: Function, parents: dict[Node, Node]
    ) -> bool:
        """`node` is the object, or else a pointer into it."""
        match parent := parents[node]:
            case Call() | Construct():
                callee = parent.function if isinstance(parent, Call) else parent.constructor
                parameter = callee.parameters[parent.arguments.index(node) - len(parent.arguments)]
                if is_object != isinstance(parameter.type, Reference):
                    return not is_object
                if self.may_escape(callee, parameter):
                    return True
                gives_address = isinstance(callee.result, Pointer | Reference)
                return gives_address and self._follow(
                    parent, isinstance(callee.result, Reference), function, parents
                )
            case Declare():
                if is_object != isinstance(parent.variable.type, Reference):
                    return not is_object
                return self.may_escape(function, parent.variable)
            case Return():
                return not is_object and isinstance(function.result, Reference)
            case Statement():
                return False
        assert isinstance(parent, Expression)
        becomes_object = _as_object(node, parent) if is_object else _as_pointer(node, parent)
        if becomes_object is None:
            return not is_object and not _only_looks(parent)
        return self._follow(parent, becomes_object, function, parents)


def _as_object(node: Node, parent: Expression) -> bool | None:
    """Whether the parent is still the object, or a pointer to it. None if it only reads or writes it."""
    match parent:
        case AddressOf() | Convert(Pointer(), Expression(Array())):
            return False
        case Member() | Conditional() | Step() | Binary(operator=",") | Index(base=Expression(Array())):
            return True
        case Assign() if parent.target is node:
            return True
    return None


def _as_pointer(node: Node, parent: Expression) -> bool | None:
    match parent:
        case Dereference() | Index():
            return True
        case Convert(Pointer()) | Binary(Pointer()) | Conditional(Pointer()) | Step() | Intrinsic(Pointer()):
            return False
        case Assign() if parent.target is node:
            return False
    return None


def _only_looks(parent: Expression) -> bool:
    return isinstance(parent, Binary | Unary | Intrinsic) or parent.type in (BOOL, VOID)
