"""Instructions on integers, bits and predicates, and those that only move or choose a value."""

from __future__ import annotations

from functools import reduce

from porter.ir import nodes as n
from porter.ir.types import BOOL, INT32, INT64, UINT32, UINT64, Scalar
from porter.passes.assembly import values as v
from porter.passes.assembly.machine import Handler, Machine
from porter.passes.assembly.syntax import TYPES, Instruction, Untranslatable, elements
from porter.passes.building import assign

RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSIGNED_RELATIONS = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_LOGIC = {"and": "&", "or": "|", "xor": "^"}


def move(m: Machine, i: Instruction) -> None:
    targets, parts = map(elements, i.expect(2))
    count = max(len(targets), len(parts))
    if count == 1:
        m.write(targets[0], m.read(parts[0], i.type))
        return
    if min(len(targets), len(parts)) > 1 or count not in (2, 4) or i.type.size < count:
        raise i.unknown()
    whole, part = v.unsigned(i.type), Scalar("unsigned", i.type.size // count)
    if len(targets) == 1:
        placed = [v.cast(m.read(name, part), whole) for name in parts]
        placed[1:] = [v.compute(value, "<<", at * v.width(part)) for at, value in enumerate(placed[1:], 1)]
        m.give(i, reduce(lambda low, high: v.compute(low, "|", high), placed), whole)
        return
    bits = m.keep("bits", m.read(parts[0], whole))
    for at, target in enumerate(targets):
        m.write(target, v.cast(v.compute(bits, ">>", at * v.width(part)) if at else bits, part))


def select(m: Machine, i: Instruction) -> None:
    then, otherwise, condition = m.sources(i, i.type, i.type, BOOL)
    m.give(i, v.choose(condition, then, otherwise))


def give_truth(m: Machine, i: Instruction, holds: n.Expression) -> None:
    """Ends `setp` and `set`, which may combine a comparison with a predicate."""
    logic = i.take(*_LOGIC)
    i.expect(4 if logic else 3)
    targets = [target.strip() for target in i.operands[0].split("|")]
    if len(targets) > 1:
        holds = m.keep("holds", holds)
    results = [holds, v.inverted(holds)][: len(targets)]
    if logic:
        other = m.keep("other", m.read(i.operands[3], BOOL))
        results = [v.cast(v.compute(result, _LOGIC[logic], other), BOOL) for result in results]
    for target, result in zip(targets, results, strict=False):
        if i.opcode == "set":
            type_ = TYPES[i.type_names[0]]
            if len(i.type_names) != 2 or type_.size != 4:
                raise i.unknown()
            result = v.choose(result, v.cast(1 if v.is_float(type_) else -1, type_), 0)
        m.write(target, result)


def compared(m: Machine, i: Instruction, type_: Scalar) -> tuple[n.Expression, n.Expression]:
    if len(i.operands) < 3:
        raise i.unknown()
    return m.read(i.operands[1], type_), m.read(i.operands[2], type_)


def _compare(m: Machine, i: Instruction) -> None:
    relation = i.require(*RELATIONS, *_UNSIGNED_RELATIONS)
    a, b = compared(m, i, i.type if relation in RELATIONS else v.unsigned(i.type))
    give_truth(m, i, v.compute(a, (RELATIONS | _UNSIGNED_RELATIONS)[relation], b))


def _sum(m: Machine, i: Instruction) -> None:
    a, b = m.sources(i, i.type, i.type)
    operator = "+" if i.opcode.startswith("add") else "-"
    if i.type == INT32 and i.take("sat"):
        m.give(i, clamped(v.compute(v.cast(a, INT64), operator, b), INT32))
    else:
        _give_sum(m, i, a, operator, b, i.type)


def _give_sum(
    m: Machine, i: Instruction, a: n.Expression, operator: str, b: n.Expression, type_: Scalar
) -> None:
    takes_carry, sets_carry = i.opcode in ("addc", "subc", "madc"), i.take("cc")
    if sets_carry:
        a = m.keep("first", v.cast(a, v.unsigned(type_)))
    total = v.wrapping(a, operator, b)
    if takes_carry:
        total = v.compute(total, operator, m.carry())
    if sets_carry:
        total = m.keep("total", total)
        relation = "<" if operator == "+" else ">"
        wrapped = v.compute(total, relation, a)
        if takes_carry:
            wrapped = v.choose(m.carry(), v.compute(total, f"{relation}=", a), wrapped)
        m.set_carry(wrapped)
    m.give(i, total, type_)


def _multiply(m: Machine, i: Instruction) -> None:
    part = i.require("lo") if i.opcode.endswith("24") else i.require("lo", "hi", "wide")
    if part == "wide" and i.type.size > 4:
        raise i.unknown()
    result = Scalar(i.type.kind, 2 * i.type.size) if part == "wide" else i.type
    a, b, *addend = m.sources(i, i.type, i.type, *[result] * i.opcode.startswith("mad"))
    prefix = "__" if v.is_signed(i.type) else "__u"
    if i.opcode.endswith("24"):
        product = v.intrinsic(f"{prefix}mul24", i.type, a, b)
    elif part != "hi":
        product = v.wrapping(v.cast(a, result), "*", v.cast(b, result))
    elif i.type.size < 4:
        product = v.compute(v.compute(a, "*", b), ">>", v.width(i.type))
    else:
        product = v.intrinsic(prefix + ("mulhi" if i.type.size == 4 else "mul64hi"), i.type, a, b)
    if addend:
        _give_sum(m, i, product, "+", addend[0], result)
    else:
        m.give(i, product, result)


def _operator(m: Machine, i: Instruction) -> None:
    a, b = m.sources(i, i.type, i.type)
    m.give(i, v.compute(a, {**_LOGIC, "div": "/", "rem": "%"}[i.opcode], b))


def _extreme(m: Machine, i: Instruction) -> None:
    m.give(i, v.extreme(i.opcode, *m.sources(i, i.type, i.type)))


def _unary(m: Machine, i: Instruction) -> None:
    (a,) = m.sources(i, i.type)
    negated = v.wrapping(v.cast(0, i.type), "-", a)
    results = {
        "not": v.inverted(a),
        "cnot": v.compute(a, "==", 0),
        "neg": negated,
        "abs": v.choose(v.compute(a, "<", 0), negated, a),
    }
    m.give(i, results[i.opcode])


def _distance(m: Machine, i: Instruction) -> None:
    a, b, c = m.sources(i, i.type, i.type, i.type)
    m.give(i, v.compute(v.wrapping(v.extreme("max", a, b), "-", v.extreme("min", a, b)), "+", c))


def _shift(m: Machine, i: Instruction) -> None:
    a, count = m.sources(i, v.unsigned(i.type) if i.opcode == "shl" else i.type, UINT32)
    m.give(i, _shifted(a, "<<" if i.opcode == "shl" else ">>", count))


def _shifted(value: n.Expression, operator: str, count: n.Expression) -> n.Expression:
    """A count beyond the width shifts every bit out."""
    known, bits = v.constant(count), v.width(value.type)
    if known is not None and known < bits:
        return v.compute(value, operator, count)
    if v.is_signed(value.type):
        return v.compute(value, operator, v.extreme("min", count, bits - 1))
    if known is not None:
        return v.promoted(v.cast(0, value.type))
    return v.choose(v.compute(count, "<", bits), v.compute(value, operator, count), 0)


def _funnel(m: Machine, i: Instruction) -> None:
    name = f"__funnelshift_{i.require('l', 'r')}{'c' * (i.require('clamp', 'wrap') == 'clamp')}"
    m.give(i, v.intrinsic(name, UINT32, *m.sources(i, UINT32, UINT32, UINT32)))


def _count(name: str, value: n.Expression) -> n.Expression:
    """`__popc`, `__clz` or `__brev`, of either width."""
    operand = Scalar("signed" if name == "clz" else "unsigned", v.width(value.type) // 8)
    result = operand if name == "brev" else INT32
    return v.intrinsic(f"__{name}{'ll' * (operand.size == 8)}", result, v.cast(value, operand))


def _bits(m: Machine, i: Instruction) -> None:
    value = _count(i.opcode, *m.sources(i, i.type))
    m.give(i, value, v.unsigned(value.type))


def _find_bit(m: Machine, i: Instruction) -> None:
    (a,) = m.sources(i, i.type)
    top = v.width(i.type) - 1
    zeros = _count("clz", v.compute(a, "^", v.compute(a, ">>", top)) if v.is_signed(i.type) else a)
    if i.take("shiftamt"):
        m.give(i, v.choose(v.compute(zeros, "<=", top), zeros, -1), UINT32)
    else:
        m.give(i, v.compute(v.cast(top, INT32), "-", zeros), UINT32)


def _low_bits(count: n.Expression, type_: Scalar) -> n.Expression:
    return v.compute(_shifted(v.cast(1, type_), "<<", count), "-", 1)


def _keep_low_bytes(m: Machine, *parameters: n.Expression) -> None:
    for parameter in parameters:
        m.emit(assign(parameter, v.cast(255, UINT32), "&="))


def _extract(m: Machine, i: Instruction) -> None:
    def field(word: n.Expression, start: n.Expression, count: n.Expression) -> n.Expression:
        _keep_low_bytes(m, start, count)
        mask = m.keep("mask", _low_bits(count, v.unsigned(word.type)))
        bits = v.compute(mask, "&", _shifted(word, ">>", start))
        if not v.is_signed(word.type):
            return bits
        sign = m.keep("sign_bit", v.compute(mask, "^", v.compute(mask, ">>", 1)))
        return v.cast(v.compute(v.compute(bits, "^", sign), "-", sign), word.type)

    word, start, length = m.sources(i, i.type, UINT32, UINT32)
    m.give(i, m.call("bit_field", field, word=word, start=start, count=length))


def _insert(m: Machine, i: Instruction) -> None:
    def inserted(
        bits: n.Expression, word: n.Expression, start: n.Expression, count: n.Expression
    ) -> n.Expression:
        _keep_low_bytes(m, start, count)
        mask = m.keep("mask", _shifted(_low_bits(count, v.unsigned(word.type)), "<<", start))
        return v.compute(word, "^", v.compute(mask, "&", v.compute(word, "^", _shifted(bits, "<<", start))))

    bits, word, start, length = m.sources(i, v.unsigned(i.type), v.unsigned(i.type), UINT32, UINT32)
    m.give(i, m.call("with_bit_field", inserted, bits=bits, word=word, start=start, count=length))


def _permute(m: Machine, i: Instruction) -> None:
    def permuted(low: n.Expression, high: n.Expression, selector: n.Expression) -> n.Expression:
        """The top bit of a selector's nibble asks for its byte's sign in every bit."""
        picked = m.keep("picked", v.intrinsic("__byte_perm", UINT32, low, high, selector))
        signs = v.compute(v.compute(v.compute(picked, ">>", 7), "&", 0x01010101), "*", 255)
        choices = v.compute(v.compute(v.compute(selector, ">>", 1), "&", 0x4444), "|", 0x3210)
        return v.intrinsic("__byte_perm", UINT32, picked, signs, choices)

    low, high, selector = m.sources(i, UINT32, UINT32, UINT32)
    known = v.constant(selector)
    if known is not None and not known & 0x8888:
        m.give(i, v.intrinsic("__byte_perm", UINT32, low, high, selector))
    else:
        m.give(i, m.call("permute_with_signs", permuted, low=low, high=high, selector=selector))


def _look_up(m: Machine, i: Instruction) -> None:
    """As an exclusive or of conjunctions, which for the usual tables is short."""
    *inputs, operand = m.sources(i, UINT32, UINT32, UINT32, UINT32)
    table = v.constant(operand)
    if table is None:
        raise Untranslatable("the table of `lop3` is not a plain number")
    terms = []
    for chosen in range(8):
        if sum(table >> row & 1 for row in range(8) if row & chosen == row) % 2:
            factors = [value for at, value in enumerate(inputs) if chosen & 4 >> at] or [v.cast(-1, UINT32)]
            terms.append(reduce(lambda a, b: v.compute(a, "&", b), factors))
    m.give(i, reduce(lambda a, b: v.compute(a, "^", b), terms or [v.cast(0, UINT32)]))


def _dot(m: Machine, i: Instruction) -> None:
    if len(set(i.type_names)) != 1:
        raise i.unknown()
    name = "__dp4a" if i.opcode == "dp4a" else f"__dp2a_{i.require('lo', 'hi')}"
    m.give(i, v.intrinsic(name, i.type, *m.sources(i, i.type, i.type, i.type)))


def _packed_distance(m: Machine, i: Instruction) -> None:
    if len(set(i.type_names)) != 1:
        raise i.unknown()
    a, b, c = m.sources(i, UINT32, UINT32, UINT32)
    suffix = i.type_names[0][0] + i.opcode[-1]
    if i.take("add"):
        m.give(i, v.compute(v.intrinsic(f"__vsad{suffix}", UINT32, a, b), "+", c))
    else:
        m.give(i, v.intrinsic(f"__vabsdiff{suffix}", UINT32, a, b))


def clamped(value: n.Expression, type_: Scalar) -> n.Expression:
    """The nearest value in the range of `type_`."""
    highest = (1 << v.width(type_) - v.is_signed(type_)) - 1
    if v.is_signed(value.type):
        value = v.extreme("max", v.cast(value, INT64), -highest - 1 if v.is_signed(type_) else 0)
        return value if type_.size == 8 else v.extreme("min", value, highest)
    return v.extreme("min", v.cast(value, UINT64), highest)


def _convert(m: Machine, i: Instruction) -> None:
    (value,) = m.sources(i, i.type)
    to = TYPES[i.type_names[0]]
    m.give(i, clamped(value, to) if i.take("sat") else value, to)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("add", "addc", "sub", "subc"), _sum),
    **dict.fromkeys(("mul", "mul24", "mad", "mad24", "madc"), _multiply),
    **dict.fromkeys((*_LOGIC, "div", "rem"), _operator),
    **dict.fromkeys(("min", "max"), _extreme),
    **dict.fromkeys(("not", "cnot", "neg", "abs"), _unary),
    **dict.fromkeys(("shl", "shr"), _shift),
    **dict.fromkeys(("popc", "clz", "brev"), _bits),
    **dict.fromkeys(("setp", "set"), _compare),
    **dict.fromkeys(("dp4a", "dp2a"), _dot),
    **dict.fromkeys(("vabsdiff2", "vabsdiff4"), _packed_distance),
    "bfe": _extract,
    "bfi": _insert,
    "bfind": _find_bit,
    "cvt": _convert,
    "lop3": _look_up,
    "mov": move,
    "prmt": _permute,
    "sad": _distance,
    "selp": select,
    "shf": _funnel,
}
