"""Keeps `double` out of code that has it only through literals such as `0.5`, where no result changes.

A sum, difference, product or quotient of two floats, computed as a double and then rounded to a float, equals
the one computed as a float: a double has more than twice the digits.
"""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.images import single
from porter.ir.module import Module
from porter.ir.types import FLOAT32, FLOAT64, Scalar
from porter.ir.walking import rewrite_expressions, walk

_ARITHMETIC = ("+", "-", "*", "/")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


def narrow_doubles(module: Module) -> None:
    for function in module.functions:
        rewrite_expressions(function.body, _narrowed)
    for entry in module.globals:
        if entry.value:
            holder = n.Evaluate(entry.value)
            rewrite_expressions(holder, _narrowed)
            entry.value = holder.expression
    _narrow_constants(module)


def _narrowed(node: n.Expression) -> n.Expression:
    match node:
        case n.Convert() if node.operand.type == FLOAT64 and node.type == FLOAT32:
            return _rounded(node.operand) or node
        case n.Convert(type=Scalar()) if node.operand.type == FLOAT64 != node.type:
            node.operand = _exact(node.operand) or node.operand
        case n.Binary() if node.operator in _COMPARISONS and node.left.type == FLOAT64:
            if (left := _exact(node.left)) and (right := _exact(node.right)):
                node.left, node.right = left, right
        case n.Assign() if node.target.type == FLOAT32 and node.value.type == FLOAT64:
            node.value = _exact(node.value) or node.value
    return node


def _rounded(node: n.Expression) -> n.Expression | None:
    """The float nearest to a double's value, if it can be had without doubles."""
    match node:
        case n.Literal():
            return n.Literal(FLOAT32, single(node.value), node.text, place=node.place)
        case n.Named():
            return n.Convert(FLOAT32, node)
        case n.Unary() if operand := _rounded(node.operand):
            return n.Unary(FLOAT32, node.operator, operand, place=node.place)
        case n.Conditional() if (then := _rounded(node.then)) and (otherwise := _rounded(node.otherwise)):
            return n.Conditional(FLOAT32, node.condition, then, otherwise, place=node.place)
        case n.Binary() if node.operator in _ARITHMETIC:
            left, right = _exact(node.left), _exact(node.right)
            return left and right and n.Binary(FLOAT32, node.operator, left, right, place=node.place)
    return _exact(node)


def _exact(node: n.Expression) -> n.Expression | None:
    """A float with the very value of a double, if there is one."""
    match node:
        case n.Literal(value=value) | n.Named(constant=n.Constant(value=n.Literal(value=value))):
            return _rounded(node) if single(value) == value else None
        case n.Convert() if node.operand.type == FLOAT32:
            return node.operand
        case n.Convert(operand=n.Literal(value=value)) if single(value) == value:
            return n.Convert(FLOAT32, node.operand, place=node.place)
        case n.Convert(operand=n.Expression(type=Scalar(size=1 | 2))):
            return n.Convert(FLOAT32, node.operand, node.is_written, place=node.place)
        case n.Unary() if operand := _exact(node.operand):
            return n.Unary(FLOAT32, node.operator, operand, place=node.place)
        case n.Conditional() if (then := _exact(node.then)) and (otherwise := _exact(node.otherwise)):
            return n.Conditional(FLOAT32, node.condition, then, otherwise, place=node.place)
    return None


def _narrow_constants(module: Module) -> None:
    """A named double that is only ever converted to float becomes a float."""
    roots = [*(function.body for function in module.functions), *(entry.value for entry in module.globals)]
    uses: dict[n.Constant, list[n.Named]] = {}
    converted: set[n.Expression] = set()
    for node in (node for root in roots if root for node in walk(root)):
        if isinstance(node, n.Convert) and node.type == FLOAT32:
            converted.add(node.operand)
        elif isinstance(node, n.Named) and node.type == FLOAT64:
            uses.setdefault(node.constant, []).append(node)
    for constant, nodes in uses.items():
        if converted.issuperset(nodes):
            constant.value = n.Literal(FLOAT32, single(constant.value.value), constant.value.text)
            for use in nodes:
                use.type = FLOAT32
