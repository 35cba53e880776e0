"""Builds expressions from values that may be used any number of times: each use is a copy."""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.types import BOOL, FLOAT32, FLOAT64, INT64, UINT32, UINT64, Scalar, Type, size_of
from porter.ir.walking import clone
from porter.passes.assembly.syntax import Untranslatable
from porter.passes.building import binary

Operand = n.Expression | int | float


def unsigned(type_: Type) -> Scalar:
    return Scalar("unsigned", size_of(type_))


def width(type_: Type) -> int:
    return 8 * size_of(type_)


def is_signed(type_: Type) -> bool:
    return isinstance(type_, Scalar) and type_.kind == "signed"


def is_float(type_: Type) -> bool:
    return isinstance(type_, Scalar) and type_.kind == "float"


def constant(value: n.Expression) -> int | None:
    """The value of an integer literal or named constant."""
    if isinstance(value, n.Named):
        value = value.constant.value
    if isinstance(value, n.Convert) and isinstance(value.type, Scalar) and not is_float(value.type):
        inner = constant(value.operand)
        return None if inner is None else _wrapped(inner, value.type)
    return value.value if isinstance(value, n.Literal) and isinstance(value.value, int) else None


def cast(value: Operand, type_: Type) -> n.Expression:
    if not isinstance(value, n.Expression):
        if is_float(type_):
            return n.Literal(type_, float(value))
        whole = _wrapped(int(value), type_)
        return n.Literal(type_, whole, f"{whole:#x}u" if type_ == UINT32 and whole >= 255 else None)
    if value.type == type_:
        return clone(value)
    if isinstance(value, n.Literal) and isinstance(value.value, int) and isinstance(type_, Scalar):
        return cast(value.value, type_)
    return n.Convert(type_, clone(value))


def reinterpreted(value: n.Expression, type_: Type) -> n.Expression:
    """The same bits. Integers of other sizes are cut or extended."""
    if is_float(value.type) == is_float(type_):
        if is_float(type_) and value.type != type_:
            raise Untranslatable("a float and a double are mixed")
        return cast(value, type_)
    if size_of(value.type) != size_of(type_):
        raise Untranslatable("a float and an integer of another size are mixed")
    if type_ == FLOAT32:
        return intrinsic("__uint_as_float", FLOAT32, cast(value, UINT32))
    if type_ == FLOAT64:
        return intrinsic("__longlong_as_double", FLOAT64, cast(value, INT64))
    if value.type == FLOAT32:
        return cast(intrinsic("__float_as_uint", UINT32, value), type_)
    return cast(intrinsic("__double_as_longlong", INT64, value), type_)


def promoted(value: n.Expression) -> n.Expression:
    if size_of(value.type) < 4:
        return cast(value, Scalar("signed" if is_signed(value.type) else "unsigned", 4))
    return clone(value)


def compute(left: n.Expression, operator: str, right: Operand) -> n.Expression:
    """In the left operand's type, or in 32 bits if that is narrower."""
    if operator in ("&&", "||"):
        return n.Binary(BOOL, operator, cast(left, BOOL), cast(right, BOOL))
    left = promoted(left)
    return binary(left, operator, cast(right, UINT32 if operator in ("<<", ">>") else left.type))


def wrapping(left: n.Expression, operator: str, right: Operand) -> n.Expression:
    """Without the undefined overflow of signed integers."""
    return compute(cast(left, UINT64 if size_of(left.type) == 8 else UINT32), operator, right)


def inverted(value: n.Expression) -> n.Expression:
    if value.type == BOOL:
        return n.Unary(BOOL, "!", clone(value))
    return n.Unary(promoted(value).type, "~", promoted(value))


def choose(condition: n.Expression, then: n.Expression, otherwise: Operand) -> n.Expression:
    then = promoted(then)
    return n.Conditional(then.type, cast(condition, BOOL), then, cast(otherwise, then.type))


def intrinsic(name: str, result: Type, *arguments: n.Expression) -> n.Expression:
    return n.Intrinsic(result, name, [clone(argument) for argument in arguments])


def extreme(name: str, left: n.Expression, right: Operand) -> n.Expression:
    """`min` or `max`."""
    left = promoted(left)
    return intrinsic(name, left.type, left, cast(right, left.type))


def _wrapped(value: int, type_: Type) -> int:
    if type_ == BOOL:
        return int(value != 0)
    span = 1 << width(type_)
    return (value + span // 2) % span - span // 2 if is_signed(type_) else value % span
