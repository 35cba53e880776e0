"""Gives each temporary a variable. It is set in place, by a comma, which `commas` may then move out."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import Assign, Declare, Expression, Function, Index, Member, Step, Temporary
from porter.ir.types import Reference
from porter.ir.walking import Node, walk
from porter.passes.building import assign, binary, use
from porter.passes.lvalues import Binder, is_lvalue, replace_bound
from porter.passes.rewriting import Locals, replace_nodes


def lower_temporaries(module: Module) -> None:
    for function in module.functions:
        _lower(function)


def _lower(function: Function) -> None:
    names: dict[Expression, str] = {}
    found = False

    def materialised(value: Expression, binder: Binder) -> Expression:
        if not is_lvalue(value):
            if isinstance(value, Member | Index):
                value.base = materialised(value.base, binder)
                return value
            value = Temporary(value.type, value, place=value.place)
        if isinstance(value, Temporary) and binder is not None and not isinstance(binder, Function):
            names[value] = "object" if binder.name in ("this", "self") else binder.name
        return value

    for node in walk(function.body):
        replace_bound(node, function, materialised)
        if isinstance(node, Assign | Step):
            node.target = materialised(node.target, None)
        match node:
            case Declare(variable, Temporary(value=value)):
                if isinstance(variable.type, Reference):  # the temporary lives as long as the reference
                    variable.const, variable.type = variable.type.const, variable.type.to
                node.value = value
            case Temporary():
                found = True

    def change(node: Node, new: Locals) -> Node:
        if not isinstance(node, Temporary):
            return node
        variable = new.new(names.get(node) or "temporary", node.type)
        return binary(assign(use(variable), node.value), ",", use(variable))

    if found:
        replace_nodes(function, change)
