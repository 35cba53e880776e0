"""Braced initial values.

libclang shows a list as it was written, so the braces that were left out, the members that were not named and
the constructors of the elements are all found here, from the type.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from porter.frontends.clang import building, classes, conversions, lambdas, members, names, objects
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Decl, Expr, Ref, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Scope
from porter.ir import nodes
from porter.ir.nodes import Expression
from porter.ir.types import Array

Items = deque[Cursor]


def read_list(scope: Scope, cursor: Cursor) -> Expression:
    objects.check_owned(scope, cursor)
    return _braced(scope, cursor.type, cursor)


def _braced(scope: Scope, type_: ClangType, cursor: Cursor) -> Expression:
    items = deque(cursor.operands)
    kind = type_.canonical.kind
    if not items and not (kind == Types.RECORD and scope.classes.is_aggregate(type_.plain)):
        return objects.fresh_value(scope, type_)
    if len(items) == 1 and _is_whole(scope, type_, items[0]):
        return _next(scope, type_, items)
    if kind == Types.RECORD and not scope.classes.is_aggregate(type_.plain):
        return _constructed(scope, type_.plain, list(items))
    value = _aggregate(scope, type_, items)
    if items:
        raise unsupported("this list, with more values than its type has places,")
    return value


def _is_whole(scope: Scope, type_: ClangType, item: Cursor) -> bool:
    """Whether one item is the value of the whole object, and not of its first part."""
    kind = type_.canonical.kind
    if kind in Types.ARRAYS:
        return conversions.unwrapped(item).kind == Expr.STRING and type_.canonical.element.size == 1
    if kind != Types.RECORD:
        return True
    if item.kind == Expr.LIST or item.type.canonical.kind != Types.RECORD:
        return False
    return members.path_to(scope, scope.types.read(item.type), scope.types.read(type_)) is not None


def _next(scope: Scope, type_: ClangType, items: Items) -> Expression:
    """The value of one object, from as many items as it takes."""
    item, kind = items[0], type_.canonical.kind
    if type_.is_reference:
        return _bound(scope, type_.plain, items.popleft())
    if item.kind == Expr.LIST:
        return _braced(scope, type_, items.popleft())
    is_class = item.type.canonical.kind == Types.RECORD
    if _is_whole(scope, type_, item) and is_class and kind == Types.RECORD:
        value = conversions.converted(scope, scope.value(items.popleft()), scope.types.read(type_))
        return objects.copy_of(scope, value, type_) if conversions.names_object(item) else value
    if is_class and (conversion := _conversion(scope, item.type.plain, type_)):
        return conversions.converted(
            scope, _convert(scope, conversion, items.popleft()), scope.types.read(type_)
        )
    if _is_whole(scope, type_, item):
        return conversions.initial_value(scope, items.popleft(), scope.types.read(type_))
    if kind == Types.RECORD and not scope.classes.is_aggregate(type_.plain):
        return _constructed(scope, type_.plain, [items.popleft()])
    return _aggregate(scope, type_, items)


def _conversion(scope: Scope, record: ClangType, wanted: ClangType) -> Cursor | None:
    """The class's operator that gives this very type, or for a number its only one."""
    methods = scope.classes.methods(record)
    implicit = [one for one in methods if one.kind == Decl.CONVERSION and not call.CXXMethod_isExplicit(one)]
    exact = [one for one in implicit if one.type.result.plain.key == wanted.plain.key]
    chosen = exact or ([] if wanted.canonical.kind in (Types.RECORD, *Types.ARRAYS) else implicit)
    if len(chosen) > 1:
        raise unsupported(f"the choice among the conversions of `{record.spelling}`, in a braced list,")
    return chosen[0] if chosen else None


def _convert(scope: Scope, conversion: Cursor, item: Cursor) -> Expression:
    if names.is_closure(conversion.parent):
        return lambdas.as_pointer(scope, conversion)
    if call.CXXMethod_isVirtual(conversion):
        raise unsupported("a virtual conversion")
    return building.call(scope.unit.function(conversion), [conversions.bound(scope, item)])


def _aggregate(scope: Scope, type_: ClangType, items: Items) -> Expression:
    own = scope.types.read(type_)
    if not isinstance(own, Array):
        return _struct(scope, type_.plain, items)
    element, values = type_.canonical.element, list[Expression]()
    while items and len(values) < (own.length or 0):
        if _designator(items[0]):
            raise unsupported("a designated element of an array")
        values.append(_next(scope, element, items))
    if scope.classes.needs_construction(element):
        return objects.each_element(
            own, lambda at: values[at] if at < len(values) else _empty(scope, element)
        )
    return nodes.Aggregate(own, values)


def _empty(scope: Scope, type_: ClangType) -> Expression:
    if type_.canonical.kind == Types.RECORD and scope.classes.is_aggregate(type_.plain):
        return _struct(scope, type_.plain, deque())
    return objects.fresh_value(scope, type_)


def _designator(item: Cursor) -> list[Cursor]:
    is_designated = item.kind == Expr.UNEXPOSED and item.type.kind == Types.VOID and len(item.children) > 1
    return item.children[:-1] if is_designated else []


def _struct(scope: Scope, record: ClangType, items: Items) -> Expression:
    struct = scope.types.struct(record)
    values: dict[object, Expression] = {}
    for specifier, base in zip(record.bases(), scope.types.bases[struct], strict=True):
        is_given = items and not _designator(items[0])
        value = _next(scope, specifier.type, items) if is_given else _empty(scope, specifier.type)
        if base.field is None and not building.is_repeatable(value):
            raise unsupported("an empty base with a constructor, in a braced list,")
        values[base.field] = value
    fields = classes.data_members(record)
    position = 0
    while items and (_designator(items[0]) or position < (1 if struct.is_union else len(fields))):
        source = items
        if designator := _designator(items[0]):
            keys = [field.key for field in fields]
            if (
                len(designator) > 1
                or designator[0].kind != Ref.MEMBER
                or designator[0].referenced.key not in keys
            ):
                raise unsupported("a designator that names a member of a member")
            position = keys.index(designator[0].referenced.key)
            source = deque([items.popleft().children[-1]])
        values[scope.types.field(fields[position])] = _next(scope, fields[position].type, source)
        position += 1
    if not (struct.is_union and position):
        _add_defaults(scope, fields, values)
    last = max((at for at, field in enumerate(struct.fields) if field in values), default=-1)
    if struct.is_union and last > 0:
        return objects.union_of(scope, struct, struct.fields[last], values[struct.fields[last]])
    return nodes.Aggregate(
        struct, [values.get(field) or building.zero(field.type) for field in struct.fields[: last + 1]]
    )


def _add_defaults(scope: Scope, fields: list[Cursor], values: dict[object, Expression]) -> None:
    outer, scope.this = scope.this, None
    try:
        for field in fields:
            has_default = classes.default_initializer(field) or scope.classes.needs_construction(field.type)
            if has_default and scope.types.field(field) not in values:
                value = objects.default_member_value(scope, field) or _empty(scope, field.type)
                values[scope.types.field(field)] = value
    finally:
        scope.this = outer


def _constructed(scope: Scope, record: ClangType, items: list[Cursor]) -> Expression:
    """Chooses a constructor only where overload resolution has but one outcome."""
    viable = [
        constructor
        for constructor in scope.classes.constructors(record)
        if len(items) <= len(constructor.arguments)
        and all(parameter.initializer for parameter in constructor.arguments[len(items) :])
        and not classes.is_copying(constructor)
    ]

    def where(fits: Callable[[ClangType, ClangType], bool]) -> list[Cursor]:
        return [
            constructor
            for constructor in viable
            if all(
                fits(item.type.plain, wanted.type.plain)
                for item, wanted in zip(items, constructor.arguments, strict=False)
            )
        ]

    exact = where(lambda given, wanted: given.key == wanted.key)
    chosen = (
        exact
        or where(lambda given, wanted: given.key == wanted.key or (_is_number(given) and _is_number(wanted)))
        or viable
    )
    takes_list = any("initializer_list<" in one.type.spelling for one in scope.classes.constructors(record))
    if len(chosen) != 1 or takes_list:
        raise unsupported(f"this element of the type `{record.spelling}`, unless its constructor is named,")
    parameters = chosen[0].arguments
    values = [_argument(scope, wanted.type, item) for item, wanted in zip(items, parameters, strict=False)]
    values += [objects.default_argument(scope, parameter) for parameter in parameters[len(items) :]]
    return objects.construct(scope, chosen[0], values)


def _is_number(type_: ClangType) -> bool:
    return type_.kind == Types.BOOL or type_.kind in Types.SIGNED | Types.UNSIGNED | Types.FLOATING


def _argument(scope: Scope, wanted: ClangType, item: Cursor) -> Expression:
    if wanted.canonical.kind in Types.ARRAYS:  # a pointer, written as an array
        return conversions.initial_value(scope, item, scope.types.read_value(wanted))
    return _next(scope, wanted, deque([item]))


def _bound(scope: Scope, wanted: ClangType, item: Cursor) -> Expression:
    """A reference is bound to the item itself only if no conversion comes between."""
    is_base = wanted.kind == Types.RECORD and _is_whole(scope, wanted, item)
    is_array = wanted.kind in Types.ARRAYS and item.kind != Expr.LIST
    if is_base or is_array or item.type.plain.key == wanted.key:
        value = conversions.bound(scope, item)
        return members.part_of(scope, value, scope.types.read(wanted)) if is_base else value
    value = _next(scope, wanted, deque([item]))
    is_converted = item.type.canonical.kind == Types.RECORD  # by an operator, which may return a reference
    return building.lvalue(value) if is_converted else building.temporary(value)
