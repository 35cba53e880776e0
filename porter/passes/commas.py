"""Turns `T t; f((t = value, t));` into `T t = value; f(t);` where that keeps the order of effects."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import (
    Assign,
    Binary,
    Block,
    Conditional,
    Declare,
    Evaluate,
    Expression,
    If,
    Return,
    Statement,
    Switch,
    Use,
    Variable,
)
from porter.ir.walking import Node, replace_children
from porter.passes.effects import Effects
from porter.passes.rewriting import blocks


def lift_commas(module: Module) -> None:
    effects = Effects()
    for function in module.functions:
        for block in blocks(function.body):
            _lift_in(block, effects)


def _lift_in(block: Block, effects: Effects) -> None:
    result: list[Statement] = []
    waiting: dict[Variable, Declare] = {}  # the generated variables that the last statements declared
    for statement in block.statements:
        if isinstance(statement, Declare) and not statement.value and statement.variable.place is None:
            waiting[statement.variable] = statement
            continue
        bare = list(waiting.values())
        lifted = _Lifter(waiting, effects).lift(statement) if waiting else []
        group: list[Statement] = [*waiting.values(), *lifted, statement]
        comments = tuple(comment for each in bare for comment in each.comments)
        for each in bare:
            each.comments = ()
        group[0].comments = comments + group[0].comments
        result += group
        waiting = {}
    block.statements = [*result, *waiting.values()]


class _Lifter:
    """Goes through a statement in the order of evaluation, until the first effect that must stay."""

    def __init__(self, waiting: dict[Variable, Declare], effects: Effects) -> None:
        self._waiting, self._effects = waiting, effects
        self._lifted: list[Statement] = []
        self._is_stopped = False

    def lift(self, statement: Statement) -> list[Statement]:
        if isinstance(statement, Declare | Evaluate | Return | If | Switch):
            replace_children(statement, self._visit)
        return self._lifted

    def _visit(self, node: Node) -> Node:
        if self._is_stopped or not isinstance(node, Expression):
            return node
        match node:
            case Binary(_, ",", Assign(_, "=", Use(_, variable)) as first) if variable in self._waiting:
                value = self._operand(first.value)
                self._is_stopped = False  # its effects move with it
                declaration = self._waiting.pop(variable)
                declaration.value = value
                self._lifted.append(declaration)
                return self._visit(node.right)
            case Binary(operator="," | "&&" | "||"):
                node.left = self._operand(node.left)
                self._is_stopped = True
            case Conditional():
                node.condition = self._operand(node.condition)
                self._is_stopped = True
            case Assign():
                node.value = self._operand(node.value)
                node.target = self._operand(node.target)
            case _:
                replace_children(node, self._visit)
        self._is_stopped |= self._effects.acts(node)
        return node

    def _operand(self, operand: Expression) -> Expression:
        result = self._visit(operand)
        assert isinstance(result, Expression)
        return result
