"""Literals, and the macros, enumerators and constants that give them names. Every value comes from clang."""

from __future__ import annotations

import re

from porter.frontends.clang import comments
from porter.frontends.clang.codes import unsupported
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Expr, Types
from porter.frontends.clang.scope import Scope
from porter.frontends.clang.sources import COMMENT, Sources, closing
from porter.ir import nodes
from porter.ir.nodes import Expression
from porter.ir.types import INT8, Array, Place, Scalar, Type
from porter.ir.walking import walk

_TOKEN = rb"(?:\.?\d(?:[eEpP][-+]|[\w.'])*|'(?:\\.|[^'\\])+'|\w+)"
_LITERAL = re.compile(_TOKEN)
_DEFINITION = re.compile(rb"[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+")
_REST_OF_LINE = re.compile(rb"(?:\\\r?\n|[^\n])*")
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|(.))", re.DOTALL)
_ESCAPED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_CONSTANT_NODES = (nodes.Literal, nodes.Named, nodes.Unary, nodes.Binary, nodes.Convert, nodes.Conditional)
MACRO_BODIES = frozenset(
    (Expr.INTEGER, Expr.FLOATING, Expr.CHARACTER, Expr.BOOL, Expr.PARENTHESES, Expr.UNARY)
)


def folded(cursor: Cursor, type_: Type, text: str | None = None) -> nodes.Literal | None:
    """The caller must know that the expression has no side effects."""
    value = cursor.evaluate() if isinstance(type_, Scalar) else None
    return None if value is None else nodes.Literal(type_, value, text)


def is_plain(expression: Expression) -> bool:
    """Whether it is made of numbers alone."""
    return all(isinstance(node, _CONSTANT_NODES) for node in walk(expression))


def read_number(scope: Scope, cursor: Cursor) -> Expression:
    """A literal, or anything else that only the compiler can work out, such as `sizeof`."""
    spelling = spelling_of(scope, cursor)
    if cursor.kind == Expr.SIZEOF:
        text = scope.sources.text(scope.sources.place(cursor)).decode(errors="replace")
        spelling = text if re.fullmatch(r"sizeof ?\([\w *]+\)", text) else None
    if spelling and cursor.type.kind == Types.LONG_DOUBLE:
        spelling = spelling.rstrip("lL")
    literal = folded(cursor, scope.types.read_computed(cursor.type), spelling)
    if literal is None:
        raise unsupported("this kind of expression")
    return literal


def read_text(scope: Scope, cursor: Cursor) -> Expression:
    """Clang prints the literal with its pieces joined, and in one form."""
    printed = cursor.name.encode(errors="surrogateescape").removeprefix(b"u8")
    if not printed.startswith(b'"'):
        raise unsupported("a wide string")
    value = _ESCAPE.sub(
        lambda match: bytes([int(match[1], 8) if match[1] else _ESCAPED.get(match[2][0], match[2][0])]),
        printed[1:-1],
    )
    return nodes.Text(Array(INT8, len(value) + 1), value)


def named(scope: Scope, name: str, literal: nodes.Literal, place: Place | None) -> Expression:
    identity = (name, place, literal.type, repr(literal.value))
    if identity not in scope.unit.constants:
        scope.unit.constants[identity] = nodes.Constant(
            name, literal, comments.around(scope.sources, place), place
        )
    return nodes.Named(literal.type, scope.unit.constants[identity])


def with_macro_name(scope: Scope, cursor: Cursor, expression: Expression) -> Expression:
    """The name of an object-like macro, if the expression is a constant and the macro's whole body."""
    start = cursor.extent.start
    (handle, offset), written = start.spelled(), start.written()
    if (handle, offset) == written or not isinstance(expression.type, Scalar):
        return expression
    file, place = scope.sources.file(handle), None
    if file is None:
        name, body = _defined_by_flag(scope, *written)
    else:
        line = file.content.rfind(b"\n", 0, offset) + 1
        definition = _DEFINITION.fullmatch(file.content, line, offset)
        rest = _REST_OF_LINE.match(file.content, offset)
        if not (definition and rest):
            return expression
        name, body = definition[1].decode(), re.sub(COMMENT, b"", rest[0], flags=re.DOTALL).strip()
        place = Place(file.path, line, offset + len(body))
    if not (_is_whole(cursor, body) and is_plain(expression)):
        return expression
    spelling = body.decode(errors="replace")
    literal = folded(
        cursor, expression.type, spelling if re.fullmatch(r"-?[\d.'][^ ()]*", spelling) else None
    )
    if literal is None:
        return expression
    if file and file.is_library:
        literal.text = name
        return literal
    return named(scope, name, literal, place)


def _defined_by_flag(scope: Scope, handle: int | None, offset: int) -> tuple[str, bytes]:
    file = scope.sources.file(handle)
    word = _LITERAL.match(file.content, offset) if file else None
    for define in reversed(scope.unit.defines):
        name, has_value, body = define.partition("=")
        if word and name.encode() == word[0]:
            return name, body.encode() if has_value else b"1"
    return "", b""


def _is_whole(cursor: Cursor, body: bytes) -> bool:
    if cursor.kind == Expr.PARENTHESES:
        return closing(body, 0) == len(body)
    sign = rb"[-+~]\s*" if cursor.kind == Expr.UNARY else b""
    return re.fullmatch(sign + _TOKEN, body) is not None


def spelling_of(scope: Scope, cursor: Cursor) -> str | None:
    """How a literal is written. One that a template's argument gave has the place of the parameter's name."""
    if cursor.kind not in (Expr.INTEGER, Expr.FLOATING, Expr.CHARACTER):
        return None
    text, offset = scope.sources.spelling(cursor.extent.start)
    token = _LITERAL.match(text, offset)
    spelling = token[0].decode(errors="replace") if token else ""
    return spelling if spelling and not spelling.isidentifier() else None


def has_empty_body(sources: Sources, macro: Cursor) -> bool:
    definition = re.sub(COMMENT, b"", sources.text(sources.place(macro)), flags=re.DOTALL)
    return re.fullmatch(rb"\w+(?:\([^()]*\))?\s*", definition) is not None
