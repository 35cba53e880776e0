"""Expressions, by the kind of their cursor. A kind that is not listed is refused."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, cast

from porter.frontends.clang import (
    building,
    calls,
    codes,
    constants,
    conversions,
    lambdas,
    lists,
    members,
    objects,
    variables,
)
from porter.frontends.clang.codes import Refusal, unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Attr, Decl, Expr, Types
from porter.frontends.clang.scope import Scope
from porter.ir import nodes
from porter.ir.nodes import Expression, Function, Variable
from porter.ir.types import VOID, Array, Pointer, Reference, Scalar, Signature
from porter.ir.walking import clone, walk

_REFUSED = {
    Expr.NEW: (codes.ALLOCATION, "device code uses `new`"),
    Expr.DELETE: (codes.ALLOCATION, "device code uses `delete`"),
    Expr.DYNAMIC_CAST: (codes.VIRTUAL, "`dynamic_cast` can't be translated"),
    Expr.TYPEID: (codes.VIRTUAL, "`typeid` can't be translated"),
    Expr.THROW: (codes.CONSTRUCT, "`throw` can't be translated"),
}


def read(scope: Scope, cursor: Cursor) -> Expression:
    try:
        if cursor.kind not in _READERS:
            raise (
                Refusal(*_REFUSED[cursor.kind])
                if cursor.kind in _REFUSED
                else unsupported("this kind of expression")
            )
        expression = _READERS[cursor.kind](scope, cursor)
        if cursor.kind in constants.MACRO_BODIES:
            expression = constants.with_macro_name(scope, cursor, expression)
    except Refusal as refusal:
        refusal.place = refusal.place or scope.sources.place(cursor)
        raise
    expression.place = expression.place or scope.sources.place(cursor)
    return expression


def _unexposed(scope: Scope, cursor: Cursor) -> Expression:
    """The kinds that libclang has no name for are told apart by their shape."""
    children = cursor.children
    if inner := conversions.wrapped(cursor):
        return conversions.read_implicit(scope, cursor, inner)
    if (
        len(children) == 4
        and all(child.is_expression for child in children)
        and b"?" in scope.sources.text(scope.sources.place(cursor))
    ):
        return _first_if_true(scope, cursor)
    type_ = (
        scope.types.read_value(cursor.type)
        if cursor.type.canonical.kind not in Types.ARRAYS
        else scope.types.read(cursor.type)
    )
    if isinstance(type_, Array) and len(children) == 2:  # a copy of an array
        return objects.copy_of(scope, scope.value(children[0]), cursor.type)
    if isinstance(type_, Scalar) and cursor.extent.first:
        return constants.read_number(scope, cursor)  # `T()`, `offsetof` or a type trait
    text, offset = scope.sources.spelling(cursor.extent.start)
    is_recovery = (
        scope.unit.has_users_errors
        and text
        and not scope.sources.text(scope.sources.place(cursor)).endswith(b")")
    )
    if cursor.operands or is_recovery or text.startswith(b"__builtin", offset):
        raise unsupported("this kind of expression")
    return building.zero(type_)


def _first_if_true(scope: Scope, cursor: Cursor) -> Expression:
    """GNU's `a ?: b`."""
    first, condition, then, otherwise = map(scope.value, cursor.children)
    if not building.is_repeatable(first):
        raise unsupported("`?:` without a middle, after an operand with side effects,")
    return nodes.Conditional(then.type, condition, then, otherwise)


def _name(scope: Scope, cursor: Cursor) -> Expression:
    declaration = cursor.referenced
    if not declaration and len(cursor.operands) == 1:  # a template's parameter, over its argument
        return scope.value(cursor.operands[0])
    if declaration.kind in (Decl.VARIABLE, Decl.PARAMETER, Decl.UNEXPOSED):
        return scope.named(declaration)
    if declaration.kind == Decl.ENUMERATOR:
        scope.unit.check(declaration.parent)
        literal = constants.folded(cursor, scope.types.read(cursor.type))
        if literal and scope.sources.is_library(declaration):
            return literal
        if literal:
            return constants.named(scope, declaration.name, literal, scope.sources.place(declaration))
    elif declaration.kind in Decl.FUNCTIONS and not declaration.has_object:
        return _function_address(scope, declaration)
    raise unsupported(f"this use of `{cursor.name}`")


def _function_address(scope: Scope, declaration: Cursor) -> Expression:
    if declaration.has(Attr.GLOBAL):
        raise Refusal(
            codes.DEVICE_LAUNCH, f"device code takes the address of the kernel `{declaration.name}`"
        )
    signature = scope.types.read(declaration.type)
    assert isinstance(signature, Signature)
    if declaration.definition or not scope.sources.is_library(declaration.first_declaration):
        return nodes.FunctionAddress(Pointer(signature), scope.unit.function(declaration))
    parameters = [Variable(f"x{index}", type_) for index, type_ in enumerate(signature.parameters)]
    value = nodes.Intrinsic(signature.result, declaration.name, list(map(building.use, parameters)))
    statement = nodes.Evaluate(value) if signature.result == VOID else nodes.Return(value)
    function = Function(f"call_{declaration.name}", signature.result, parameters, is_library=True)
    function = scope.unit.made_up((declaration.name, signature), function, lambda _: [statement])
    return nodes.FunctionAddress(Pointer(signature), function)


def _member(scope: Scope, cursor: Cursor) -> Expression:
    if cursor.referenced.kind == Decl.FIELD:
        return members.field_of(scope, conversions.object_of(scope, cursor), cursor.referenced)
    return members.after_object(scope, cursor, _name(scope, cursor))


def _unary(scope: Scope, cursor: Cursor) -> Expression:
    operator = conversions.unary_operator(cursor)
    operand = scope.value(cursor.operands[0])
    if operator == "__extension__":
        return operand
    if operator == "*":
        return building.dereference(operand)
    if operator.endswith(("++", "--")):
        return nodes.Step(operand.type, cast(Any, operator[-2:]), operand, operator.startswith("x"))
    type_ = scope.types.read_computed(cursor.type)
    if operator == "&":
        assert isinstance(type_, Pointer)
        operand = variables.stored_constant(scope, cursor.operands[0]) or operand
        if isinstance(type_.to, Signature):
            return operand
        return building.convert(building.address(operand, type_.const, type_.volatile), type_)
    if operator == "+" and isinstance(type_, Pointer):
        return operand
    if operator in ("+", "-", "~", "!"):
        return nodes.Unary(type_, cast(Any, operator), operand)
    raise unsupported(f"`{operator}`")


def _binary(scope: Scope, cursor: Cursor) -> Expression:
    operator = conversions.binary_operator(cursor)
    if operator in ("?", ".*", "->*", "<=>"):
        raise unsupported(f"the operator `{operator}`")
    left, right = map(scope.value, cursor.operands)
    if operator == "=" or cursor.kind == Expr.COMPOUND_ASSIGNMENT:
        return nodes.Assign(left.type, operator, left, right)
    type_ = right.type if operator == "," else scope.types.read_computed(cursor.type)
    return nodes.Binary(type_, operator, left, right)


def _conditional(scope: Scope, cursor: Cursor) -> Expression:
    condition, then, otherwise = map(scope.value, cursor.operands)
    return nodes.Conditional(then.type, condition, then, otherwise)


def _subscript(scope: Scope, cursor: Cursor) -> Expression:
    base, index = map(scope.value, cursor.operands)
    if isinstance(base.type, Scalar):
        base, index = index, base
    if isinstance(base, nodes.Convert) and isinstance(base.operand.type, Array) and not base.is_written:
        base = base.operand
    assert isinstance(base.type, Array | Pointer)
    return nodes.Index(base.type.of if isinstance(base.type, Array) else base.type.to, base, index)


def _this(scope: Scope, cursor: Cursor) -> Expression:
    target = cursor.type.canonical.pointee
    return building.address(members.this(scope), scope.types.is_const(target), target.is_volatile)


def _null(scope: Scope, cursor: Cursor) -> Expression:
    return building.zero(scope.types.read(cursor.type))


def _inner(scope: Scope, cursor: Cursor) -> Expression:
    return scope.value(cursor.operands[-1])


def _bit_cast(scope: Scope, cursor: Cursor) -> Expression:
    source = building.temporary(building.rvalue(scope.value(cursor.operands[-1])))
    return building.reinterpret(source, scope.types.read(cursor.type))


def _statements(scope: Scope, cursor: Cursor) -> Expression:
    """GNU's `({ ... })` becomes a call of a function that takes references to the variables it uses."""
    result = scope.types.read_value(cursor.type)
    body = scope.block(cursor.children[0])
    if _jumps_out(body):
        raise unsupported("a jump out of a statement expression")
    last = body.statements[-1] if body.statements else None
    if result != VOID and isinstance(last, nodes.Evaluate):
        body.statements[-1] = nodes.Return(last.expression, place=last.place)
    elif result != VOID and not isinstance(last, nodes.Refused):
        raise unsupported("this statement expression")
    if result != VOID and any(
        scope.classes.needs_destruction(one.type) for one in cursor.descendants((Decl.VARIABLE,))
    ):
        raise unsupported("an object with a destructor, in a statement expression,")
    declared = {node.variable for node in walk(body) if isinstance(node, nodes.Declare)}
    used = (node.variable for node in walk(body) if isinstance(node, nodes.Use))
    outer = {one: copy.copy(one) for one in used if one not in declared and one.space == "private"}
    for parameter in outer.values():
        if not isinstance(parameter.type, Reference):
            parameter.type = Reference(parameter.type, parameter.const, parameter.volatile)
        parameter.const = parameter.volatile = False
        parameter.alignment = None
    place = scope.sources.place(cursor)
    around = (*scope.function.scope, scope.function.name) if scope.function else ()
    function = Function("block", result, list(outer.values()), scope=around, place=place)
    statements = clone(body, dict(outer)).statements
    function = scope.unit.made_up(function, function, lambda _: statements)
    return building.call(function, list(map(building.use, outer)))


def _jumps_out(body: nodes.Block) -> bool:
    statements = list(walk(body))
    loops = [node for node in statements if isinstance(node, nodes.Loop | nodes.Switch)]
    caught = {
        inner
        for loop in loops
        for inner in walk(loop.body)
        if isinstance(inner, nodes.Break)
        or (isinstance(inner, nodes.Continue) and isinstance(loop, nodes.Loop))
    }
    jumps = (nodes.Return, nodes.Goto, nodes.Break, nodes.Continue)
    return any(isinstance(node, jumps) and node not in caught for node in statements)


_NUMBERS = (
    Expr.INTEGER,
    Expr.FLOATING,
    Expr.CHARACTER,
    Expr.BOOL,
    Expr.SIZEOF,
    Expr.SIZEOF_PACK,
    Expr.CONCEPT,
    Expr.REQUIRES,
)
_READERS: dict[int, Callable[[Scope, Cursor], Expression]] = {
    Expr.UNEXPOSED: _unexposed,
    Expr.NAME: _name,
    Expr.MEMBER: _member,
    Expr.CALL: calls.read_call,
    Expr.STRING: constants.read_text,
    Expr.PARENTHESES: _inner,
    Expr.COMPOUND_LITERAL: _inner,
    Expr.UNARY: _unary,
    Expr.SUBSCRIPT: _subscript,
    Expr.BINARY: _binary,
    Expr.COMPOUND_ASSIGNMENT: _binary,
    Expr.CONDITIONAL: _conditional,
    Expr.LIST: lists.read_list,
    Expr.STATEMENTS: _statements,
    Expr.GNU_NULL: _null,
    Expr.NULLPTR: _null,
    Expr.THIS: _this,
    Expr.LAMBDA: lambdas.read_lambda,
    Expr.BIT_CAST: _bit_cast,
    **dict.fromkeys(_NUMBERS, constants.read_number),
    **dict.fromkeys(Expr.CASTS, conversions.read_cast),
}
