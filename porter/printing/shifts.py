"""Shifts whose count can be the type's width, where NVIDIA's hardware gives 0 and other devices don't."""

from __future__ import annotations

from collections.abc import Iterator

from porter.diagnostics import Diagnostic
from porter.ir import nodes as n
from porter.ir.reporting import diagnose
from porter.ir.types import size_of
from porter.ir.walking import walk
from porter.printing import codes
from porter.printing.conversions import promoted

_SHIFTS = ("<<", ">>", "<<=", ">>=")


def doubtful_shifts(function: n.Function) -> Iterator[Diagnostic]:
    """Those by a constant out of range, and by `32 - n`. A rotation is right either way."""
    rotating: set[n.Expression] = set()
    for node in walk(function.body):
        if not isinstance(node, n.Binary | n.Assign):
            continue
        if isinstance(node, n.Binary) and node.operator == "|":
            halves = _bare(node.left), _bare(node.right)
            rotating.update(halves if _is_rotation(*halves) else ())
        elif node.operator in _SHIFTS:
            count = _bare(node.right if isinstance(node, n.Binary) else node.value)
            width, known = 8 * size_of(promoted(node.type)), _number(count)
            if known is not None and not 0 <= known < width:
                message = f"a shift of {width} bits by {known} is undefined, and differs between devices"
            elif _can_be(count, width) and node not in rotating and not function.is_library:
                message = f"if this count reaches {width}, NVIDIA's shift gives 0 and this one shifts nothing"
            else:
                continue
            yield diagnose(codes.SHIFT, message, count.place or node.place)


def _is_rotation(first: n.Expression, second: n.Expression) -> bool:
    if not (isinstance(first, n.Binary) and isinstance(second, n.Binary)):
        return False
    return {first.operator, second.operator} == {"<<", ">>"} and _outline(first.left) == _outline(second.left)


def _outline(node: n.Expression) -> list[object]:
    """Equal for two copies of one expression."""
    details = ("variable", "field", "operator")
    return [
        _number(part) if isinstance(part, n.Literal) else [getattr(part, name, None) for name in details]
        for part in walk(node)
    ]


def _can_be(count: n.Expression, width: int) -> bool:
    if not (isinstance(count, n.Binary) and count.operator == "-" and _number(count.left) == width):
        return False
    return any(isinstance(part, n.Use | n.Intrinsic) for part in walk(count.right))


def _number(node: n.Expression) -> int | float | None:
    match _bare(node):
        case n.Literal(value=value) | n.Named(constant=n.Constant(value=n.Literal(value=value))):
            return value
    return None


def _bare(node: n.Expression) -> n.Expression:
    while isinstance(node, n.Convert) and size_of(node.type) >= size_of(node.operand.type):
        node = node.operand
    return node
