"""`threadIdx` and its kin as OpenCL's work-item functions.

CUDA's are 32 bits wide and OpenCL's are `size_t`, so each is cast, unless the width can't show: where only
the low 32 bits of the result are kept, or where the result is known to be small.
"""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.module import Module
from porter.ir.types import BOOL, INT32, INT64, UINT32, UINT64, Pointer, Scalar, Struct
from porter.ir.walking import rewrite_expressions, walk
from porter.printing.dialect import Form, Precedence

_AXES = ("x", "y", "z")
_SMALL = 2**31 - 1
_FUNCTIONS = {  # each with the largest value that CUDA allows in x, y and z
    "threadIdx": ("get_local_id", (1023, 1023, 63)),
    "blockDim": ("get_local_size", (1024, 1024, 64)),
    "blockIdx": ("get_group_id", (_SMALL - 1, 65534, 65534)),
    "gridDim": ("get_num_groups", (_SMALL, 65535, 65535)),
    "porter.globalIdx": ("get_global_id", (2**41, 2**26, 2**22)),
    "porter.globalDim": ("get_global_size", (2**41, 2**26, 2**22)),
}
_UNCAST = " uncast"
_CALLS = {
    f"{name}.{axis}": (f"{function}({number})", limits[number])
    for name, (function, limits) in _FUNCTIONS.items()
    for number, axis in enumerate(_AXES)
}
_KEEP_LOW_BITS = ("+", "-", "*", "&", "|", "^")

FORMS = {
    **{name: Form(f"(uint){call}", Precedence.PREFIX) for name, (call, _) in _CALLS.items()},
    **{name + _UNCAST: Form(call) for name, (call, _) in _CALLS.items()},
}


def simplify_coordinates(module: Module) -> None:
    for function in module.functions:
        rewrite_expressions(function.body, _combined)
        for node in walk(function.body):
            _uncast_operands(node)


def _combined(node: n.Expression) -> n.Expression:
    """A launch has no global offset, so `blockIdx.x * blockDim.x + threadIdx.x` is the global index."""
    if isinstance(node, n.Member) and isinstance(node.base, n.Aggregate) and _is_builtin(node.base):
        values = node.base.values  # cooperative groups return them as a `dim3`
        if len(values) == len(_AXES) and all(
            _name(value) in _CALLS and value.type == UINT32 for value in values
        ):
            return values[node.field.offset // UINT32.size]
    if not isinstance(node, n.Binary) or node.type not in (UINT32, UINT64):
        return node
    suffix = _UNCAST if node.type == UINT64 else ""
    for axis in _AXES:
        if _is_product(node, f"gridDim.{axis}", f"blockDim.{axis}"):
            return n.Intrinsic(node.type, f"porter.globalDim.{axis}{suffix}", place=node.place)
        start, offset = sorted((node.left, node.right), key=_name)
        is_sum = node.operator == "+" and _name(offset) == f"threadIdx.{axis}"
        if is_sum and _is_product(start, f"blockIdx.{axis}", f"blockDim.{axis}"):
            return n.Intrinsic(node.type, f"porter.globalIdx.{axis}{suffix}", place=node.place)
    return node


def _is_builtin(node: n.Expression) -> bool:
    return isinstance(node.type, Struct) and node.type.builtin is not None


def _name(node: n.Expression) -> str:
    if isinstance(node, n.Convert) and node.type == UINT64:
        node = node.operand
    return node.name if isinstance(node, n.Intrinsic) else ""


def _is_product(node: n.Expression, *factors: str) -> bool:
    if not isinstance(node, n.Binary) or node.operator != "*":
        return False
    return {_name(node.left), _name(node.right)} == set(factors)


def _uncast_operands(node: n.Expression | n.Statement) -> None:
    match node:
        case n.Convert(type=Scalar(kind=kind, size=size)) if node.type != UINT32:
            if kind in ("signed", "unsigned") and size <= UINT32.size:
                _uncast_truncated(node.operand)
            elif node.type != INT64 or node.is_written:  # an implied `long` would lose to `size_t`
                _uncast_small(node.operand)
        case n.Declare(value=n.Expression() as value) | n.Return(value=n.Expression() as value):
            _uncast_truncated(value)
        case n.Assign(target=n.Expression(type=Scalar(kind="signed" | "unsigned", size=1 | 2 | 4))):
            if node.operator[0] in ("=", *_KEEP_LOW_BITS):
                _uncast_truncated(node.value)
        case n.Call(arguments=values) | n.Aggregate(values=values):
            for value in values:
                _uncast_truncated(value)
        case n.Index():
            _uncast_small(node.index)
        case n.Binary(type=Pointer()) | n.Binary(operator="<<" | ">>"):
            _uncast_small(node.right)
        case n.Binary() if node.type == BOOL and node.operator != ",":
            _uncast_small(node.left)
            _uncast_small(node.right)


def _uncast_truncated(node: n.Expression) -> None:
    if isinstance(node, n.Binary) and node.type == UINT32 and node.operator in _KEEP_LOW_BITS:
        _uncast_truncated(node.left)
        _uncast_truncated(node.right)
    elif isinstance(node, n.Intrinsic) and node.name in _CALLS:
        node.name += _UNCAST
    else:
        _uncast_small(node)


def _uncast_small(node: n.Expression) -> None:
    if node.type == UINT32 and _largest(node) is not None:
        for part in walk(node):
            if isinstance(part, n.Intrinsic) and part.name in _CALLS:
                part.name += _UNCAST


def _largest(node: n.Expression) -> int | None:
    """A bound on the value, if no step towards it is negative or overflows an `int`."""
    bound = None
    match node:
        case n.Intrinsic() if node.name in _CALLS:
            bound = _CALLS[node.name][1]
        case (
            n.Literal(value=int() as value)
            | n.Named(constant=n.Constant(value=n.Literal(value=int() as value)))
        ):
            bound = value
        case n.Convert(operand=n.Literal() | n.Named()) if node.type in (INT32, UINT32):
            bound = _largest(node.operand)
        case n.Binary() if node.type == UINT32:
            left, right = _largest(node.left), _largest(node.right)
            if left is not None and right is not None:
                shrunk = {"/": left, "%": right, "&": min(left, right), ">>": left if right < 32 else None}
                bound = {"+": left + right, "*": left * right, **shrunk}.get(node.operator)
    return bound if bound is not None and 0 <= bound <= _SMALL else None
