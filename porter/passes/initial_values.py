"""Works out the calls in the initial values of variables outside functions."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import (
    Aggregate,
    Binary,
    Call,
    Conditional,
    Convert,
    Expression,
    Literal,
    Member,
    Named,
    Temporary,
    Text,
    Unary,
    Use,
    Variable,
)
from porter.ir.types import Array
from porter.ir.walking import clone, rewrite_expressions, walk
from porter.passes.forwarders import chosen_field, only_expression, substitute

_CONSTANT_NODES = (Aggregate, Binary, Conditional, Convert, Literal, Named, Text, Unary)


def fold_initial_values(module: Module) -> None:
    known: dict[Variable, Expression] = {}

    def fold(node: Expression) -> Expression:
        match node:
            case Call() if body := only_expression(node.function):
                return folded(
                    substitute(body, dict(zip(node.function.parameters, node.arguments, strict=True)))
                )
            case Temporary():
                return node.value
            case Member():
                return chosen_field(node) or node
            case Use() if node.variable in known:
                return clone(known[node.variable])
        return node

    def folded(value: Expression) -> Expression:
        result = rewrite_expressions(value, fold)
        assert isinstance(result, Expression)
        return result

    for each in module.globals:
        if each.value:
            each.value = folded(each.value)
            if each.variable.const and not isinstance(each.variable.type, Array):
                known[each.variable] = each.value


def is_constant(value: Expression) -> bool:
    return all(isinstance(node, _CONSTANT_NODES) for node in walk(value))
