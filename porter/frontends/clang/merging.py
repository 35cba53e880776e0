"""Makes one of the copies that several units have of a function in a header, where they are the same."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass

from porter.ir import nodes
from porter.ir.module import Kernel, Module
from porter.ir.nodes import Function, Variable
from porter.ir.walking import Node, reachable, walk


def merge_copies(module: Module) -> None:
    """Macros and `static` variables can make two copies differ, so whole bodies are compared."""
    first: dict[object, Function] = {}
    kept: dict[Function, Function] = {}
    tables = _merge_tables(module)
    kernels = {kernel.function: kernel for kernel in module.kernels}
    for function in reachable(*module.functions):
        _redirect(function.body, kept, tables)
        kernel = kernels.get(function)
        identity = (kernel.template_arguments, kernel.parameter_types) if kernel else ()
        kept[function] = first.setdefault((identity, _shape_of(function)), function)
    for variable in module.globals:
        if variable.value:
            _redirect(variable.value, kept, tables)
    for function in module.functions:
        _redirect(function.body, kept, tables)  # recursion leaves some calls behind
    module.functions = [function for function in module.functions if kept[function] is function]
    for kernel in module.kernels:
        if kept[kernel.function] is not kernel.function:
            _absorb(kernels[kept[kernel.function]], kernel)
    module.kernels = [kernel for kernel in module.kernels if kept[kernel.function] is kernel.function]


def _absorb(kernel: Kernel, twin: Kernel) -> None:
    kernel.units = list(dict.fromkeys(kernel.units + twin.units))
    kernel.launch_sites = list(dict.fromkeys(kernel.launch_sites + twin.launch_sites))


def _merge_tables(module: Module) -> dict[Variable, Variable]:
    """Constant tables that the host can't name."""
    first: dict[object, Variable] = {}
    kept = {}
    for table in module.globals:
        if table.variable.space == "constant" and table.host_name is None and table.value:
            shape = (table.variable.place, table.variable.name, table.variable.type, _shape(table.value, {}))
            kept[table.variable] = first.setdefault(shape, table.variable)
    module.globals = [one for one in module.globals if kept.get(one.variable, one.variable) is one.variable]
    return kept


def _redirect(root: Node, functions: dict[Function, Function], tables: dict[Variable, Variable]) -> None:
    for node in walk(root):
        if isinstance(node, nodes.Call | nodes.FunctionAddress):
            node.function = functions.get(node.function, node.function)
        elif isinstance(node, nodes.Construct):
            node.constructor = functions.get(node.constructor, node.constructor)
        elif isinstance(node, nodes.Use):
            node.variable = tables.get(node.variable, node.variable)


def _shape_of(function: Function) -> object:
    declared = [node.variable for node in walk(function.body) if isinstance(node, nodes.Declare)]
    if any(variable.space == "shared" for variable in declared) and _has_inner_function(function):
        return function
    own = {
        variable: (at, variable.type, variable.space)
        for at, variable in enumerate(function.parameters + declared)
    }
    heading = (function.place, function.name, function.scope, function.template_arguments, function.result)
    return heading, tuple(own.values()), _shape(function.body, own)


def _has_inner_function(function: Function) -> bool:
    """One that may use this function's shared variables."""
    inner = (*function.scope, function.name)
    return any(callee.scope[: len(inner)] == inner for callee in reachable(function))


def _shape(value: object, own: Mapping[Variable, object]) -> object:
    if isinstance(value, Variable):
        return own.get(value, value)
    if isinstance(value, list):
        return tuple(_shape(item, own) for item in value)
    if isinstance(value, nodes.Expression | nodes.Statement) and is_dataclass(value):
        return (type(value), *(_shape(getattr(value, slot.name), own) for slot in fields(value) if slot.repr))
    return repr(value) if isinstance(value, float) else value
