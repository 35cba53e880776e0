"""From an object to its members and bases, through whatever anonymous unions and other bases lie between."""

from __future__ import annotations

from porter.frontends.clang import building
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Decl, Expr
from porter.frontends.clang.scope import Scope
from porter.frontends.clang.types import Base
from porter.ir import nodes
from porter.ir.nodes import Expression
from porter.ir.types import INT8, INT32, VOID, Pointer, Struct, Type
from porter.ir.walking import clone


def path_to(scope: Scope, whole: Type, part: Type) -> list[Base] | None:
    """The steps from a class to a base or anonymous member of the type `part`, if it has one."""
    if not (isinstance(whole, Struct) and isinstance(part, Struct)):
        return None
    if whole is part:
        return []
    steps = list(scope.types.bases[whole])
    steps += [
        Base(field.type, field.offset, field)
        for field in whole.fields
        if field in scope.types.anonymous and isinstance(field.type, Struct)
    ]
    paths = [[step, *rest] for step in steps if (rest := path_to(scope, step.struct, part)) is not None]
    if len(paths) > 1:
        raise unsupported(f"a use of `{part.name}`, which is a base of `{whole.name}` twice,")
    return paths[0] if paths else None


def part_of(scope: Scope, whole: Expression, part: Type) -> Expression:
    path = path_to(scope, whole.type, part)
    if path is None:
        raise unsupported("this conversion between classes")
    for step in path:
        whole = base_of(whole, step)
    return whole


def base_of(whole: Expression, base: Base) -> Expression:
    if base.field:
        return building.member(whole, base.field)
    return building.dereference(_moved(building.address(whole), base.offset, Pointer(base.struct)))


def whole_of(scope: Scope, pointer: Expression, to: Pointer) -> Expression | None:
    """A pointer to a base as one to the class that derives from it, if they are so related."""
    assert isinstance(pointer.type, Pointer)
    path = path_to(scope, to.to, pointer.type.to)
    return _moved(pointer, -sum(step.offset for step in path), to) if path else None


def converted_pointer(scope: Scope, pointer: Expression, to: Pointer) -> Expression:
    """As a conversion that follows inheritance."""
    assert isinstance(pointer.type, Pointer)
    if path := path_to(scope, pointer.type.to, to.to):
        offset = sum(step.offset for step in path)
        if offset == 0 and not isinstance(pointer, nodes.AddressOf):
            return nodes.Convert(to, pointer, True)
        part = building.address(part_of(scope, building.dereference(pointer), to.to), to.const, to.volatile)
        return _keeping_null(pointer, building.convert(part, to)) if offset else building.convert(part, to)
    if whole := whole_of(scope, pointer, to):
        is_moved = isinstance(whole, nodes.Convert) and whole.operand is not pointer
        return _keeping_null(pointer, whole) if is_moved else whole
    return building.convert(pointer, to)


def _keeping_null(pointer: Expression, moved: Expression) -> Expression:
    if isinstance(pointer, nodes.AddressOf):
        return moved
    if not building.is_repeatable(pointer):
        raise unsupported("converting a pointer to a second base, in an expression with side effects,")
    return nodes.Conditional(moved.type, building.truth(clone(pointer)), moved, building.zero(moved.type))


def _moved(pointer: Expression, offset: int, to: Pointer) -> Expression:
    if offset:
        bytes_ = Pointer(INT8, None, to.const, to.volatile)
        distance = nodes.Literal(INT32, abs(offset))
        pointer = nodes.Binary(
            bytes_, "+" if offset > 0 else "-", nodes.Convert(bytes_, pointer, True), distance
        )
    return nodes.Convert(to, pointer, True)


def this(scope: Scope) -> Expression:
    if scope.this is None:
        raise unsupported("a default member initialiser that uses another member, in a braced list,")
    return scope.this()


def field_of(scope: Scope, whole: Expression, declaration: Cursor) -> Expression:
    assert declaration.kind == Decl.FIELD
    field = scope.types.field(declaration)
    owner = part_of(scope, whole, scope.types.struct(declaration.parent.type))
    if (
        isinstance(owner, nodes.Aggregate)
        and len(owner.values) == 3
        and all(map(_is_coordinate, owner.values))
    ):
        return owner.values["xyz".index(field.name)]
    member = building.member(owner, field)
    if declaration.type.is_volatile and not field.bits:
        return building.reinterpret(member, member.type, volatile=True)
    return member


def _is_coordinate(value: Expression) -> bool:
    return isinstance(value, nodes.Intrinsic) and "." in value.name


def after_object(scope: Scope, access: Cursor, value: Expression) -> Expression:
    """A static member that is named through an object, which is still evaluated."""
    written = written_object(access)
    if written is None or not access.descendants(
        (Expr.CALL, Expr.UNARY, Expr.BINARY, Expr.COMPOUND_ASSIGNMENT)
    ):
        return value
    base = scope.value(written)
    return (
        value
        if building.is_repeatable(base)
        else nodes.Binary(value.type, ",", building.convert(base, VOID), value)
    )


def written_object(access: Cursor) -> Cursor | None:
    """libclang leaves out an implicit `this`. The other operands are template arguments."""
    return next((operand for operand in access.operands if operand.extent.first == access.extent.first), None)
