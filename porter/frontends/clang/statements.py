"""Statements and blocks. One that can't be read, or in which clang found an error, becomes a `Refused`."""

from __future__ import annotations

import re
from collections.abc import Callable
from ctypes import byref
from functools import partial
from typing import NoReturn

from porter.frontends.clang import (
    building,
    codes,
    comments,
    constants,
    conversions,
    loops,
    objects,
    variables,
)
from porter.frontends.clang.codes import Refusal, unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Decl, Expr, Stmt, Types
from porter.frontends.clang.native import String, call
from porter.frontends.clang.repairs import PERCENT
from porter.frontends.clang.scope import Frame, Scope
from porter.frontends.clang.sources import contains, separators
from porter.ir import nodes
from porter.ir.nodes import Statement, Variable
from porter.ir.reporting import diagnose
from porter.ir.types import VOID, Place, Reference
from porter.ir.walking import walk

_JUMPS = (nodes.Return, nodes.Break, nodes.Continue)
_ACTING = (nodes.Assign, nodes.Step, nodes.Call, nodes.Construct, nodes.IndirectCall)
_LABELS = (Stmt.LABEL, Stmt.CASE, Stmt.DEFAULT)
_WITH_BODIES = (nodes.Block, nodes.If, nodes.Loop, nodes.Switch, nodes.Case, nodes.Label)

# Macros of the standard libraries that are empty outside their debug modes.
_LIBRARY_CHECKS = (b"__glibcxx_", b"_GLIBCXX_", b"_LIBCPP_ASSERT")


def refused(refusal: Refusal, place: Place | None) -> Statement:
    return nodes.Refused(diagnose(refusal.kind, refusal.message, refusal.place or place), place=place)


def take_errors(scope: Scope, place: Place | None) -> list[Refusal]:
    found = [error for error in scope.errors if contains(place, error.place)]
    scope.errors = [error for error in scope.errors if error not in found]
    return [error.refusal() for error in found]


def read(scope: Scope, cursor: Cursor) -> list[Statement]:
    place = scope.sources.place(cursor)
    refusals: list[Refusal] = []
    try:
        statements = _READERS.get(cursor.kind, _expression)(scope, cursor)
    except Refusal as refusal:
        refusals = [refusal]
    except RecursionError:
        refusals = [unsupported("a statement that nests so deeply")]
    except (
        AssertionError,
        ValueError,
        IndexError,
        KeyError,
    ):  # a shape of clang's tree that porter doesn't know
        refusals = [unsupported("this statement")]
    if refusals := take_errors(scope, place) or refusals:
        refusals[0].place = refusals[0].place or place
        if cursor.kind == Stmt.DECLARATIONS:  # its uses repeat the diagnostic, and add none of their own
            for declaration in (*cursor.children, *cursor.descendants((Decl.UNEXPOSED,))):
                scope.names[declaration.key] = partial(_fail, refusals[0])
        return [refused(refusal, place) for refusal in refusals]
    for statement in statements:
        statement.place = statement.place or place
    if statements and isinstance(statements[0], nodes.If | nodes.Loop) and cursor.kind != Stmt.UNEXPOSED:
        comments.attach_to_branches(scope.sources, cursor, statements[0])
    elif statements and not isinstance(statements[0], _WITH_BODIES):
        statements[0].comments += comments.inside_statement(scope.sources, cursor)
    return statements


def _fail(refusal: Refusal) -> NoReturn:
    raise refusal


def read_block(scope: Scope, cursor: Cursor) -> nodes.Block:
    place = scope.sources.place(cursor)
    block = nodes.Block(place=place)
    scope.frames.append(Frame("block"))
    try:
        if cursor.kind == Stmt.BLOCK:
            _fill(scope, block, cursor.children)
        else:
            block.statements = read(scope, cursor)
        if not (block.statements and isinstance(block.statements[-1], _JUMPS)):
            block.statements += scope.cleanups(scope.frames[-1:])
    finally:
        scope.frames.pop()
    block.statements += [refused(refusal, refusal.place) for refusal in take_errors(scope, place)]
    return block


def _fill(scope: Scope, block: nodes.Block, children: list[Cursor]) -> None:
    """Reads the statements, and the text between them."""
    whole = block.place
    is_written = whole is not None and scope.sources.file_of(whole).content.startswith(b"{", whole.start)
    position, waiting = whole.start + 1 if whole else 0, list[str]()

    def read_gap(end: int) -> None:
        if not (whole and is_written and position < end):
            return
        gap = comments.between(scope.sources, Place(whole.path, position, end))
        if gap.word and (lost := _lost_statement(scope, gap.word, end)):
            block.statements.extend(lost)
        if gap.trailing and block.statements and not (block.statements[-1].trailing_comment or waiting):
            block.statements[-1].trailing_comment = gap.trailing
        elif gap.trailing:
            waiting.append(gap.trailing)
        waiting.extend(
            gap.comments[1:] if gap.comments[:1] == ("",) and waiting[-1:] == [""] else gap.comments
        )

    for child in children:
        place = scope.sources.place(child)
        if place and contains(whole, place):
            read_gap(place.start)
            position = max(position, place.end)
        if statements := read(scope, child):
            leading = waiting[1:] if waiting[:1] == [""] and not block.statements else waiting
            statements[0].comments = (*leading, *statements[0].comments)
            waiting.clear()
            block.statements += statements
            always_returns = child.kind == Stmt.IF and isinstance(statements[-1], nodes.Return)
            if always_returns and not any(map(_has_labels, children)):
                return  # the rest is for other instantiations
    read_gap(whole.end if whole else 0)
    block.closing_comments = tuple(waiting[:-1] if waiting[-1:] == [""] else waiting)


def _lost_statement(scope: Scope, word: Place, end: int) -> list[Statement]:
    """Clang drops a statement with an error, and with no message if it only uses a faulty declaration."""
    if not scope.unit.has_users_errors:
        return []
    refusals = take_errors(scope, word._replace(end=end))
    name = scope.sources.text(word)
    if not (refusals or scope.unit.is_empty_macro(name) or name.startswith(_LIBRARY_CHECKS)):
        refusals = [Refusal(codes.NOT_READ, "clang dropped this statement, after an error elsewhere", word)]
    return [refused(refusal, word) for refusal in refusals]


def _expression(scope: Scope, cursor: Cursor) -> list[Statement]:
    if not cursor.is_expression:
        raise unsupported("this kind of statement")
    inner = conversions.unwrapped(cursor)
    if inner.kind == Expr.STATEMENTS:
        return [scope.block(inner.children[0])]
    value = scope.value(cursor)
    return [] if value.type == VOID and constants.is_plain(value) else [nodes.Evaluate(value)]


def _empty(scope: Scope, cursor: Cursor) -> list[Statement]:
    """Clang also puts one in place of a branch that it could not read, or that `if constexpr` discards."""
    text, offset = scope.sources.spelling(cursor.extent.start)
    if scope.unit.has_users_errors and text and not text.startswith(b";", offset):
        raise Refusal(codes.NOT_READ, "clang dropped this statement, after an error elsewhere")
    return []


def _declarations(scope: Scope, cursor: Cursor) -> list[Statement]:
    return [
        statement for declaration in cursor.children for statement in variables.declare(scope, declaration)
    ]


def _heading(scope: Scope, parts: list[Cursor]) -> list[Statement]:
    """What an `if` or `switch` runs first. libclang lists the condition's variable before the statement."""
    statements = [one for part in parts if part.kind != Decl.VARIABLE for one in read(scope, part)]
    return statements + [
        one for part in parts if part.kind == Decl.VARIABLE for one in variables.declare(scope, part)
    ]


def _if(scope: Scope, cursor: Cursor) -> list[Statement]:
    text, offset = scope.sources.spelling(cursor.extent.start)
    children = cursor.children
    count = sum(child.kind == Decl.VARIABLE for child in children[:1])
    count += _has_first_statement(text, offset, children[count:])
    heading, (condition, then, *otherwise) = children[:count], children[count:]
    scope.frames.append(Frame("heading"))
    try:
        before = _heading(scope, heading)
        is_constexpr = re.compile(rb"if(?:\s|\\\n)*constexpr\b").match(text, offset)
        chosen = condition.evaluate() if is_constexpr else None
        test = scope.value(condition) if chosen is None else None
        if test and _comes_from_template(scope, cursor, test):
            chosen = condition.evaluate()
        if test is None or chosen is not None:
            kept = [then] if chosen else otherwise
            body: list[Statement] = [block for block in map(scope.block, kept) if block.statements]
            body = _without_needless_braces(body)
        else:
            body = [nodes.If(test, scope.block(then), *map(scope.block, otherwise))]
    finally:
        scope.frames.pop()
    return [nodes.Block([*before, *body])] if before else body


def _comes_from_template(scope: Scope, statement: Cursor, test: nodes.Expression) -> bool:
    """Whether a condition, if it is constant, may be treated as that of an `if constexpr`.

    The other branch may hold what this instantiation must not be refused for, such as a call of itself.
    """
    if not (scope.function and scope.function.template_arguments) or scope.unit.has_users_errors:
        return False
    parts = list(walk(test))
    calls = (part for part in parts if isinstance(part, nodes.Intrinsic) and "." not in part.name)
    if any(calls) or any(isinstance(part, _ACTING) for part in parts):
        return False
    texts = (part.text for part in parts if isinstance(part, nodes.Literal))
    is_computed = any(text is None or text.startswith("sizeof") for text in texts)
    return is_computed and not _has_labels(statement)


def _has_labels(statement: Cursor) -> bool:
    return statement.kind in _LABELS or bool(statement.descendants(_LABELS))


def _has_first_statement(text: bytes, offset: int, children: list[Cursor]) -> bool:
    """Whether three children are `if (a; b) c`, and not `if (a) b else c`."""
    if len(children) != 3:
        return len(children) == 4
    is_condition = [child.is_expression and child.type.canonical.kind == Types.BOOL for child in children]
    if not (is_condition[0] and is_condition[1]):
        return not is_condition[0]
    marks = separators(text, text.find(b"(", offset))
    if not marks:
        raise unsupported("this `if`")
    return len(marks) > 2


def _without_needless_braces(body: list[Statement]) -> list[Statement]:
    match body:
        case [nodes.Block(statements=inner, closing_comments=())] if not any(
            isinstance(one, nodes.Declare) for one in inner
        ):
            return inner
    return body


def _switch(scope: Scope, cursor: Cursor) -> list[Statement]:
    *heading, subject, body = cursor.children
    scope.frames.append(Frame("switch"))
    try:
        before = _heading(scope, heading)
        switch = nodes.Switch(scope.value(subject), scope.block(body))
    finally:
        scope.frames.pop()
    return [nodes.Block([*before, switch])] if before else [switch]


def _case(scope: Scope, cursor: Cursor) -> list[Statement]:
    *bounds, statement = cursor.children
    values: list[nodes.Expression | None] = [None]
    if bounds:
        value = scope.value(bounds[0])
        values = [value if constants.is_plain(value) else constants.folded(bounds[0], value.type)]
        first, last = bounds[0].evaluate(), bounds[-1].evaluate()
        if not (isinstance(first, int) and isinstance(last, int) and 0 <= last - first <= 256):
            raise unsupported("this `case`")
        values += [nodes.Literal(value.type, number) for number in range(first + 1, last + 1)]
    labels: list[Statement] = [nodes.Case(value) for value in values]
    return labels + _after_label(scope, cursor, statement)


def _after_label(scope: Scope, label: Cursor, statement: Cursor) -> list[Statement]:
    statements = read(scope, statement)
    outer, inner = scope.sources.place(label), scope.sources.place(statement)
    if statements and outer and inner and contains(outer, inner):
        statements[0].comments = (
            comments.inside(scope.sources, outer._replace(end=inner.start)) + statements[0].comments
        )
    return statements


def _label(scope: Scope, cursor: Cursor) -> list[Statement]:
    return [nodes.Label(cursor.name), *_after_label(scope, cursor, cursor.children[-1])]


def _goto(scope: Scope, cursor: Cursor) -> list[Statement]:
    if any(frame.cleanups for frame in scope.frames):
        raise unsupported("a `goto` past an object with a destructor")
    return [nodes.Goto(cursor.children[0].name)]


def _leave(scope: Scope, cursor: Cursor) -> list[Statement]:
    is_break = cursor.kind == Stmt.BREAK
    targets = ("loop", "switch") if is_break else ("loop",)
    depth = max(depth for depth, frame in enumerate(scope.frames) if frame.kind in targets)
    return [*scope.cleanups(scope.frames[depth:]), nodes.Break() if is_break else nodes.Continue()]


def _return(scope: Scope, cursor: Cursor) -> list[Statement]:
    assert scope.function
    result, cleanups = scope.function.result, scope.cleanups(scope.frames)
    if not cursor.operands:
        return [*cleanups, nodes.Return()]
    if result == VOID:
        return [*_expression(scope, cursor.operands[0]), *cleanups, nodes.Return()]
    stored = variables.stored_constant(scope, cursor.operands[0]) if isinstance(result, Reference) else None
    value = stored or objects.owned_value(scope, cursor.operands[0], result)
    if not cleanups:
        return [nodes.Return(value)]
    if scope.classes.needs_destruction(cursor.operands[0].type) and not isinstance(result, Reference):
        raise unsupported("returning an object with a destructor, where the copy may be left out,")
    kept = Variable("result", result)
    return [nodes.Block([nodes.Declare(kept, value), *cleanups, nodes.Return(building.use(kept))])]


def _attributed(scope: Scope, cursor: Cursor) -> list[Statement]:
    """A statement after `#pragma unroll` or an attribute."""
    inner = cursor.children[-1]
    statements = read(scope, inner)
    outer, place = scope.sources.place(cursor), scope.sources.place(inner)
    text = scope.sources.text(outer._replace(end=place.start)) if outer and place else b""
    loop = next((node for one in statements for node in walk(one) if isinstance(node, nodes.Loop)), None)
    if loop and inner.kind in (Stmt.FOR, Stmt.WHILE, Stmt.DO, Stmt.RANGE_FOR) and not text.startswith(b"[["):
        count = re.search(rb"unroll[ \t(]*(\d+)[ \t)]*(?:\r?\n|\"|/)", text)
        loop.unroll = 1 if b"nounroll" in text else int(count[1]) if count else 0
    return statements


def _assembly(scope: Scope, cursor: Cursor) -> list[Statement]:
    """Clang gives the text in LLVM's form, with `$0` for `%0` and `%` for `%%`."""
    text = call.Cursor_getGCCAssemblyTemplate(cursor).take().replace("%", "%%").replace(PERCENT, "%%")
    template = re.sub(
        r"\$(?:\$|(\d+)|\{(\d+):\w\})",
        lambda found: f"%{found[1] or found[2]}" if found.lastindex else "$",
        text,
    )
    constraints, operands = [], []
    for count, ask in (
        (call.Cursor_getGCCAssemblyNumOutputs, call.Cursor_getGCCAssemblyOutput),
        (call.Cursor_getGCCAssemblyNumInputs, call.Cursor_getGCCAssemblyInput),
    ):
        for index in range(count(cursor)):
            constraint, operand = String(), Cursor()
            ask(cursor, index, byref(constraint), byref(operand))
            constraints.append(constraint.take())
            value = scope.value(operand)
            operands.append(
                (constants.folded(operand, value.type) or value) if constraints[-1] == "n" else value
            )
    return [nodes.Assembly(template, tuple(constraints), operands)]


_READERS: dict[int, Callable[[Scope, Cursor], list[Statement]]] = {
    Stmt.BLOCK: lambda scope, cursor: [read_block(scope, cursor)],
    Stmt.EMPTY: _empty,
    Stmt.DECLARATIONS: _declarations,
    Stmt.IF: _if,
    Stmt.SWITCH: _switch,
    Stmt.CASE: _case,
    Stmt.DEFAULT: _case,
    Stmt.LABEL: _label,
    Stmt.GOTO: _goto,
    Stmt.BREAK: _leave,
    Stmt.CONTINUE: _leave,
    Stmt.RETURN: _return,
    Stmt.WHILE: loops.read_while,
    Stmt.DO: loops.read_do,
    Stmt.FOR: loops.read_for,
    Stmt.RANGE_FOR: loops.read_range_for,
    Stmt.UNEXPOSED: _attributed,
    Stmt.ASSEMBLY: _assembly,
}
