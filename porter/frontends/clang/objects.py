"""Making, copying and destroying objects, where C++ does so without a word in the source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from porter.frontends.clang import building, classes, constants, conversions, members, names
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Decl, Expr, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Maker, Scope
from porter.ir import nodes
from porter.ir.nodes import Expression, Function, Statement, Variable
from porter.ir.types import VOID, Array, Field, Reference, Struct, Type
from porter.ir.walking import clone

_MOST_ELEMENTS = 4096


def arguments_for(scope: Scope, function: Cursor, given: Sequence[Cursor]) -> list[Expression]:
    """With the default arguments, which libclang shows as empty nodes. Those for `...` come last."""
    values = []
    for index, parameter in enumerate(function.arguments):
        if index >= len(given) or _is_left_out(given[index]):
            values.append(default_argument(scope, parameter))
        else:
            values.append(
                conversions.initial_value(scope, given[index], scope.types.read_value(parameter.type))
            )
    return values + [scope.value(extra) for extra in given[len(values) :]]


def _is_left_out(argument: Cursor) -> bool:
    return argument.kind == Expr.UNEXPOSED and argument.extent.first == 0 and not argument.children


def default_argument(scope: Scope, parameter: Cursor) -> Expression:
    scope.unit.check(parameter)
    if not parameter.initializer:
        raise unsupported("this default argument")
    return conversions.initial_value(scope, parameter.initializer, scope.types.read_value(parameter.type))


def construct(scope: Scope, constructor: Cursor, arguments: list[Expression]) -> Expression:
    return nodes.Construct(
        scope.types.struct(constructor.parent.type), scope.unit.function(constructor), arguments
    )


def each_element(type_: Array, make: Callable[[int], Expression]) -> Expression:
    if (type_.length or 0) > _MOST_ELEMENTS:
        raise unsupported(f"constructing or copying more than {_MOST_ELEMENTS} objects at once")
    return nodes.Aggregate(type_, [make(index) for index in range(type_.length or 0)])


def default_value(scope: Scope, type_: ClangType) -> Expression | None:
    """What a declaration without an initial value gives, if it runs any code."""
    if not scope.classes.needs_construction(type_):
        return None
    own = scope.types.read(type_)
    if isinstance(own, Array):
        return each_element(own, lambda _: fresh_value(scope, type_.canonical.element))
    if constructor := scope.classes.default_constructor(type_.plain):
        return construct(scope, constructor, arguments_for(scope, constructor, ()))

    def write(inner: Scope) -> list[Statement]:
        whole = partial(members.this, inner)
        return [building.assignment(whole(), building.zero(own)), *initialize(inner, type_.plain, whole, {})]

    return nodes.Construct(own, implied(scope, "default", own, [], write), [])


def construct_in_place(scope: Scope, target: Maker, type_: ClangType) -> list[Statement]:
    """As `default_value`, but with a loop for an array."""
    own = scope.types.read(type_) if scope.classes.needs_construction(type_) else None
    if not isinstance(own, Array):
        return [building.assignment(target(), fresh_value(scope, type_))] if own else []
    loop, index = building.counting_loop(own.length or 0)
    element = type_.canonical.element
    loop.body.statements = construct_in_place(
        scope, lambda: nodes.Index(own.of, target(), building.use(index)), element
    )
    return [loop]


def fresh_value(scope: Scope, type_: ClangType) -> Expression:
    """What `{}` gives."""
    return default_value(scope, type_) or building.zero(scope.types.read(type_))


def implied(
    scope: Scope,
    purpose: object,
    struct: Type,
    parameters: list[Variable],
    write: Callable[[Scope], list[Statement]],
) -> Function:
    """A constructor that the compiler writes."""
    assert isinstance(struct, Struct)
    function = Function(
        struct.name,
        VOID,
        [Variable("this", Reference(struct)), *parameters],
        role="constructor",
        scope=(*struct.scope, struct.name),
        place=struct.place,
    )
    return scope.unit.made_up((purpose, struct), function, write)


def initialize(
    scope: Scope, record: ClangType, whole: Maker, written: dict[object, Maker]
) -> list[Statement]:
    """The start of a constructor. `written` has the values that it gives, by base or by a field's key."""
    statements = []
    struct = scope.types.struct(record)
    for specifier, base in zip(record.bases(), scope.types.bases[struct], strict=True):
        value = written[base.struct]() if base.struct in written else default_value(scope, specifier.type)
        if value and base.field:
            statements.append(building.assignment(members.base_of(whole(), base), value))
        elif value and not building.is_repeatable(value):
            statements.append(nodes.Evaluate(value))
    fields = classes.data_members(record)
    if struct.is_union:
        chosen = [field for field in fields if _is_written(field, written)]
        fields = chosen or [field for field in fields if classes.default_initializer(field)]
    for field in fields:
        value = None
        if field.key in written:
            value = written[field.key]()
        elif classes.is_anonymous(field):
            statements += initialize(scope, field.type.plain, partial(_member, scope, whole, field), written)
        elif not (value := default_member_value(scope, field)):
            statements += construct_in_place(scope, partial(_member, scope, whole, field), field.type)
        if value:
            statements.append(building.assignment(_member(scope, whole, field), value))
    return statements


def _is_written(field: Cursor, written: dict[object, Maker]) -> bool:
    inner = field.type.plain.fields() if classes.is_anonymous(field) else []
    return field.key in written or any(_is_written(member, written) for member in inner)


def _member(scope: Scope, whole: Maker, field: Cursor) -> Expression:
    return building.member(whole(), scope.types.field(field))


def default_member_value(scope: Scope, field: Cursor) -> Expression | None:
    initializer = classes.default_initializer(field)
    scope.unit.check(field)
    if initializer and call.Cursor_isBitField(field):
        return _default_bits(scope, field)
    return owned_value(scope, initializer, scope.types.field(field).type) if initializer else None


def _default_bits(scope: Scope, field: Cursor) -> Expression:
    """libclang shows a bit-field's width and hides its initialiser, which it can only fold."""
    may_have_effects = "(" in field.printed(with_initializer=True).removeprefix(field.printed())
    literal = None if may_have_effects else constants.folded(field, scope.types.field(field).type)
    if literal is None:
        raise unsupported(f"the default value of the bit-field `{field.name}`, which is no plain constant,")
    return literal


def copy_of(scope: Scope, source: Expression, type_: ClangType, is_move: bool = False) -> Expression:
    """The value of a new object that is copied from an lvalue."""
    if not scope.classes.needs_copying(type_):
        return building.rvalue(source)
    if isinstance(source.type, Array):
        element = type_.canonical.element
        return each_element(
            source.type, lambda at: copy_of(scope, building.element(clone(source), at), element, is_move)
        )
    own = [method for method in scope.classes.constructors(type_.plain) if classes.is_copying(method)]
    fitting = [method for method in own if classes.is_moving(method) == is_move] or own
    fitting = [
        method for method in fitting if not method.arguments[0].type.canonical.pointee.is_volatile
    ] or fitting
    if len(fitting) > 1 or (
        fitting and (len(fitting[0].arguments) > 1 or classes.is_moving(fitting[0]) > is_move)
    ):
        raise unsupported(f"an implicit copy of `{type_.plain.spelling}`, with its choice of constructors,")
    if fitting:
        return construct(scope, fitting[0], [source])
    return memberwise_copy(scope, source, type_, is_move)


def memberwise_copy(scope: Scope, source: Expression, type_: ClangType, is_move: bool) -> Expression:
    record = type_.plain
    parts = [*record.bases(), *record.fields()]
    if not any(scope.classes.needs_copying(part.type) for part in parts):
        return building.rvalue(source)
    struct = scope.types.struct(record)
    other = Variable("other", Reference(struct, const=not is_move))

    def write(inner: Scope) -> list[Statement]:
        def copied(part: Cursor) -> Expression:
            if part.kind == Decl.FIELD:
                original = _member(inner, partial(building.use, other), part)
            else:
                original = members.part_of(inner, building.use(other), inner.types.struct(part.type))
            return copy_of(inner, original, part.type, is_move)

        given: dict[object, Maker] = {field.key: partial(copied, field) for field in record.fields()}
        given |= {inner.types.struct(base.type): partial(copied, base) for base in record.bases()}
        return initialize(inner, record, partial(members.this, inner), given)

    return nodes.Construct(struct, implied(scope, ("copy", is_move), struct, [other], write), [source])


def destroy(scope: Scope, target: Maker, type_: ClangType) -> list[Statement]:
    if not scope.classes.needs_destruction(type_):
        return []
    own = scope.types.read(type_)
    if isinstance(own, Array):
        if (own.length or 0) > _MOST_ELEMENTS:
            raise unsupported(f"destroying more than {_MOST_ELEMENTS} objects at once")
        elements = (partial(_element, target, at) for at in reversed(range(own.length or 0)))
        return [part for element in elements for part in destroy(scope, element, type_.canonical.element)]
    if destructor := scope.classes.destructor(type_.plain):
        return [nodes.Evaluate(building.call(scope.unit.function(destructor), [target()]))]
    return destroy_parts(scope, target, type_.plain)


def _element(array: Maker, index: int) -> Expression:
    return building.element(array(), index)


def destroy_parts(scope: Scope, whole: Maker, record: ClangType) -> list[Statement]:
    if record.declaration.kind == Decl.UNION:
        return []
    statements = []
    for field in reversed(record.fields()):
        statements += destroy(scope, partial(_member, scope, whole, field), field.type)
    for base in reversed(record.bases()):
        statements += destroy(scope, partial(_base, scope, whole, base), base.type)
    return statements


def _base(scope: Scope, whole: Maker, base: Cursor) -> Expression:
    return members.part_of(scope, whole(), scope.types.struct(base.type))


def union_of(scope: Scope, union: Struct, field: Field, value: Expression) -> Expression:
    """An `Aggregate` can set only a union's first member."""
    parameter = Variable(
        "value", field.type if not isinstance(field.type, Array) else Reference(field.type, const=True)
    )

    def write(inner: Scope) -> list[Statement]:
        cleared = building.assignment(members.this(inner), building.zero(union))
        return [
            cleared,
            building.assignment(building.member(members.this(inner), field), building.use(parameter)),
        ]

    return nodes.Construct(union, implied(scope, field, union, [parameter], write), [value])


def owned_value(scope: Scope, cursor: Cursor, type_: Type) -> Expression:
    """The initial value of an object whose destructor will be called."""
    if not isinstance(type_, Reference) and scope.classes.needs_destruction(cursor.type):
        _own(scope, cursor)
    return conversions.initial_value(scope, cursor, type_)


def _own(scope: Scope, cursor: Cursor) -> None:
    scope.owned.add(cursor.key)
    if cursor.kind in (Expr.UNEXPOSED, Expr.PARENTHESES, Expr.LIST) or cursor.kind in Expr.CASTS:
        for operand in cursor.operands:
            _own(scope, operand)


def check_owned(scope: Scope, cursor: Cursor) -> None:
    """For an expression that makes an object."""
    if cursor.type.innermost.kind != Types.RECORD or cursor.key in scope.owned:
        return
    if scope.classes.needs_destruction(cursor.type):
        name = names.own_name(cursor.type.innermost.declaration)
        raise unsupported(f"a temporary of `{name}`, whose destructor does something,")
