"""Drops the objects that hold nothing, such as stateless functors, where nothing uses them."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import (
    Assign,
    Binary,
    Call,
    Declare,
    Evaluate,
    Expression,
    Function,
    Statement,
    Use,
    Variable,
)
from porter.ir.types import VOID, Struct, Type
from porter.ir.walking import reachable, walk
from porter.passes.building import binary, convert, referred
from porter.passes.effects import Effects
from porter.passes.retyping import structs_in
from porter.passes.rewriting import replace_expressions, replace_statements


def drop_empty_structs(module: Module) -> None:
    if not any(map(_is_empty, structs_in(module))):
        return
    effects = Effects()
    dropped: dict[Function, set[int]] = {}

    def after(first: Expression, then: Expression) -> Expression:
        return then if effects.is_pure(first) else binary(convert(first, VOID), ",", then)

    def change(node: Expression) -> Expression:
        if isinstance(node, Assign) and _is_empty(node.type):
            return after(node.value, node.target)  # an empty base shares its byte with a field
        if isinstance(node, Binary) and node.operator == "," and effects.is_pure(node.left):
            return node.right
        if not isinstance(node, Call) or node.function not in dropped:
            return node
        result: Expression = node
        for position in sorted(dropped[node.function], reverse=True):
            result = after(node.arguments.pop(position), result)
        return result

    for function in reachable(*module.functions):
        replace_expressions(function, lambda node, _: change(node))
        used = _drop_unused_locals(function, effects)
        if function.role != "kernel":
            parameters = list(enumerate(function.parameters))
            unused = {at for at, each in parameters if each not in used and _is_empty(referred(each.type))}
            dropped[function] = unused
            function.parameters = [each for at, each in parameters if at not in unused]


def _is_empty(type_: Type) -> bool:
    return (
        isinstance(type_, Struct) and type_.size <= 1 and all(_is_empty(each.type) for each in type_.fields)
    )


def _drop_unused_locals(function: Function, effects: Effects) -> set[Variable]:
    """Returns the variables that are still used."""
    used: set[Variable] | None = None

    def change(statement: Statement) -> list[Statement]:
        match statement:
            case Declare(variable, value) if _is_empty(referred(variable.type)) and variable not in (
                used or ()
            ):
                return [] if not value or effects.is_pure(value) else [Evaluate(value)]
            case Evaluate(value) if _is_empty(value.type) and effects.is_pure(value):
                return []
        return [statement]

    while used != (now := {node.variable for node in walk(function.body) if isinstance(node, Use)}):
        used = now
        replace_statements(function, change)
    return now
