"""Inlines library functions that are one expression, where that needs no temporary and keeps the order."""

from __future__ import annotations

from functools import cached_property

from porter.ir.module import Module
from porter.ir.nodes import (
    Aggregate,
    Call,
    Convert,
    Evaluate,
    Expression,
    Function,
    Intrinsic,
    Literal,
    Member,
    Named,
    Return,
    Temporary,
    Use,
    Variable,
)
from porter.ir.types import Array, Reference, Struct
from porter.ir.walking import children, clone, reachable, rewrite_expressions, walk
from porter.passes.effects import Effects, certain
from porter.passes.lvalues import addressed_variables, assigned_variables, is_lvalue
from porter.passes.rewriting import replace_expressions

_LONGEST_BODY = 24  # nodes
_LONGEST_REPEATED = 4  # nodes of an argument that would be written more than once


def inline_forwarders(module: Module) -> None:
    effects = Effects()
    forwarders: dict[Function, _Forwarder] = {}
    for function in reachable(*module.functions):
        if any(isinstance(node, Call) and node.function in forwarders for node in walk(function.body)):
            _inline_into(function, forwarders, effects)
        body = only_expression(function) if function.is_library and function.role != "kernel" else None
        if body and sum(1 for _ in walk(body)) <= _LONGEST_BODY:
            forwarders[function] = _Forwarder(function, body, effects)


def only_expression(function: Function) -> Expression | None:
    match function.body.statements:
        case [Return(Expression() as value)]:
            return value
        case [Evaluate(value)] if value.type == function.result:
            return value
    return None


def substitute(body: Expression, values: dict[Variable, Expression]) -> Expression:
    def change(node: Expression) -> Expression:
        if isinstance(node, Use) and node.variable in values:
            return clone(values[node.variable])
        return node

    result = rewrite_expressions(clone(body), change)
    assert isinstance(result, Expression)
    return result


def chosen_field(node: Member) -> Expression | None:
    """The `b` of `S{a, b}.second`."""
    base = node.base.value if isinstance(node.base, Temporary) else node.base
    if isinstance(base, Aggregate) and isinstance(base.type, Struct) and not isinstance(node.type, Array):
        position = base.type.fields.index(node.field)
        return base.values[position] if position < len(base.values) else None
    return None


def _inline_into(function: Function, forwarders: dict[Function, _Forwarder], effects: Effects) -> None:
    addressed = addressed_variables(function)

    def change(node: Expression) -> Expression:
        if isinstance(node, Call) and node.function in forwarders:
            return forwarders[node.function].inlined(node, addressed) or node
        return node

    replace_expressions(function, lambda node, _: change(node))


class _Forwarder:
    def __init__(self, function: Function, body: Expression, effects: Effects) -> None:
        self._function, self._body, self._effects = function, body, effects

    @cached_property
    def _objects(self) -> set[Variable]:
        """The parameters that are more than a value to the body."""
        return addressed_variables(self._function) | assigned_variables(self._function)

    def inlined(self, node: Call, addressed: set[Variable]) -> Expression | None:
        effects, body = self._effects, self._body
        if not all(
            isinstance(operand, Expression) and effects.is_pure(operand) for operand in children(body)
        ):
            return None  # arguments would be read after an effect that they came before
        values: dict[Variable, Expression] = {}
        for parameter, argument in zip(self._function.parameters, node.arguments, strict=True):
            uses = [each for each in walk(body) if isinstance(each, Use) and each.variable is parameter]
            if parameter in self._objects:
                if not isinstance(parameter.type, Reference) or not is_lvalue(argument):
                    return None
            elif isinstance(argument, Temporary):
                argument = argument.value
            if len(uses) > 1 and not _is_short(argument):
                return None
            if not effects.is_pure(argument):
                is_certain = len(uses) == 1 and uses[0] in certain(body)
                if not is_certain or self._is_disturbing(argument, node, addressed):
                    return None
            values[parameter] = argument
        result = substitute(body, values)
        for each in walk(result):
            if each.place is None or (self._function.place and each.place.path == self._function.place.path):
                each.place = node.place  # so that a diagnostic points at the user's code
        folded = rewrite_expressions(result, self._fold)
        assert isinstance(folded, Expression)
        return folded

    def _is_disturbing(self, argument: Expression, node: Call, addressed: set[Variable]) -> bool:
        effects = self._effects
        footprint = effects.footprint(argument, addressed)
        others = [effects.footprint(other, addressed) for other in node.arguments if other is not argument]
        others += [
            effects.footprint(each, ()) for each in children(self._body) if isinstance(each, Expression)
        ]
        return any(footprint.disturbs(other) for other in others)

    def _fold(self, node: Expression) -> Expression:
        if isinstance(node, Member) and (value := chosen_field(node)) and self._effects.is_pure(node.base):
            return node if is_lvalue(node) else value
        return node


def _is_short(argument: Expression) -> bool:
    nodes = [node for node in walk(argument) if not isinstance(node, Convert)]
    has_work = any(
        isinstance(node, Call | Temporary) or (isinstance(node, Intrinsic) and node.arguments)
        for node in nodes
    )
    return isinstance(argument, Literal | Named) or (len(nodes) <= _LONGEST_REPEATED and not has_work)
