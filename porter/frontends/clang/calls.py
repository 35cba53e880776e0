"""Calls of functions, methods, operators and constructors."""

from __future__ import annotations

from porter.frontends.clang import (
    building,
    classes,
    codes,
    constants,
    conversions,
    lambdas,
    members,
    names,
    objects,
)
from porter.frontends.clang.codes import Refusal, unsupported
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Attr, Decl, Expr
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Scope
from porter.ir import nodes
from porter.ir.nodes import Expression
from porter.ir.types import VOID, Array, Pointer, Signature

# Clang treats these as built in, and never instantiates their bodies.
_STANDARD_CASTS = frozenset(("move", "forward", "move_if_noexcept", "as_const", "forward_like"))
_ADDRESS_TAKERS = frozenset(("addressof", "__addressof", "__builtin_addressof"))


def read_call(scope: Scope, cursor: Cursor) -> Expression:
    callee = conversions.callee_of(cursor)
    if callee is None:
        return _construction(scope, cursor)
    named = conversions.unwrapped(callee)
    function = named.referenced
    if named.kind == Expr.MEMBER and not function:  # the destructor of a number
        return building.convert(scope.value(named.operands[0]), VOID)
    if named.kind not in (Expr.NAME, Expr.MEMBER) or function.kind not in Decl.FUNCTIONS:
        return _indirect_call(scope, cursor, callee)
    if not function.type.result.is_reference:
        objects.check_owned(scope, cursor)
    if function.has(Attr.GLOBAL):
        raise Refusal(codes.DEVICE_LAUNCH, f"device code launches the kernel `{function.name}`")
    if function.has_object:
        return _method_call(scope, cursor, named)
    value = _function_call(scope, cursor, function)
    if named.kind == Expr.MEMBER:
        return members.after_object(scope, named, value)
    return value


def _function_call(scope: Scope, cursor: Cursor, function: Cursor) -> Expression:
    is_builtin = function.name.startswith(("__builtin_", "__nvvm_", "__nv_", "__sync_", "__atomic_"))
    is_library = scope.sources.is_library(function.definition or function.first_declaration)
    if (is_library or is_builtin) and (value := _known_call(scope, cursor, function)):
        return value
    if function.definition or not (is_library or is_builtin):
        target = scope.unit.function(function)
        arguments = objects.arguments_for(scope, function, cursor.arguments)
        return _folded_recursion(cursor, function, target, arguments) or building.call(target, arguments)
    arguments = objects.arguments_for(scope, function, cursor.arguments)
    for parameter in function.arguments:
        if parameter.type.is_reference and not parameter.type.canonical.pointee.is_const:
            raise Refusal(
                codes.UNDEFINED, f"`{names.qualified_name(function)}` has no definition for the device"
            )
    return nodes.Intrinsic(
        scope.types.read(cursor.type), function.name, list(map(building.rvalue, arguments))
    )


def _folded_recursion(
    cursor: Cursor, function: Cursor, target: nodes.Function, arguments: list[Expression]
) -> Expression | None:
    """The value of a call such as `log2(256)`, where a `constexpr` function calls itself."""
    literal = constants.folded(cursor, target.result)
    if literal is None or not function.definition or not all(map(building.is_repeatable, arguments)):
        return None
    called = (name.referenced.definition for name in function.definition.descendants((Expr.NAME,)))
    return literal if any(one and one.key == function.definition.key for one in called) else None


def _known_call(scope: Scope, cursor: Cursor, function: Cursor) -> Expression | None:
    """The library's functions that need no call."""
    if (
        len(cursor.arguments) == 1
        and function.name in _STANDARD_CASTS
        and names.scope_of(function)[:1] == ("std",)
    ):
        return conversions.bound(scope, cursor.arguments[0])
    if len(cursor.arguments) == 1 and function.name in _ADDRESS_TAKERS:
        pointer = scope.types.read(cursor.type)
        assert isinstance(pointer, Pointer)
        return building.address(
            conversions.bound(scope, cursor.arguments[0]), pointer.const, pointer.volatile
        )
    if function.name in (
        "__builtin_is_constant_evaluated",
        "is_constant_evaluated",
        "__is_constant_evaluated",
    ):
        return building.zero(scope.types.read(cursor.type))
    if all(conversions.unwrapped(argument).kind == Expr.STRING for argument in cursor.arguments):
        return constants.folded(cursor, scope.types.read(cursor.type))  # such as numeric_limits<T>::max()
    return None


def _method_call(scope: Scope, cursor: Cursor, named: Cursor) -> Expression:
    method, given = named.referenced, cursor.arguments
    owner = method.parent.type
    is_operator = named.kind == Expr.NAME
    if call.CXXMethod_isVirtual(method) and (is_operator or call.Cursor_isDynamicCall(cursor)):
        raise Refusal(codes.VIRTUAL, f"`{names.qualified_name(method)}` is called as a virtual function")
    if method.kind == Decl.CONVERSION and names.is_closure(method.parent):
        return lambdas.as_pointer(scope, method)
    if is_operator:
        target, given = conversions.bound(scope, given[0]), given[1:]
    else:
        target = conversions.object_of(scope, named)
    target = members.part_of(scope, building.lvalue(target), scope.types.struct(owner))
    if method.kind == Decl.DESTRUCTOR:
        if scope.classes.needs_destruction(owner):
            raise unsupported("an explicit call of a destructor")
        return building.convert(building.address(target), VOID)
    arguments = objects.arguments_for(scope, method, given)
    if classes.is_assigning(method) and not classes.is_provided(method):
        parts = [*owner.plain.bases(), *owner.plain.fields()]
        if not any(scope.classes.needs_assigning(part.type) for part in parts):
            return _plain_assignment(scope, owner, target, building.rvalue(arguments[0]))
    return building.call(scope.unit.function(method), [target, *arguments])


def _plain_assignment(scope: Scope, type_: ClangType, target: Expression, value: Expression) -> Expression:
    if scope.classes.is_empty(type_.plain):  # as a base, its one byte is also another member's
        return nodes.Binary(target.type, ",", building.convert(value, VOID), target)
    return nodes.Assign(target.type, "=", target, value)


def _indirect_call(scope: Scope, cursor: Cursor, callee: Cursor) -> Expression:
    pointer = scope.value(callee)
    if not (isinstance(pointer.type, Pointer) and isinstance(signature := pointer.type.to, Signature)):
        raise unsupported("this call")
    if not conversions.names_object(cursor):
        objects.check_owned(scope, cursor)
    arguments = [
        conversions.initial_value(scope, argument, parameter)
        for argument, parameter in zip(cursor.arguments, signature.parameters, strict=True)
    ]
    if isinstance(pointer, nodes.FunctionAddress):
        return building.call(pointer.function, arguments)
    return nodes.IndirectCall(building.referent(signature.result), pointer, arguments)


def _construction(scope: Scope, cursor: Cursor) -> Expression:
    constructor = cursor.referenced
    if not constructor and len(cursor.arguments) == 1:  # a copy that is elided
        return building.rvalue(scope.value(cursor.arguments[0]))
    if constructor.kind != Decl.CONSTRUCTOR:
        raise unsupported("this call")
    objects.check_owned(scope, cursor)
    type_ = scope.types.read(cursor.type)
    if isinstance(type_, Array) or (not constructor.arguments and not classes.is_provided(constructor)):
        return objects.fresh_value(scope, cursor.type)
    arguments = objects.arguments_for(scope, constructor, cursor.arguments)
    if classes.is_copying(constructor) and not classes.is_provided(constructor):
        return objects.memberwise_copy(scope, arguments[0], cursor.type, classes.is_moving(constructor))
    return objects.construct(scope, constructor, arguments)
