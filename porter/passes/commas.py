"""Turns `T t; f((t = value, t));` into `T t = value; f(t);` where that keeps the order of effects."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from porter.ir.module import Module
from porter.ir.nodes import (
    Assign,
    Binary,
    Block,
    Call,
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
from porter.ir.types import Reference
from porter.ir.walking import Node, replace_children
from porter.passes.effects import Effects
from porter.passes.lvalues import addressed_variables, locating
from porter.passes.rewriting import blocks


def lift_commas(module: Module) -> None:
    effects = Effects()
    for function in module.functions:
        addressed = cache(partial(addressed_variables, function))
        for block in blocks(function.body):
            _lift_in(block, partial(_Lifter, effects, addressed))


def _lift_in(block: Block, new_lifter: Callable[[dict[Variable, Declare]], _Lifter]) -> None:
    result: list[Statement] = []
    waiting: dict[Variable, Declare] = {}  # the generated variables that the last statements declared
    for statement in block.statements:
        if isinstance(statement, Declare) and not statement.value and statement.variable.place is None:
            waiting[statement.variable] = statement
            continue
        bare = list(waiting.values())
        lifted = new_lifter(waiting).lift(statement) if waiting else []
        group: list[Statement] = [*waiting.values(), *lifted, statement]
        comments = tuple(comment for each in bare for comment in each.comments)
        for each in bare:
            each.comments = ()
        group[0].comments = comments + group[0].comments
        result += group
        waiting = {}
    block.statements = [*result, *waiting.values()]


class _Lifter:
    """Goes through a statement from left to right, and moves out what can overtake all that it has passed."""

    def __init__(
        self, effects: Effects, addressed: Callable[[], set[Variable]], waiting: dict[Variable, Declare]
    ) -> None:
        self._effects, self._addressed, self._waiting = effects, addressed, waiting
        self._lifted: list[Statement] = []

    def lift(self, statement: Statement) -> list[Statement]:
        if isinstance(statement, Declare | Evaluate | Return | If | Switch):
            replace_children(
                statement, lambda part: self._visit(part, []) if isinstance(part, Expression) else part
            )
        return self._lifted

    def _visit(self, node: Expression, passed: list[Expression]) -> Expression:
        match node:
            case Binary(_, ",", Assign(_, "=", Use(_, variable), value)) if variable in self._waiting:
                if self._can_overtake(value, passed):
                    declaration = self._waiting.pop(variable)
                    declaration.value = self._visit(value, [])
                    self._lifted.append(declaration)
                    return self._visit(node.right, passed)
            case Binary(operator="&&" | "||"):
                node.left = self._visit(node.left, passed)
            case Conditional():
                node.condition = self._visit(node.condition, passed)
            case Assign():
                node.value = self._visit(node.value, passed)
                node.target = self._visit(node.target, [*passed, node.value])
            case Call():
                for position, parameter in enumerate(node.function.parameters):
                    argument = node.arguments[position] = self._visit(node.arguments[position], passed)
                    passed = [
                        *passed,
                        *(locating(argument) if isinstance(parameter.type, Reference) else [argument]),
                    ]
            case _:
                passed = list(passed)

                def visit(operand: Node) -> Node:
                    assert isinstance(operand, Expression)
                    passed.append(self._visit(operand, passed))
                    return passed[-1]

                replace_children(node, visit)
        return node

    def _can_overtake(self, value: Expression, passed: list[Expression]) -> bool:
        effects = self._effects
        if not all(map(effects.is_pure, passed)):
            return False
        if effects.is_pure(value):
            return True
        footprint = effects.footprint(value, self._addressed())
        return not any(footprint.disturbs(effects.footprint(each, self._addressed())) for each in passed)
