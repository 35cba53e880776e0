"""A small `const T&` becomes a value where nothing could tell the difference.

Each such parameter and result starts as a candidate. One is ruled out when its address is needed, or when
what it refers to could change before it is read. That may rule out others, which are bound to it.
"""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import Call, Expression, Function, Temporary, Use, Variable
from porter.ir.types import Array, Reference, Type, size_of
from porter.ir.walking import walk
from porter.passes.building import referred
from porter.passes.effects import Effects
from porter.passes.lvalues import (
    Binder,
    addressed_variables,
    assigned_variables,
    bindings,
    is_lvalue,
    replace_bound,
    roots,
)

_LARGEST = 32  # bytes


def pass_small_references_by_value(module: Module) -> None:
    candidates: set[Variable | Function] = {each for each in module.functions if _is_small(each.result)}
    for function in module.functions:
        candidates.update(each for each in function.parameters if _is_small(each.type))
    if not candidates:
        return
    effects = Effects()
    needs: list[tuple[Variable | Function, Binder]] = []  # the first needs an address if the second does
    for function in module.functions:
        candidates -= _changing(function, candidates, effects)
        for lvalue, binder in bindings(function):
            for root in roots(lvalue):
                if isinstance(root, Use | Call):
                    needs.append((root.variable if isinstance(root, Use) else root.function, binder))
    while lost := {source for source, binder in needs if source in candidates and binder not in candidates}:
        candidates -= lost

    def unwrapped(lvalue: Expression, binder: Binder) -> Expression:
        return lvalue.value if binder in candidates and isinstance(lvalue, Temporary) else lvalue

    for function in module.functions:
        for node in walk(function.body):
            replace_bound(node, function, unwrapped)
    for each in candidates:
        if isinstance(each, Function):
            each.result = referred(each.result)
        else:
            each.type = referred(each.type)


def _is_small(type_: Type) -> bool:
    if not isinstance(type_, Reference) or not type_.const or type_.volatile:
        return False
    return not isinstance(type_.to, Array) and size_of(type_.to) <= _LARGEST


def _changing(function: Function, candidates: set[Variable | Function], effects: Effects) -> set[Variable]:
    """The parameters that are written, and the callees' whose object may change in a call from here."""
    found = assigned_variables(function)
    addressed: set[Variable] | None = None
    for node in (node for node in walk(function.body) if isinstance(node, Call)):
        for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
            if parameter not in candidates or isinstance(argument, Temporary) or not is_lvalue(argument):
                continue
            if effects.writes_memory(node.function):
                found.add(parameter)
                continue
            for other in node.arguments:
                if other is not argument and not effects.is_pure(other):
                    addressed = addressed_variables(function) if addressed is None else addressed
                    if effects.footprint(other, addressed).disturbs(effects.footprint(argument, addressed)):
                        found.add(parameter)
    return found
