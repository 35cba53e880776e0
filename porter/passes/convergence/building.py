"""Small constructors for the code that this package generates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

from porter.ir import nodes as n
from porter.ir.types import BOOL, Array, Scalar, Struct, Type, size_of
from porter.passes.building import use

_Statement = TypeVar("_Statement", bound=n.Statement)
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


@dataclass(eq=False, slots=True)
class Flag(n.Variable):
    """Says whether a thread still takes part. It is false from its declaration on in threads that idle."""


def truth(value: bool) -> n.Literal:
    return n.Literal(BOOL, int(value))


def zero(type_: Type) -> n.Expression:
    if isinstance(type_, Struct | Array):
        return n.Aggregate(type_, [])
    return n.Literal(type_, 0.0 if isinstance(type_, Scalar) and type_.kind == "float" else 0)


def assign(variable: n.Variable, value: n.Expression) -> n.Evaluate:
    return n.Evaluate(n.Assign(variable.type, "=", use(variable), value))


def constant_value(expression: n.Expression) -> int | float | None:
    match expression:
        case n.Literal():
            return expression.value
        case n.Named():
            return expression.constant.value.value
        case n.Convert():
            return constant_value(expression.operand)
        case n.Unary(operator="~" | "-") if isinstance(operand := constant_value(expression.operand), int):
            return ~operand if expression.operator == "~" else -operand
    return None


def _is_integer(type_: Type) -> bool:
    return isinstance(type_, Scalar) and type_.kind != "float"


def as_truth(expression: n.Expression) -> n.Expression:
    """Without the conversions that keep zero apart from all else."""
    while isinstance(expression, n.Convert) and _is_integer(inner := expression.operand.type):
        if size_of(inner) > size_of(expression.type):
            break
        expression = expression.operand
    return expression if expression.type == BOOL else n.Convert(BOOL, expression)


def both(left: n.Expression, right: n.Expression) -> n.Expression:
    if isinstance(right, n.Literal) and right.value:
        return left
    if isinstance(right, n.Binary) and right.operator == "&&":
        return n.Binary(BOOL, "&&", both(left, right.left), right.right)
    return n.Binary(BOOL, "&&", left, as_truth(right))


def negated(condition: n.Expression) -> n.Expression:
    match condition:
        case n.Unary(operator="!"):
            return as_truth(condition.operand)
        case n.Binary(operator="&&" | "||"):
            operator = "||" if condition.operator == "&&" else "&&"
            return n.Binary(BOOL, operator, negated(condition.left), negated(condition.right))
        case n.Binary(operator=operator, left=left) if operator in _OPPOSITES:
            may_be_unordered = isinstance(left.type, Scalar) and left.type.kind == "float"
            if operator in ("==", "!=") or not may_be_unordered:
                return n.Binary(BOOL, _OPPOSITES[operator], left, condition.right, place=condition.place)
    return n.Unary(BOOL, "!", condition)


def when(condition: n.Expression, statements: list[n.Statement]) -> n.If:
    return n.If(condition, n.Block(statements))


def in_place_of(original: n.Statement, statement: _Statement) -> _Statement:
    """Gives `statement` the place and the comments of `original`, which loses the comments."""
    if statement is not original:
        statement.place = statement.place or original.place
        statement.comments = original.comments + statement.comments
        statement.trailing_comment = statement.trailing_comment or original.trailing_comment
        original.comments, original.trailing_comment = (), ""
    return statement
