"""Casts, implicit conversions and the binding of references.

libclang gives a conversion's two types but not its kind, and no expression's value category. Both are
worked out here.
"""

from __future__ import annotations

from porter.frontends.clang import building, constants, members
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import BINARY_OPERATORS, UNARY_OPERATORS, Decl, Expr, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Scope
from porter.ir import nodes
from porter.ir.nodes import Expression
from porter.ir.types import VOID, Array, Pointer, Reference, Signature, Struct, Type


def binary_operator(cursor: Cursor) -> str:
    return str(BINARY_OPERATORS[call.getCursorBinaryOperatorKind(cursor)])


def unary_operator(cursor: Cursor) -> str:
    return str(UNARY_OPERATORS[call.getCursorUnaryOperatorKind(cursor)])


def wrapped(cursor: Cursor) -> Cursor | None:
    """What stands in an implicit conversion, or in another node that has no text of its own."""
    if cursor.kind != Expr.UNEXPOSED or len(cursor.children) != 1:
        return None
    inner = cursor.children[0]
    is_same = (inner.extent.first, inner.extent.last) == (cursor.extent.first, cursor.extent.last)
    return inner if is_same and inner.is_expression else None


def unwrapped(cursor: Cursor) -> Cursor:
    """Without parentheses and implicit conversions."""
    inner = cursor.operands[0] if cursor.kind == Expr.PARENTHESES else wrapped(cursor)
    return unwrapped(inner) if inner else cursor


def read_implicit(scope: Scope, cursor: Cursor, inner: Cursor) -> Expression:
    operand = scope.value(inner)
    if cursor.type.key == inner.type.key:
        return operand
    if isinstance(operand.type, Array) and cursor.type.canonical.kind in Types.ARRAYS:
        return operand
    return converted(scope, operand, scope.types.read_computed(cursor.type))


def converted(scope: Scope, operand: Expression, type_: Type) -> Expression:
    if isinstance(type_, Struct) and isinstance(operand.type, Array) and type_.name == "initializer_list":
        start, length = (field.type for field in type_.fields)
        elements = building.convert(building.lvalue(operand), start)
        return nodes.Aggregate(type_, [elements, nodes.Literal(length, operand.type.length or 0)])
    if isinstance(type_, Struct):
        return members.part_of(scope, operand, type_)
    if isinstance(type_, Pointer) and isinstance(operand.type, Pointer):
        if isinstance(operand, nodes.Literal) or operand.type.to == type_.to:
            return building.convert(operand, type_)
        return members.converted_pointer(scope, operand, type_)
    return building.convert(building.lvalue(operand) if isinstance(operand.type, Array) else operand, type_)


def read_cast(scope: Scope, cursor: Cursor) -> Expression:
    inner = cursor.operands[-1]
    if cursor.type.canonical.kind == Types.VOID:
        operand = scope.value(inner)
        return operand if operand.type == VOID else nodes.Convert(VOID, operand, True)
    operand, type_ = scope.value(inner), scope.types.read(cursor.type)
    if isinstance(type_, Signature):
        type_ = Pointer(type_)
    elif isinstance(type_, Struct | Array) or _is_certain_lvalue(inner):
        return _as_reference(scope, cursor, operand, type_)
    if operand.type == type_:
        if isinstance(operand, nodes.Convert):
            operand.is_written, operand.type = True, type_
        return operand
    if _is_arithmetic(cursor) and _is_arithmetic(inner):  # clang would have put a conversion in between
        return _as_reference(scope, cursor, operand, type_)
    is_static = cursor.kind != Expr.REINTERPRET_CAST
    result = converted(scope, operand, type_) if is_static else building.convert(operand, type_)
    if isinstance(result, nodes.Convert):
        result.is_written = True
    return result


def _is_arithmetic(cursor: Cursor) -> bool:
    kind = cursor.type.canonical.kind
    return kind in Types.SIGNED or kind in Types.UNSIGNED or kind in Types.FLOATING


def _as_reference(scope: Scope, cast: Cursor, operand: Expression, type_: Type) -> Expression:
    const, volatile = scope.types.is_const(cast.type), cast.type.is_volatile
    inner = cast.operands[-1].type
    if operand.type == type_:
        is_requalified = (volatile and not unwrapped(cast.operands[-1]).type.is_volatile) or (
            scope.types.is_const(inner) and not const and building.is_lvalue(operand)
        )
        return building.reinterpret(operand, type_, const, volatile) if is_requalified else operand
    if cast.kind != Expr.REINTERPRET_CAST:
        if members.path_to(scope, operand.type, type_):
            return members.part_of(scope, operand, type_)
        pointer = Pointer(type_, None, const, volatile)
        if whole := members.whole_of(scope, building.address(operand, const, volatile), pointer):
            return building.dereference(whole)
    return building.reinterpret(operand, type_, const, volatile)


def _is_certain_lvalue(cursor: Cursor) -> bool:
    """Under a cast to a value, clang always reads the operand first, with an implicit conversion."""
    if cursor.kind == Expr.UNEXPOSED:
        inner = wrapped(cursor)
        is_volatile = cursor.type.is_volatile and cursor.type.canonical.kind not in Types.ARRAYS
        return inner is not None and is_volatile and _is_certain_lvalue(inner)
    if cursor.kind in Expr.CASTS or cursor.kind == Expr.PARENTHESES:
        return _is_certain_lvalue(cursor.operands[-1])
    if cursor.kind == Expr.CONDITIONAL:
        return any(map(_is_certain_lvalue, cursor.operands[1:]))
    if cursor.kind == Expr.BINARY and binary_operator(cursor) == ",":
        return _is_certain_lvalue(cursor.operands[1])
    return names_object(cursor)


def names_object(cursor: Cursor) -> bool:
    """Whether an expression that a reference is bound to is an object that exists already."""
    match cursor.kind:
        case Expr.UNEXPOSED:
            inner = wrapped(cursor)
            if inner is None:
                return False
            is_class = cursor.type.innermost.kind == Types.RECORD
            is_same = cursor.type.plain.key == inner.type.plain.key
            return (is_class or is_same or cursor.type.canonical.kind in Types.ARRAYS) and names_object(inner)
        case Expr.NAME | Expr.MEMBER:
            return cursor.referenced.kind in (Decl.VARIABLE, Decl.PARAMETER, Decl.FIELD, Decl.UNEXPOSED)
        case Expr.SUBSCRIPT | Expr.COMPOUND_ASSIGNMENT | Expr.STRING:
            return True
        case Expr.UNARY:
            return unary_operator(cursor) in ("*", "++", "--")
        case Expr.BINARY:
            operator = binary_operator(cursor)
            return operator == "=" or (operator == "," and names_object(cursor.operands[1]))
        case Expr.CONDITIONAL:
            return all(map(names_object, cursor.operands[1:]))
        case Expr.PARENTHESES:
            return names_object(cursor.operands[0])
        case Expr.CALL:
            return _returns_reference(cursor)
        case kind if kind in Expr.CASTS:
            inner = cursor.operands[-1]
            if cursor.type.innermost.kind == Types.RECORD:
                return names_object(inner)
            # Reading a value drops its qualifiers, so one that has them is still the object.
            return _is_certain_lvalue(inner) or (
                wrapped(inner) is not None and inner.type.is_const and names_object(inner)
            )
    return False


def _returns_reference(cursor: Cursor) -> bool:
    callee = callee_of(cursor)
    if callee is None:
        return False
    named = unwrapped(callee)
    type_ = (
        named.referenced.type
        if named.referenced.kind in Decl.FUNCTIONS and named.kind != Expr.CALL
        else callee.type
    )
    type_ = type_.canonical.pointee if type_.canonical.kind == Types.POINTER else type_.canonical
    return type_.result.is_reference


def callee_of(cursor: Cursor) -> Cursor | None:
    """What a call calls, which for an operator is not its first child. A constructor's call has none."""
    arguments = {argument.key for argument in cursor.arguments}
    if cursor.referenced.kind == Decl.CONSTRUCTOR:
        return None
    return next((child for child in cursor.operands if child.key not in arguments), None)


def bound(scope: Scope, cursor: Cursor) -> Expression:
    """The lvalue that a reference is bound to."""
    value = scope.value(cursor)
    if (
        unwrapped(cursor).type.canonical.kind == Types.FUNCTION
        and cursor.type.canonical.kind == Types.FUNCTION
    ):
        raise unsupported("a reference to a function")
    inner = unwrapped(cursor)
    if inner.kind == Expr.LIST and len(inner.operands) == 1 and building.is_lvalue(value):
        cursor = inner.operands[0]
    is_bit_field = isinstance(value, nodes.Member) and value.field.bits is not None
    if isinstance(value, nodes.Temporary) or (
        building.is_lvalue(value) and names_object(cursor) and not is_bit_field
    ):
        return value
    return building.temporary(value)


def object_of(scope: Scope, access: Cursor) -> Expression:
    """The object whose member a `.` or `->` names."""
    written = members.written_object(access)
    if written is None:
        return members.this(scope)
    while (inner := wrapped(written)) and inner.type.canonical.kind == Types.POINTER:
        written = inner  # the way to a base is found again from the object, which can't be null
    base = scope.value(written)
    if isinstance(base.type, Pointer):
        return building.dereference(base)
    is_copy = building.is_lvalue(base) and not names_object(written)
    return building.temporary(building.rvalue(base)) if is_copy else base


def initial_value(scope: Scope, cursor: Cursor, type_: Type) -> Expression:
    """For a variable, parameter, field or result of this type."""
    if isinstance(type_, Reference):
        return bound(scope, cursor)
    value = scope.value(cursor)
    if isinstance(type_, Array):
        return value
    if scope.is_constant and not constants.is_plain(value):
        value = constants.folded(cursor, value.type) or value
    return converted(scope, building.rvalue(value), type_)
