"""Functions: first their signatures, and their bodies once a kernel is seen to reach them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from porter.frontends.clang import (
    building,
    codes,
    comments,
    expressions,
    lambdas,
    members,
    names,
    objects,
    statements,
    variables,
)
from porter.frontends.clang.codes import Refusal, unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Attr, Decl, Ref, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Frame, Maker, Scope, UnitScope
from porter.frontends.clang.sources import contains
from porter.ir.nodes import Block, Expression, Function, Statement, Variable
from porter.ir.types import VOID, Place, Reference


class Reader(Scope):
    def value(self, cursor: Cursor) -> Expression:
        return expressions.read(self, cursor)

    def named(self, declaration: Cursor) -> Expression:
        return variables.use(self, declaration)

    def block(self, cursor: Cursor) -> Block:
        return statements.read_block(self, cursor)

    def statements(self, cursor: Cursor) -> list[Statement]:
        return statements.read(self, cursor)


def whole_place(unit: UnitScope, definition: Cursor) -> Place | None:
    """With the `template <...>` before it."""
    place = unit.sources.place(definition)
    pattern = unit.sources.place(definition.template.definition) if definition.template.definition else None
    return pattern if pattern and place and contains(pattern, place) else place


def describe(unit: UnitScope, definition: Cursor) -> Function:
    """Without its parameters and body."""
    place = whole_place(unit, definition)
    function = Function(
        names.own_name(definition) or "construct",
        VOID,
        [],
        scope=names.scope_of(definition),
        template_arguments=names.template_arguments(definition),
        is_library=unit.sources.is_library(definition),
        place=place,
    )
    if definition.parent.kind in Decl.RECORDS and not function.template_arguments:
        function.template_arguments = names.template_arguments(definition.parent)
    if definition.has(Attr.GLOBAL):
        function.role = "kernel"
    elif definition.kind == Decl.CONSTRUCTOR:
        function.role = "constructor"
    elif definition.has_object:
        function.role = "lambda" if names.is_closure(definition.parent) else "method"
    if function.role != "lambda" and not definition.is_defaulted:
        function.comments = comments.before(unit.sources, place)
    return function


def read_signature(unit: UnitScope, definition: Cursor, function: Function) -> Callable[[], None]:
    """Returns what reads the body."""
    if call.isInvalidDeclaration(definition):
        unit.check(definition)
        raise Refusal(codes.NOT_READ, f"clang could not read the declaration of `{definition.name}`")
    if call.Cursor_isVariadic(definition):
        raise unsupported(f"`{definition.name}`, which takes `...`,")
    scope = Reader(unit, function)
    parameters = []
    if definition.has_object:
        is_const = bool(call.CXXMethod_isConst(definition)) and not unit.classes.has_mutable(
            definition.parent.type
        )
        is_volatile = "volatile" in definition.type.spelling.rpartition(")")[2]
        parameters.append(
            Variable("this", Reference(unit.types.struct(definition.parent.type), is_const, is_volatile))
        )
        scope.this = partial(building.use, parameters[0])
    for index, declaration in enumerate(definition.arguments):
        parameter = variables.describe(scope, declaration)
        parameter.name = parameter.name or f"unused{index}"
        scope.names[declaration.key] = partial(building.use, parameter)
        parameters.append(parameter)
    function.result = unit.types.read_value(definition.type.result)
    function.parameters = parameters
    function.comments += comments.on_parameters(unit.sources, parameters)
    return partial(_read_body, scope, definition)


def _read_body(scope: Scope, definition: Cursor) -> None:
    function = scope.function
    assert function
    scope.errors = [error for error in scope.unit.errors if contains(function.place, error.place)]
    try:
        if definition.body is None:
            raise Refusal(codes.NOT_READ, f"clang could not read the body of `{definition.name}`")
        if function.role == "lambda":
            lambdas.enter(scope, definition.parent, partial(building.use, function.parameters[0]))
        first = _initializers(scope, definition) if function.role == "constructor" else []
        frame = Frame("block")
        if definition.kind == Decl.DESTRUCTOR:
            whole = partial(members.this, scope)
            frame.cleanups.append(partial(objects.destroy_parts, scope, whole, definition.parent.type))
        scope.frames.append(frame)
        function.body = scope.block(definition.body)
        function.body.statements = [*first, *function.body.statements, *scope.cleanups([frame])]
        refusals = []
    except Refusal as refusal:
        refusals = [refusal]
    refusals = [error.refusal() for error in scope.errors] or refusals
    function.body.statements[:0] = [statements.refused(refusal, function.place) for refusal in refusals]


def write_body(unit: UnitScope, function: Function, write: Callable[[Scope], list[Statement]]) -> None:
    scope = Reader(unit, function)
    if function.role == "constructor":
        scope.this = partial(building.use, function.parameters[0])
    try:
        function.body.statements = write(scope)
    except Refusal as refusal:
        function.body.statements = [statements.refused(refusal, function.place)]


def _initializers(scope: Scope, constructor: Cursor) -> list[Statement]:
    """libclang lists those that are written: a member's name and then its value, or a base's value alone."""
    record = constructor.parent.type
    struct = scope.types.struct(record)
    written: dict[object, Maker] = {}
    children = constructor.children
    for previous, child in zip([constructor, *children], children, strict=False):
        if previous.kind == Ref.MEMBER:
            type_ = scope.types.field(previous.referenced).type
            written[previous.referenced.key] = partial(objects.owned_value, scope, child, type_)
        elif child.is_expression and child.type.canonical.kind == Types.RECORD:
            base = scope.types.struct(child.type)
            written[base] = partial(objects.owned_value, scope, child, base)
    if struct in written:  # it delegates
        return [building.assignment(members.this(scope), written[struct]())]
    if constructor.name.partition("<")[0] != constructor.parent.name and not written:
        written = _inherited(scope, constructor)
    return objects.initialize(scope, record, partial(members.this, scope), written)


def _inherited(scope: Scope, constructor: Cursor) -> dict[object, Maker]:
    """`using Base::Base` gives a constructor with the base's name, and no trace of the one that it calls."""
    wanted = [type_.canonical.key for type_ in constructor.type.parameters]
    for base in constructor.parent.type.bases():
        for method in scope.classes.constructors(base.type.plain):
            if (
                method.name == constructor.name
                and [type_.canonical.key for type_ in method.type.parameters] == wanted
            ):
                arguments = [scope.named(parameter) for parameter in constructor.arguments]
                return {scope.types.struct(base.type): partial(objects.construct, scope, method, arguments)}
    raise unsupported(f"the constructor that `{constructor.parent.name}` inherits")
