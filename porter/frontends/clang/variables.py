"""Declarations of variables, and what their names mean where they are used."""

from __future__ import annotations

import re
from functools import partial

from porter.frontends.clang import building, classes, codes, constants, conversions, members, objects
from porter.frontends.clang.codes import Refusal, unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Attr, Decl, Expr, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Scope
from porter.ir import nodes
from porter.ir.nodes import Expression, Statement, Variable
from porter.ir.types import UINT32, Array, Reference, Scalar, Space, Struct, alignment_of
from porter.ir.walking import walk

_COORDINATES = frozenset(("threadIdx", "blockIdx", "blockDim", "gridDim"))
_WIDEST_ALIGNMENT = 16  # of any of CUDA's own types


def describe(scope: Scope, declaration: Cursor, space: Space = "private") -> Variable:
    if call.isInvalidDeclaration(declaration):
        scope.unit.check(declaration)
        raise Refusal(codes.NOT_READ, f"clang could not read the declaration of `{declaration.name}`")
    written = declaration.type
    if declaration.kind == Decl.PARAMETER or _is_decayed(declaration):
        type_ = scope.types.read_value(written)
        is_qualified = written.canonical.kind not in Types.ARRAYS
    else:
        type_, is_qualified = scope.types.with_length_names(declaration), True
    return Variable(
        declaration.name or ("" if declaration.kind == Decl.PARAMETER else "as"),
        type_,
        space,
        const=is_qualified and scope.types.is_const(written),
        volatile=is_qualified and written.is_volatile,
        alignment=alignment
        if (alignment := _alignment(declaration)) > alignment_of(type_) and is_qualified
        else None,
        place=scope.sources.place(declaration),
    )


def _is_decayed(declaration: Cursor) -> bool:
    """Whether `auto` has taken the type of a parameter that was written as an array."""
    if declaration.type.canonical.kind not in Types.ARRAYS or not declaration.initializer:
        return False
    inner = conversions.unwrapped(declaration.initializer)
    return declaration.kind == Decl.VARIABLE and inner.kind not in (
        Expr.LIST,
        Expr.COMPOUND_LITERAL,
        Expr.STRING,
        Expr.CALL,
        Expr.UNEXPOSED,
    )


def _alignment(declaration: Cursor) -> int:
    if declaration.type.is_reference:
        return 0
    asked = [declaration.type.alignment]
    if declaration.has(Attr.ALIGNED):
        numbers = re.findall(r"align(?:ed|as)\((\d+)?", declaration.printed())
        asked += [int(number or _WIDEST_ALIGNMENT) for number in numbers or [""]]
    return max(asked)


def is_shared(declaration: Cursor) -> bool:
    return declaration.has(Attr.SHARED) or (
        declaration.has(Attr.ANNOTATION) and bool(declaration.annotation("shared"))
    )


def is_on_device(declaration: Cursor) -> bool:
    return declaration.has(Attr.DEVICE) or declaration.has(Attr.CONSTANT)


def initial(scope: Scope, declaration: Cursor, variable: Variable) -> Expression | None:
    initializer = declaration.initializer
    if not initializer:
        return None
    if _is_left_undefined(scope, declaration, initializer):
        return None
    value = objects.owned_value(scope, initializer, variable.type)
    if isinstance(value, nodes.Construct):
        variable.const = False
    if (
        variable.const
        and any(isinstance(node, nodes.Call) for node in walk(value))
        and _is_constexpr(declaration)
    ):
        return constants.folded(initializer, variable.type) or value
    return value


def _is_constexpr(declaration: Cursor) -> bool:
    return re.search(r"\bconstexpr\b", declaration.printed()) is not None


def _is_left_undefined(scope: Scope, declaration: Cursor, initializer: Cursor) -> bool:
    """`T name;` has a call of a constructor too. In a macro it looks like `T name{};`, and gets zeros."""
    if (
        initializer.kind != Expr.CALL
        or initializer.arguments
        or scope.classes.needs_construction(declaration.type)
    ):
        return False
    start = initializer.extent.start
    if initializer.referenced.kind != Decl.CONSTRUCTOR or start.spelled() != start.expanded():
        return False
    return scope.sources.text(scope.sources.place(initializer)) == declaration.name.encode()


def declare(scope: Scope, declaration: Cursor) -> list[Statement]:
    """One declaration of a statement."""
    if declaration.kind == Decl.UNEXPOSED and declaration.name.startswith("["):
        return _declare_bindings(scope, declaration)
    if declaration.kind == Decl.UNION and call.Cursor_isAnonymousRecordDecl(declaration):
        whole = Variable("as", scope.types.struct(declaration.type), place=scope.sources.place(declaration))
        scope.names[declaration.key] = partial(building.use, whole)  # libclang does not list its variable
        return [nodes.Declare(whole, objects.default_value(scope, declaration.type))]
    if declaration.kind != Decl.VARIABLE:
        return []  # a type, or something else that only the compiler needs
    if is_shared(declaration):
        variable = scope.unit.shared[declaration.key] = describe(scope, declaration, "shared")
        scope.names[declaration.key] = partial(building.use, variable)
        return [nodes.Declare(variable)]
    if not declaration.is_automatic and not _is_local_constant(declaration):
        return []
    variable = describe(scope, declaration)
    scope.names[declaration.key] = partial(building.use, variable)
    return _define(scope, declaration, variable)


def _is_local_constant(declaration: Cursor) -> bool:
    """A `static const` number needs no storage that outlives the call."""
    is_number = declaration.type.is_const and not declaration.type.is_volatile and declaration.initializer
    return bool(is_number) and declaration.evaluate() is not None and not is_on_device(declaration)


def _define(scope: Scope, declaration: Cursor, variable: Variable) -> list[Statement]:
    is_array = isinstance(variable.type, Array) and declaration.initializer.kind == Expr.CALL
    if is_array and scope.classes.needs_construction(declaration.type):
        variable.const = False
        made = objects.construct_in_place(scope, partial(building.use, variable), declaration.type)
        statements = [nodes.Declare(variable), *made]
    else:
        statements = [nodes.Declare(variable, initial(scope, declaration, variable))]
    if scope.classes.needs_destruction(declaration.type):
        if scope.frames[-1].kind != "block":
            raise unsupported("an object with a destructor, declared here,")
        cleanup = partial(objects.destroy, scope, partial(building.use, variable), declaration.type)
        cleanup()
        scope.frames[-1].cleanups.append(cleanup)
    return statements


def _declare_bindings(scope: Scope, declaration: Cursor) -> list[Statement]:
    """Each name of `auto [a, b] = ...` is a reference to a part of one hidden variable."""
    whole = describe(scope, declaration)
    bindings = [child for child in declaration.children if child.kind == Decl.UNEXPOSED]
    whole.name = "_".join(binding.name for binding in bindings)
    statements = _define(scope, declaration, whole)
    const = whole.const or (isinstance(whole.type, Reference) and whole.type.const)
    for index, binding in enumerate(bindings):
        part = _part(scope, declaration, building.use(whole), index)
        if part.type != scope.types.read(binding.type.plain):
            raise unsupported("this structured binding")
        if isinstance(part, nodes.Member) and part.field.bits:
            raise unsupported("a structured binding to a bit-field")
        is_const = const and not (isinstance(part, nodes.Member) and isinstance(part.field.type, Reference))
        variable = Variable(binding.name, Reference(part.type, is_const), place=scope.sources.place(binding))
        scope.names[binding.key] = partial(building.use, variable)
        statements.append(nodes.Declare(variable, part))
    return statements


def _part(scope: Scope, declaration: Cursor, whole: Expression, index: int) -> Expression:
    if isinstance(whole.type, Array):
        return building.element(whole, index)
    assert isinstance(whole.type, Struct)
    record = declaration.type.plain
    if whole.type.scope[:1] == ("std",) and whole.type.name == "array":
        return building.element(building.member(whole, whole.type.fields[0]), index)
    fields = classes.data_members(record)
    is_standard = whole.type.scope[:1] == ("std",)
    if (
        index >= len(fields)
        or (is_standard and whole.type.name != "pair")
        or scope.unit.is_tuple_like(record)
    ):
        raise unsupported(f"a structured binding to `{record.spelling}`")
    return members.field_of(scope, whole, fields[index])


def use(scope: Scope, declaration: Cursor) -> Expression:
    is_union = not declaration.name and declaration.kind == Decl.VARIABLE and declaration.is_automatic
    if is_union and is_shared(declaration):
        return building.use(scope.unit.variable(declaration, scope))
    if make := scope.names.get(declaration.type.canonical.declaration.key if is_union else declaration.key):
        return make()
    if declaration.name in _COORDINATES and scope.sources.is_library(declaration.first_declaration):
        parts: list[Expression] = [nodes.Intrinsic(UINT32, f"{declaration.name}.{axis}") for axis in "xyz"]
        return nodes.Aggregate(scope.types.read(declaration.type), parts)
    if constant := _as_constant(scope, declaration):
        return constant
    if declaration.is_automatic and not is_shared(declaration):
        if not (declaration.kind == Decl.VARIABLE and _is_constexpr(declaration)):
            raise unsupported(f"this use of `{declaration.name}`")
        return conversions.initial_value(scope, declaration.initializer, scope.types.read(declaration.type))
    return building.use(scope.unit.variable(declaration, scope))


def stored_constant(scope: Scope, cursor: Cursor) -> Expression | None:
    """A constant whose address may outlive the function needs storage, and not only a name."""
    name = conversions.unwrapped(cursor)
    declaration = name.referenced
    if name.kind != Expr.NAME or not declaration.is_variable or declaration.is_automatic:
        return None
    if cursor.type.plain.key != declaration.type.plain.key or not _as_constant(scope, declaration):
        return None
    return building.use(scope.unit.variable(declaration, scope))


def _as_constant(scope: Scope, declaration: Cursor) -> Expression | None:
    """A constant number from outside the function."""
    written = declaration.type
    if (
        not declaration.is_variable
        or not written.is_const
        or written.is_volatile
        or is_on_device(declaration)
    ):
        return None
    type_ = scope.types.read(written)
    owners = (declaration, declaration.definition, declaration.first_declaration)
    owner = next((one for one in owners if one and one.initializer), None)
    if owner is None or not isinstance(type_, Scalar):
        return None
    scope.unit.check(owner)
    literal = constants.folded(owner.initializer, type_, constants.spelling_of(scope, owner.initializer))
    if literal is None or (scope.sources.is_library(owner) and declaration.name != "warpSize"):
        return literal
    return constants.named(scope, declaration.name, literal, scope.sources.place(owner))


def static_value(scope: Scope, declaration: Cursor, variable: Variable) -> Expression | None:
    """The initial value of a variable that outlives a call. Clang has checked that it is constant."""
    scope.is_constant = True
    value = initial(scope, declaration, variable)
    if isinstance(value, nodes.Construct) and not scope.classes.needs_construction(declaration.type):
        return value if value.arguments else None
    return value
