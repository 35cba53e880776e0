"""Marks where threads come together again at the end of a loop or branch that holds a meeting.

It means nothing in itself. A target whose compilers need a barrier there can put one.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from porter.ir import nodes as n
from porter.ir.types import VOID
from porter.ir.walking import Node, reachable, walk
from porter.passes.convergence.building import constant_value
from porter.passes.convergence.jumps import jumps_out_of
from porter.passes.convergence.meetings import Meetings


def mark_rejoins(function: n.Function, meetings: Meetings) -> None:
    """After predication, when all threads reach whatever holds a meeting."""
    holders = meetings.holders(function.body)
    for node in list(walk(function.body)):
        if isinstance(node, n.Loop) and node in holders:
            _mark_end(node.body, holders)
        elif isinstance(node, n.Block) and node in holders:
            for at, statement in reversed(list(enumerate(node.statements))):
                if isinstance(statement, n.If) and constant_value(statement.condition) is None:
                    _mark_branches(statement, node, at, holders)


def _mark_branches(statement: n.If, around: n.Block, at: int, holders: set[Node]) -> None:
    branches = [branch for branch in (statement.then, statement.otherwise) if branch and branch in holders]
    for branch in branches:
        _mark_end(branch, holders)
    following = takewhile(lambda later: later not in holders, around.statements[at + 1 :])
    if branches and _has_branches(following) and not any(jumps_out_of(statement)):
        around.statements.insert(at + 1, _rejoin())


def _mark_end(block: n.Block, holders: set[Node]) -> None:
    tail = takewhile(lambda statement: statement not in holders, reversed(block.statements))
    if _has_branches(tail) and not any(jumps_out_of(block)):
        block.statements.append(_rejoin())


def _rejoin() -> n.Statement:
    return n.Evaluate(n.Intrinsic(VOID, "__porter_rejoin"))


def _has_branches(statements: Iterable[n.Statement]) -> bool:
    root = n.Block(list(statements))
    called = reachable(*(node.function for node in walk(root) if isinstance(node, n.Call)))
    nodes = (node for part in (root, *(function.body for function in called)) for node in walk(part))
    return any(isinstance(node, n.If | n.Loop | n.Switch | n.Conditional) for node in nodes)
