"""Loops. libclang leaves out the parts of a `for` that are empty, and most of a range-based one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from porter.frontends.clang import building, conversions, members, variables
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Decl, Expr, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.scope import Frame, Scope
from porter.frontends.clang.sources import COMMENT, separators
from porter.ir import nodes
from porter.ir.nodes import Expression, Statement, Variable
from porter.ir.types import BOOL, Array, Pointer, Reference

_FOR = re.compile(rb"for(?:\s|\\\r?\n|%s)*" % COMMENT, re.DOTALL)
_NOTHING = re.compile(rb"(?:\s|\\\r?\n|%s)*" % COMMENT.replace(rb".*?", rb"(?:(?!\*/).)*"), re.DOTALL)


@contextmanager
def _looping(scope: Scope) -> Iterator[None]:
    scope.frames.append(Frame("loop"))
    try:
        yield
    finally:
        scope.frames.pop()


def read_do(scope: Scope, cursor: Cursor) -> list[Statement]:
    with _looping(scope):
        body = scope.block(cursor.children[0])
        return [nodes.Loop("do", scope.value(cursor.children[1]), body)]


def read_while(scope: Scope, cursor: Cursor) -> list[Statement]:
    *declared, condition, body = cursor.children
    with _looping(scope):
        return [_tested(scope, nodes.Loop("while", None, nodes.Block()), declared, condition, body)]


def read_for(scope: Scope, cursor: Cursor) -> list[Statement]:
    declared = [child for child in cursor.children if child.kind == Decl.VARIABLE]
    *parts, body = [child for child in cursor.children if child.kind != Decl.VARIABLE]
    setup, condition, step = _place_parts(scope, cursor, parts)
    with _looping(scope):
        loop = nodes.Loop("for", None, nodes.Block(), scope.statements(setup) if setup else [])
        _tested(scope, loop, declared, condition, body)
        if step and declared:
            raise unsupported("a `for` with a step and a declaration as its condition")
        loop.step = scope.value(step) if step else None
    if all(isinstance(part, nodes.Declare | nodes.Evaluate) for part in loop.setup):
        return [loop]
    before, loop.setup = loop.setup, []
    return [nodes.Block([*before, loop])]


def _tested(
    scope: Scope, loop: nodes.Loop, declared: list[Cursor], condition: Cursor | None, body: Cursor
) -> Statement:
    """A variable that the condition declares is made anew in each round."""
    first = [part for declaration in declared for part in variables.declare(scope, declaration)]
    loop.condition = scope.value(condition) if condition else None
    loop.body = scope.block(body)
    if first and loop.condition:
        leave = nodes.If(nodes.Unary(BOOL, "!", loop.condition), nodes.Block([nodes.Break()]))
        loop.body.statements[:0] = [*first, leave]
        loop.condition = nodes.Literal(BOOL, 1)
    return loop


def _place_parts(scope: Scope, cursor: Cursor, parts: list[Cursor]) -> list[Cursor | None]:
    """The setup, condition and step. Only a condition must be a `bool`, and the text settles the rest."""
    layouts = [
        layout
        for layout in ((), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2))
        if len(layout) == len(parts)
    ]
    for index, part in enumerate(parts):
        if not part.is_expression:
            layouts = [layout for layout in layouts if layout[index] == 0]
        elif part.type.canonical.kind != Types.BOOL:
            layouts = [layout for layout in layouts if layout[index] != 1]
    if len(layouts) > 1:
        text, offset = scope.sources.spelling(cursor.extent.start)
        keyword = _FOR.match(text, offset)
        marks = separators(text, keyword.end()) if keyword else []
        filled = tuple(
            at for at in range(len(marks) - 1) if not _NOTHING.fullmatch(text, marks[at] + 1, marks[at + 1])
        )
        layouts = [layout for layout in layouts if layout == filled and len(marks) == 4]
    if len(layouts) != 1:
        raise unsupported("a `for` whose empty parts come from macros")
    return [parts[layouts[0].index(slot)] if slot in layouts[0] else None for slot in range(3)]


def read_range_for(scope: Scope, cursor: Cursor) -> list[Statement]:
    declaration, sequence, body = cursor.children[-3:]
    text, offset = scope.sources.spelling(cursor.extent.start)
    keyword = _FOR.match(text, offset)
    if len(cursor.children) != 3 or (keyword and len(separators(text, keyword.end())) > 2):
        raise unsupported("a range-based `for` with a statement before its variable")
    uses = declaration.descendants((Expr.NAME,))
    position = next((use.referenced for use in uses if use.name.startswith("__begin")), None)
    if position is None:
        raise unsupported("this range-based `for`")
    before: list[Statement] = []
    whole = conversions.bound(scope, sequence)
    if isinstance(whole, nodes.Use):
        holder = whole.variable
    else:
        holder = Variable("range", Reference(whole.type, scope.types.is_const(sequence.type)))
        before.append(nodes.Declare(holder, whole))
    for use in position.initializer.descendants((Expr.NAME,)):
        if use.name.startswith("__range"):
            scope.names[use.referenced.key] = partial(building.use, holder)
    with _looping(scope):
        if isinstance(whole.type, Array):
            loop = _over_array(scope, position, holder, whole.type)
        else:
            loop = _over_iterators(scope, position, holder, sequence.type.plain, before)
        first = variables.declare(scope, declaration)
        loop.body = scope.block(body)
        loop.body.statements[:0] = first
    return [nodes.Block([*before, loop])] if before else [loop]


def _over_array(scope: Scope, position: Cursor, array: Variable, type_: Array) -> nodes.Loop:
    loop, index = building.counting_loop(type_.length or 0)
    scope.names[position.key] = lambda: building.address(
        nodes.Index(type_.of, building.use(array), building.use(index))
    )
    return loop


def _over_iterators(
    scope: Scope, position: Cursor, whole: Variable, record: ClangType, before: list[Statement]
) -> nodes.Loop:
    begin = conversions.unwrapped(position.initializer).referenced
    if begin.kind != Decl.METHOD or begin.name != "begin":
        raise unsupported("a range-based `for` over a class without the methods `begin` and `end`")
    ends = _methods(scope, begin.parent.type, "end", 0)
    ends = [end for end in ends if call.CXXMethod_isConst(end) == call.CXXMethod_isConst(begin)] or ends
    last = _call_only(scope, ends, "end", building.use(whole))
    current, end = Variable("position", scope.types.read(position.type)), Variable("end", last.type)
    scope.names[position.key] = partial(building.use, current)
    before += [nodes.Declare(current, scope.value(position.initializer)), nodes.Declare(end, last)]
    if isinstance(current.type, Pointer) and current.type == end.type:
        condition: Expression = nodes.Binary(BOOL, "!=", building.use(current), building.use(end))
        return nodes.Loop(
            "for", condition, nodes.Block(), [], nodes.Step(current.type, "++", building.use(current))
        )
    iterator = position.type.plain
    if scope.classes.needs_destruction(iterator) or scope.classes.needs_copying(iterator):
        raise unsupported("a range-based `for` whose iterator has a destructor or a copy constructor")
    differs = _call_only(
        scope,
        _methods(scope, iterator, "operator!=", 1),
        "operator!=",
        building.use(current),
        building.use(end),
    )
    step = _call_only(scope, _methods(scope, iterator, "operator++", 0), "operator++", building.use(current))
    return nodes.Loop("for", building.truth(differs), nodes.Block(), [], step)


def _methods(scope: Scope, record: ClangType, name: str, count: int) -> list[Cursor]:
    methods = scope.classes.methods(record.plain)
    return [
        method
        for method in methods
        if method.name == name and len(method.arguments) == count and method.has_object
    ]


def _call_only(
    scope: Scope, methods: list[Cursor], name: str, target: Expression, *others: Expression
) -> Expression:
    if len(methods) != 1 or call.CXXMethod_isVirtual(methods[0]):
        raise unsupported(f"a range-based `for` that does not find one plain method `{name}`")
    function = scope.unit.function(methods[0])
    wanted = [building.referent(parameter.type) for parameter in function.parameters]
    return building.call(
        function,
        [members.part_of(scope, one, type_) for one, type_ in zip((target, *others), wanted, strict=True)],
    )
