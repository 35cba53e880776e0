"""Rewriting a function statement by statement, so that a fault refuses one statement and no more."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from porter.ir.nodes import (
    Block,
    Declare,
    Expression,
    Function,
    If,
    Loop,
    Refused,
    Statement,
    Switch,
    Variable,
)
from porter.ir.reporting import Unsupported
from porter.ir.types import Type
from porter.ir.walking import Node, children, replace_children, walk


class Locals:
    """New variables, which are declared just before the statement that needs them."""

    def __init__(self) -> None:
        self.declarations: list[Statement] = []

    def new(self, name: str, type_: Type) -> Variable:
        variable = Variable(name, type_)
        self.declarations.append(Declare(variable))
        return variable


def inner_blocks(statement: Statement) -> list[Block]:
    match statement:
        case Block():
            return [statement]
        case If():
            return [statement.then, statement.otherwise] if statement.otherwise else [statement.then]
        case Loop() | Switch():
            return [statement.body]
    return []


def blocks(block: Block) -> Iterator[Block]:
    """The block and those within it, inner ones first."""
    for statement in block.statements:
        for inner in inner_blocks(statement):
            yield from blocks(inner)
    yield block


def own_expressions(statement: Statement) -> list[Expression]:
    return [child for child in children(statement) if isinstance(child, Expression)]


def with_setup(statement: Statement) -> list[Statement]:
    return [*statement.setup, statement] if isinstance(statement, Loop) else [statement]


def refuse(statement: Statement, fault: Unsupported) -> list[Statement]:
    """A variable stays declared, for the statements after it."""
    refused = Refused(fault.diagnostic, place=statement.place, comments=statement.comments)
    return [refused, Declare(statement.variable)] if isinstance(statement, Declare) else [refused]


def replace_statements(function: Function, change: Callable[[Statement], list[Statement]]) -> None:
    """Comments stay where they were: before the first of the new statements, or else before the next."""
    for block in list(blocks(function.body)):
        result: list[Statement] = []
        orphans: tuple[str, ...] = ()
        for statement in block.statements:
            try:
                replacement = change(statement)
            except Unsupported as fault:
                replacement = refuse(statement, fault)
            comments, statement.comments = orphans + statement.comments, ()
            if replacement:
                replacement[0].comments, orphans = comments, ()
            else:
                orphans = comments + ((statement.trailing_comment,) if statement.trailing_comment else ())
            result += replacement
        block.statements = result
        block.closing_comments = orphans + block.closing_comments


def replace_nodes(function: Function, change: Callable[[Node, Locals], Node]) -> None:
    """Calls `change` on each expression, operands first, then on its statement, which it may only edit."""

    def change_statement(statement: Statement) -> list[Statement]:
        new = Locals()

        def visit(node: Node) -> Node:
            if isinstance(node, Block):
                return node
            replace_children(node, visit)
            return change(node, new)

        visit(statement)
        return [*new.declarations, statement]

    replace_statements(function, change_statement)


def replace_expressions(function: Function, change: Callable[[Expression, Locals], Expression]) -> None:
    replace_nodes(function, lambda node, new: change(node, new) if isinstance(node, Expression) else node)


def contains(function: Function, kind: type | tuple[type, ...]) -> bool:
    return any(isinstance(node, kind) for node in walk(function.body))
