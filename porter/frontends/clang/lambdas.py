"""Lambdas, as a struct of what they capture and a method.

libclang does not list the captures, but each field has the location of the name that caused it.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from porter.frontends.clang import building, classes, members, objects
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Decl, Expr, Ref, Types
from porter.frontends.clang.scope import Maker, Scope
from porter.ir import nodes
from porter.ir.nodes import Expression, Function, Statement, Variable
from porter.ir.types import VOID, Field, Pointer, Reference, Signature


class Capture(NamedTuple):
    field: Cursor
    variable: Cursor | None  # None for `this`
    is_new: bool = False  # as in `[half = n / 2]`


def _captures(expression: Cursor) -> list[Capture]:
    fields = expression.type.plain.fields()
    uses = [child for child in expression.children if child.kind == Ref.VARIABLE]
    uses += expression.descendants((Expr.NAME, Ref.VARIABLE)) if fields else []
    named: dict[int, list[Cursor]] = {}
    for use in uses:
        named.setdefault(use.location.code, []).append(use.referenced)
    captures, taken = [], set[int]()
    for field in fields:
        code = field.location.code
        variables = (Decl.VARIABLE, Decl.PARAMETER, Decl.UNEXPOSED)
        variable = next(
            (one for one in named.get(code, ()) if one.kind in variables and one.key not in taken), None
        )
        if variable:
            taken.add(variable.key)
        elif not _is_own_class(expression, field.type):
            raise unsupported("this capture of a lambda")
        captures.append(Capture(field, variable, variable is not None and variable.location.code == code))
    return captures


def _is_own_class(expression: Cursor, type_: ClangType) -> bool:
    record = type_.canonical.pointee if type_.canonical.kind == Types.POINTER else type_
    return record.plain.declaration.key in (outer.key for outer in expression.type.declaration.ancestors())


def read_lambda(scope: Scope, cursor: Cursor) -> Expression:
    objects.check_owned(scope, cursor)
    values = []
    for capture in _captures(cursor):
        type_ = scope.types.field(capture.field).type
        if capture.variable is None:
            value = members.this(scope)
            if isinstance(type_, Pointer):
                value = building.address(value, type_.const)
        elif capture.is_new:
            values.append(objects.owned_value(scope, capture.variable.initializer, type_))
            continue
        elif capture.variable.annotation("shared") and not isinstance(type_, Reference):
            raise unsupported("a shared variable with a constructor, in a lambda that copies,")
        else:
            value = scope.named(capture.variable)
        values.append(
            building.lvalue(value)
            if isinstance(type_, Reference)
            else objects.copy_of(scope, value, capture.field.type)
        )
    return nodes.Aggregate(scope.types.struct(cursor.type), values)


def enter(scope: Scope, closure: Cursor, whole: Maker) -> None:
    """Makes the captured names mean the fields of the closure."""
    scope.this = None
    if not closure.type.fields():
        return
    expression = classes.lambda_of(closure)
    if expression is None:
        raise unsupported("this lambda")
    for capture in _captures(expression):
        field = scope.types.field(capture.field)
        if capture.variable:
            scope.names[capture.variable.key] = partial(_captured, whole, field)
        else:
            scope.this = partial(_captured_object, whole, field)


def _captured(whole: Maker, field: Field) -> Expression:
    return building.member(whole(), field)


def _captured_object(whole: Maker, field: Field) -> Expression:
    held = building.member(whole(), field)
    return building.dereference(held) if isinstance(field.type, Pointer) else held


def as_pointer(scope: Scope, conversion: Cursor) -> Expression:
    """A lambda without captures, as the address of a function that calls it."""
    closure = conversion.parent.type
    pointer = scope.types.read(conversion.type.result)
    operators = [method for method in closure.methods() if method.name == "operator()"]
    if not (operators and isinstance(pointer, Pointer) and isinstance(pointer.to, Signature)):
        raise unsupported("a generic lambda as a function pointer")
    target = scope.unit.function(operators[0])
    parameters = [Variable(parameter.name, parameter.type) for parameter in target.parameters[1:]]

    def write(inner: Scope) -> list[Statement]:
        empty = building.temporary(building.zero(inner.types.struct(closure)))
        value = building.call(target, [empty, *map(building.use, parameters)])
        return [nodes.Evaluate(value) if target.result == VOID else nodes.Return(value)]

    function = Function("invoke", target.result, parameters, scope=target.scope, place=target.place)
    return nodes.FunctionAddress(pointer, scope.unit.made_up(("invoke", target), function, write))
