"""Shows compilers that a flag belongs to each thread.

Intel's CPU vectoriser keeps one copy of a flag across a barrier if the flag only takes constants, and is
cleared under a condition that all threads share, even where an outer condition parts them.
"""

from __future__ import annotations

from collections.abc import Iterator

from porter.ir import nodes as n
from porter.ir.types import BOOL, UINT32
from porter.ir.walking import Node, children, walk
from porter.passes.convergence.building import Flag, constant_value


def mark_own_flags(function: n.Function) -> None:
    """After predication."""
    at_risk = set(_set_under_nested_conditions(function.body, 0))
    for node in walk(function.body):
        if (
            isinstance(node, n.Declare)
            and node.variable in at_risk
            and node.value
            and constant_value(node.value)
        ):
            thread, size = (n.Intrinsic(UINT32, name, []) for name in ("threadIdx.x", "blockDim.x"))
            node.value = n.Binary(BOOL, "<", thread, size)
            node.trailing_comment = node.trailing_comment or "// true, and visibly each thread's own"


def _set_under_nested_conditions(node: Node, depth: int) -> Iterator[n.Variable]:
    if isinstance(node, n.Assign) and depth > 1 and (flag := _flag(node.target)):
        yield flag
    depth += isinstance(node, n.Switch) or (isinstance(node, n.If) and not _flag(node.condition))
    for child in children(node):
        yield from _set_under_nested_conditions(child, depth)


def _flag(expression: n.Expression) -> n.Variable | None:
    return (
        expression.variable
        if isinstance(expression, n.Use) and isinstance(expression.variable, Flag)
        else None
    )
