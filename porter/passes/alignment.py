"""Aligns a variable for the wider types that it is reinterpreted as.

nvcc does so, or the layout of shared memory happens to, and code such as `*(float4*)values` relies on it.
"""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import AddressOf, Binary, Convert, Declare, Expression, Use, Variable
from porter.ir.types import Array, Pointer, alignment_of, size_of
from porter.ir.walking import reachable, walk
from porter.passes.lvalues import pointer_behind, whole_of


def align_variables(module: Module) -> None:
    for kernel in module.kernels:
        nodes = [node for function in reachable(kernel.function) for node in walk(function.body)]
        for node in nodes:
            if (
                not isinstance(node, Convert)
                or not isinstance(node.type, Pointer)
                or node.type.space == "global"
            ):
                continue
            if wanted := widened_alignment(node):
                known = _variable_behind(node.operand)
                used = (each.variable for each in nodes if isinstance(each, Declare | Use))
                spaces = (each for each in used if node.type.space in (each.space, None))
                for variable in (
                    [known] if known else (each for each in spaces if isinstance(each.type, Array))
                ):
                    if size_of(variable.type) >= wanted > (variable.alignment or alignment_of(variable.type)):
                        variable.alignment = wanted


def widened_alignment(cast: Convert) -> int:
    """What the cast's result needs, or 0 if its operand has that."""
    before = cast.operand.type
    if not isinstance(cast.type, Pointer) or not isinstance(before, Pointer | Array):
        return 0
    wanted = alignment_of(cast.type.to)
    return wanted if wanted > alignment_of(before.to if isinstance(before, Pointer) else before) else 0


def _variable_behind(pointer: Expression) -> Variable | None:
    match pointer:
        case (
            AddressOf(target=lvalue)
            | Convert(operand=Expression(Array()) as lvalue)
            | (Expression(Array()) as lvalue)
        ):
            whole = whole_of(lvalue)
            if inner := pointer_behind(whole):
                return _variable_behind(inner)
            return whole.variable if isinstance(whole, Use) else None
        case Convert(operand=inner) | Binary(operator="+" | "-", left=inner):
            return _variable_behind(inner)
    return None
