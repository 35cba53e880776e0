"""A small `const T&` becomes a value where nothing could tell the difference.

Each such parameter and result starts as a candidate. One is ruled out when its address is needed, or when
what it refers to could change before it is read. That may rule out others, which are bound to it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from porter.ir.module import Module
from porter.ir.nodes import Assign, Call, Expression, Function, Step, Temporary, Use, Variable
from porter.ir.types import Array, Reference, Type, size_of
from porter.ir.walking import walk
from porter.passes.building import referred
from porter.passes.effects import Effects, certain, is_own
from porter.passes.lvalues import (
    Binder,
    addressed_variables,
    bindings,
    is_lvalue,
    replace_bound,
    roots,
)

_LARGEST = 32  # bytes

_Holder = Variable | Function  # a function stands for its result


def pass_small_references_by_value(module: Module) -> None:
    references: list[_Holder] = [each for each in module.functions if _is_small(each.result)]
    kernels = {kernel.function for kernel in module.kernels}  # the host passes these an address
    helpers = (function for function in module.functions if function not in kernels)
    references += (each for function in helpers for each in function.parameters if _is_small(each.type))
    if not references:
        return
    analysis = _Analysis(references)
    for function in module.functions:
        analysis.add(function)
    chosen = analysis.solve().intersection(references)

    def unwrapped(lvalue: Expression, binder: Binder) -> Expression:
        return lvalue.value if binder in chosen and isinstance(lvalue, Temporary) else lvalue

    for function in module.functions:
        for node in walk(function.body):
            replace_bound(node, function, unwrapped)
    for each in chosen:
        if isinstance(each, Function):
            each.result = referred(each.result)
        else:
            each.type = referred(each.type)


def _is_small(type_: Type) -> bool:
    if not isinstance(type_, Reference) or not type_.const or type_.volatile:
        return False
    return not isinstance(type_.to, Array) and size_of(type_.to) <= _LARGEST


def _holder(root: Expression) -> _Holder | None:
    return root.variable if isinstance(root, Use) else root.function if isinstance(root, Call) else None


class _Analysis:
    """Finds the values that nothing points to, among the references and the private variables."""

    def __init__(self, references: list[_Holder]) -> None:
        self._references = set(references)
        self._values = set(references)
        self._needs: list[
            tuple[_Holder | None, _Holder | None]
        ] = []  # the first is one only if the second is
        self._effects = Effects()
        self._certain: dict[Function, set[Variable]] = {}

    def solve(self) -> set[_Holder]:
        values = self._values
        while lost := {first for first, second in self._needs if first in values and second not in values}:
            values -= lost
        return values

    def add(self, function: Function) -> None:
        for lvalue, binder in bindings(function):
            self._needs += ((_holder(root), binder) for root in roots(lvalue))
        addressed = cache(lambda: addressed_variables(function))
        for node in walk(function.body):
            if isinstance(node, Use) and is_own(node):
                self._values.add(node.variable)
            elif isinstance(node, Assign | Step):
                written = map(_holder, roots(node.target))
                self._needs += ((each, None) for each in written if each in self._references)
            elif isinstance(node, Call):
                for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
                    if parameter in self._references and is_lvalue(argument):
                        self._add_argument(node, parameter, argument, addressed)

    def _add_argument(
        self, call: Call, parameter: Variable, argument: Expression, addressed: Callable[[], set[Variable]]
    ) -> None:
        effects = self._effects
        objects = [root for root in roots(argument) if not isinstance(root, Temporary)]
        # An object that something points to could change in the call, or may not be there to read.
        if effects.writes_memory(call.function) or not self._is_always_read(call.function, parameter):
            self._needs += ((parameter, _holder(root)) for root in objects)
        for other in call.arguments if objects else ():
            if other is not argument and not effects.is_pure(other):
                footprints = [effects.footprint(each, addressed()) for each in (other, argument)]
                if footprints[0].disturbs(footprints[1]):
                    self._needs.append((parameter, None))

    def _is_always_read(self, function: Function, parameter: Variable) -> bool:
        if function not in self._certain:
            self._certain[function] = {
                node.variable for node in certain(function.body) if isinstance(node, Use)
            }
        return parameter in self._certain[function]
