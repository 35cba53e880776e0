"""Instructions on floats. An approximation becomes the accurate function."""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.types import BOOL, FLOAT32, FLOAT64, UINT16, Field, Scalar, Struct, Type
from porter.passes.assembly import integers
from porter.passes.assembly import values as v
from porter.passes.assembly.machine import Handler, Machine
from porter.passes.assembly.syntax import TYPES, Instruction

_ROUNDINGS = {"rn": "rn", "rz": "rz", "rm": "rd", "rp": "ru"}
_TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_UNARY = {
    "abs": "fabs",
    "ex2": "exp2",
    "lg2": "log2",
    **{name: name for name in ("rsqrt", "sin", "cos", "tanh")},
}
_NARROW = {
    suffix: (word, Struct(name, 2, 2, [Field("bits", UINT16, 0)], builtin=name))
    for suffix, word, name in (("f16", "half", "__half"), ("bf16", "bfloat16", "__nv_bfloat16"))
}


def _function(name: str, *arguments: n.Expression) -> n.Expression:
    type_ = arguments[0].type
    return v.intrinsic(name + "f" * (type_ == FLOAT32), type_, *arguments)


def _flushed(m: Machine, value: n.Expression, flushes: str) -> n.Expression:
    def flush(x: n.Expression) -> n.Expression:
        is_tiny = v.compute(_function("fabs", x), "<", 2.0**-126 if x.type == FLOAT32 else 2.0**-1022)
        return v.choose(is_tiny, _function("copysign", v.cast(0, x.type), x), x)

    return m.call("flush_to_zero", flush, x=value) if flushes and v.is_float(value.type) else value


def _saturated(i: Instruction, value: n.Expression) -> n.Expression:
    return v.intrinsic("__saturatef", FLOAT32, value) if value.type == FLOAT32 and i.take("sat") else value


def _calculate(m: Machine, i: Instruction) -> None:
    count = (
        3 if i.opcode in ("fma", "mad") else 2 if i.opcode in (*_OPERATORS, "min", "max", "copysign") else 1
    )
    flushes = i.take("ftz")
    operands = [_flushed(m, operand, flushes) for operand in m.sources(i, *[i.type] * count)]
    m.give(i, _flushed(m, _saturated(i, _result(i, operands)), flushes))


def _result(i: Instruction, operands: list[n.Expression]) -> n.Expression:
    is_single, approximation = i.type == FLOAT32, i.take("approx", "full")
    if i.opcode in ("fma", "mad"):
        return v.intrinsic(f"__fma{'f' * is_single}_{_ROUNDINGS[i.require(*_ROUNDINGS)]}", i.type, *operands)
    if i.opcode in (*_OPERATORS, "rcp", "sqrt") and (rounding := i.take(*_ROUNDINGS)):
        return v.intrinsic(
            f"__{'f' if is_single else 'd'}{i.opcode}_{_ROUNDINGS[rounding]}", i.type, *operands
        )
    match i.opcode:
        case "div" if approximation == "approx" and is_single:
            return v.intrinsic("__fdividef", i.type, *operands)
        case "add" | "sub" | "mul" | "div":
            return v.compute(operands[0], _OPERATORS[i.opcode], operands[1])
        case "rcp":
            return v.compute(v.cast(1, i.type), "/", operands[0])
        case "neg":
            return n.Unary(i.type, "-", operands[0])
        case "min" | "max":
            return _function(f"f{i.opcode}", *operands)
        case "copysign":
            return _function("copysign", *reversed(operands))
    return _function(_UNARY.get(i.opcode, i.opcode), *operands)


def _compare(m: Machine, i: Instruction) -> None:
    flushes = i.take("ftz")
    a, b = (_flushed(m, operand, flushes) for operand in integers.compared(m, i, i.type))
    relation = i.require(*integers.RELATIONS, *(f"{name}u" for name in integers.RELATIONS), "num", "nan")
    unordered = v.compute(v.intrinsic("isnan", BOOL, a), "||", v.intrinsic("isnan", BOOL, b))
    if not v.is_float(i.type):  # only the result of `set` is a float
        holds = v.compute(a, integers.RELATIONS[relation[:2]], b)
    elif relation in ("num", "nan"):
        holds = unordered if relation == "nan" else v.inverted(unordered)
    elif relation == "ne":
        holds = v.compute(v.compute(a, "<", b), "||", v.compute(a, ">", b))
    else:
        holds = v.compute(a, integers.RELATIONS[relation[:2]], b)
        if relation.endswith("u") and relation != "neu":
            holds = v.compute(holds, "||", unordered)
    integers.give_truth(m, i, holds)


def _convert(m: Machine, i: Instruction) -> None:
    if len(i.type_names) != 2:
        raise i.unknown()
    to_name, from_name = i.type_names
    to, flushes = TYPES[to_name], i.take("ftz")
    (value,) = m.sources(i, i.type)
    if from_name in _NARROW:
        word, narrow = _NARROW[from_name]
        value = v.intrinsic(f"__{word}2float", FLOAT32, v.intrinsic(f"__ushort_as_{word}", narrow, value))
    elif value.type == FLOAT32:
        value = _flushed(m, value, flushes)
    if to_name in _NARROW:
        word, narrow = _NARROW[to_name]
        rounded = v.intrinsic(f"__{_word(value.type)}2{word}_{_rounding(i)}", narrow, v.promoted(value))
        value = v.intrinsic(f"__{word}_as_ushort", UINT16, rounded)
    elif not v.is_float(to):
        value = _to_integer(i, value, to)
    else:
        value = _saturated(i, _to_float(i, value, to))
    m.give(i, _flushed(m, value, flushes) if to == FLOAT32 else value, to)


def _to_integer(i: Instruction, value: n.Expression, to: Scalar) -> n.Expression:
    i.take("sat")  # it always does
    wide = Scalar(to.kind, max(to.size, 4))
    rounding = _ROUNDINGS[i.require(*_TO_WHOLE)[:2]]
    whole = v.intrinsic(f"__{_word(value.type)}2{_word(wide)}_{rounding}", wide, value)
    return whole if to == wide else integers.clamped(whole, to)


def _to_float(i: Instruction, value: n.Expression, to: Scalar) -> n.Expression:
    if value.type == to:
        whole = i.take(*_TO_WHOLE)
        return _function(_TO_WHOLE[whole], value) if whole else value
    if to == FLOAT64 and v.width(value.type) < 64:
        i.take(*_ROUNDINGS)  # it is exact
        return v.cast(value, to)
    return v.intrinsic(f"__{_word(value.type)}2{_word(to)}_{_rounding(i)}", to, v.promoted(value))


def _rounding(i: Instruction) -> str:
    return _ROUNDINGS[i.require(*_ROUNDINGS)]


def _word(type_: Type) -> str:
    """As in the names of CUDA's conversions."""
    assert isinstance(type_, Scalar)
    if type_.kind == "float":
        return "float" if type_ == FLOAT32 else "double"
    return "u" * (type_.kind != "signed") + ("ll" if type_.size == 8 else "int")


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*_OPERATORS, *_UNARY), _calculate),
    **dict.fromkeys(("fma", "mad", "rcp", "sqrt", "neg", "min", "max", "copysign"), _calculate),
    **dict.fromkeys(("setp", "set"), _compare),
    "cvt": _convert,
    "mov": integers.move,
    "selp": integers.select,
}
