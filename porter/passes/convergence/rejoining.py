"""Marks where threads come together again at the end of a loop or branch that holds a meeting.

It means nothing in itself. A target whose compilers need a barrier there can put one.
"""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.types import VOID
from porter.ir.walking import Node, reachable, walk
from porter.passes.convergence.jumps import jumps_out_of
from porter.passes.convergence.meetings import Meetings


def mark_rejoins(function: n.Function, meetings: Meetings) -> None:
    """After predication, when all threads reach whatever holds a meeting."""
    holders = meetings.holders(function.body)
    for node in list(walk(function.body)):
        if isinstance(node, n.Loop) and node in holders:
            _mark(node.body, holders)
        elif isinstance(node, n.If):
            for branch in (node.then, node.otherwise):
                if branch and branch in holders:
                    _mark(branch, holders)


def _mark(block: n.Block, holders: set[Node]) -> None:
    statements = block.statements
    start = max((at + 1 for at, statement in enumerate(statements) if statement in holders), default=0)
    tail = n.Block(statements[start:])
    if _has_branches(tail) and not any(jumps_out_of(block)):
        statements.append(n.Evaluate(n.Intrinsic(VOID, "__porter_rejoin")))


def _has_branches(root: Node) -> bool:
    called = reachable(*(node.function for node in walk(root) if isinstance(node, n.Call)))
    nodes = (node for part in (root, *(function.body for function in called)) for node in walk(part))
    return any(isinstance(node, n.If | n.Loop | n.Switch | n.Conditional) for node in nodes)
