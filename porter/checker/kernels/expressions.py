"""Whole-number expressions over named sizes, such as `ceil_div(rows * columns, 256)`."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping

Expression = int | str

_LONGEST, _LARGEST = 1000, 1 << 64


def _divide(one: int, other: int) -> int:
    """As C does."""
    return abs(one) // abs(other) * (1 if (one < 0) == (other < 0) else -1)


_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Mod: lambda one, other: one - other * _divide(one, other),
    ast.LShift: lambda one, other: one << min(other, 65),
    ast.RShift: operator.rshift,
}
_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "min": min,
    "max": max,
    "ceil_div": lambda one, other: -(-one // other),
}


def names_in(expression: Expression) -> set[str]:
    """Raises ValueError, with the cause, if it is not well-formed."""
    found: set[str] = set()

    def note(name: str) -> int:
        found.add(name)
        return 1

    _fold(_parse(expression), note, lambda _, one, other: 1)
    return found


def evaluate(expression: Expression, values: Mapping[str, int]) -> int:
    """Raises ValueError with the cause."""

    def apply(function: Callable[[int, int], int], one: int, other: int) -> int:
        if abs(result := function(one, other)) > _LARGEST:
            raise ValueError(f"`{expression}` is too large")
        return result

    try:
        return _fold(_parse(expression), values.__getitem__, apply)
    except KeyError as error:
        raise ValueError(f"`{error.args[0]}` is neither a size nor a whole-number argument") from None
    except ZeroDivisionError:
        raise ValueError(f"`{expression}` divides by zero") from None


def simplified(expression: str) -> Expression:
    """A number if it names nothing, and else without needless brackets."""
    return ast.unparse(_parse(expression)) if names_in(expression) else evaluate(expression, {})


def _parse(expression: Expression) -> ast.expr:
    text = str(expression).strip()
    if len(text) > _LONGEST:
        raise ValueError("the expression is too long")
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"`{text}` is not an expression") from None


def _fold(
    node: ast.expr,
    look_up: Callable[[str], int],
    apply: Callable[[Callable[[int, int], int], int, int], int],
) -> int:
    match node:
        case ast.Constant(value=int(value)) if not isinstance(value, bool):
            return value
        case ast.Name(id=name):
            return look_up(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_fold(operand, look_up, apply)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            function = _OPERATORS[type(sign)]
        case ast.Call(func=ast.Name(id=name), args=[left, right], keywords=[]) if name in _FUNCTIONS:
            function = _FUNCTIONS[name]
        case _:
            raise ValueError(
                f"`{ast.unparse(node)}` is not allowed: use whole numbers, sizes, + - * / % << >>, "
                "min(a, b), max(a, b) and ceil_div(a, b)"
            )
    return apply(function, _fold(left, look_up, apply), _fold(right, look_up, apply))
