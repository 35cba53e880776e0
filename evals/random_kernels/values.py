"""Random expressions with no side effects and no undefined behaviour.

Each carries a bound on its magnitude, so signed arithmetic is used only where it can't overflow. Floats are
multiplied only where the product is exact, so fusing a multiply and an add changes nothing.
"""

import random
from typing import NamedTuple


class Number(NamedTuple):
    name: str
    width: int
    is_signed: bool = True
    is_float: bool = False

    @property
    def bits(self) -> int:
        return 1 if self.name == "bool" else self.width - self.is_signed


BOOL = Number("bool", 8, False)
INT, UNSIGNED = Number("int", 32), Number("unsigned", 32, False)
LONG, UNSIGNED_LONG = Number("long long", 64), Number("unsigned long long", 64, False)
BYTE, SHORT = Number("unsigned char", 8, False), Number("short", 16)
FLOAT, DOUBLE = Number("float", 32, is_float=True), Number("double", 64, is_float=True)
INTEGERS = (
    *(BOOL, Number("signed char", 8), BYTE, SHORT, Number("unsigned short", 16, False)),
    *(INT, INT, UNSIGNED, UNSIGNED, LONG, UNSIGNED_LONG, Number("size_t", 64, False)),
)
NUMBERS = (*INTEGERS, FLOAT, FLOAT, DOUBLE)

_PRECEDENCE = {
    **dict.fromkeys(("*", "/", "%"), 10), "+": 9, "-": 9, "<<": 8, ">>": 8,
    **dict.fromkeys(("<", "<=", ">", ">="), 7), "==": 6, "!=": 6, "&": 5, "^": 4, "|": 3, "&&": 2, "||": 1,
}  # fmt: skip
_UNARY = 11


class Value(NamedTuple):
    text: str
    type: Number
    bits: int  # an integer's magnitude is at most 2 ** bits
    precedence: int = 12

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


class Callee(NamedTuple):
    name: str
    result: Number
    parameters: tuple[Number, ...]


def whole(text: str, type_: Number) -> Value:
    return Value(text, type_, type_.bits)


def literal(number: int) -> Value:
    return Value(str(number), INT, abs(number).bit_length(), _UNARY)


def common_type(left: Number, right: Number) -> Number:
    if left.is_float or right.is_float:
        return DOUBLE if DOUBLE in (left, right) else FLOAT
    promoted = [INT if one.width < 32 else one for one in (left, right)]
    return max(promoted, key=lambda one: (one.width, not one.is_signed))


def binary(left: Value, operator: str, right: Value, bits: int = 64) -> Value:
    """`bits` bounds the result if it is signed."""
    precedence = _PRECEDENCE[operator]
    type_ = common_type(left.type, left.type if precedence == 8 else right.type)
    type_ = BOOL if precedence in (1, 2, 6, 7) else type_
    text = f"{left.within(precedence)} {operator} {right.within(precedence + 1)}"
    return Value(text, type_, min(bits, type_.bits) if type_.is_signed else type_.bits, precedence)


def cast(value: Value, to: Number) -> Value:
    value = convertible(value, to)
    return Value(f"({to.name}){value.within(_UNARY)}", to, to.bits, _UNARY)


def convertible(value: Value, to: Number) -> Value:
    """Floats are brought within the range of `to`, and are kept far from infinity."""
    if not value.type.is_float or to == BOOL:
        return value
    limit = 10**6 if to.is_float else min(2 ** (to.bits - 1), 10**6)
    return whole(f"bounded({value.text}, {-limit if to.is_signed else 0}, {limit})", value.type)


def without_overflow(left: Value, operator: str, right: Value) -> tuple[Value, int]:
    """The right operand, made unsigned if the result might overflow, and the bound on a signed result."""
    bits = left.bits + right.bits if operator == "*" else max(left.bits, right.bits) + 1
    type_ = common_type(left.type, right.type)
    if type_.is_signed and bits >= type_.bits:
        return cast(right, UNSIGNED if type_.width == 32 else UNSIGNED_LONG), bits
    return right, bits


class Values:
    """`readable` and `callees` are what is in scope. Their owner keeps them up to date."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self.readable: list[Value] = []
        self.callees: list[Callee] = []

    def given_to(self, type_: Number, depth: int = 2) -> str:
        """For a place that converts implicitly."""
        return convertible(self.number(depth), type_).text

    def number(self, depth: int) -> Value:
        return self.real(depth) if self._chance.random() < 0.25 else self.integer(depth)

    def index(self, length: int) -> str:
        return binary(cast(self.integer(1), UNSIGNED), "%", literal(length)).text

    def condition(self, depth: int = 2) -> Value:
        form = self._chance.randrange(5)
        if form == 0 and depth > 0:
            operator = self._chance.choice(("&&", "||"))
            return binary(self.condition(depth - 1), operator, self.condition(depth - 1))
        if form <= 2:
            return binary(self.integer(depth - 1), "&", literal(self._chance.choice((1, 2, 3, 4))), 3)
        operator = self._chance.choice(("<", "<=", ">", ">=", "!=", "=="))
        return binary(self.number(depth - 1), operator, self.number(depth - 1))

    def integer(self, depth: int) -> Value:
        if depth <= 0:
            return self._leaf(is_float=False)
        choose, left = self._chance.choice, self.integer(depth - 1)
        match self._chance.randrange(12):
            case 0 | 1 | 2:
                operator, left = choose("+-*"), self._perhaps_small(left)
                right, bits = without_overflow(left, operator, self._perhaps_small(self.integer(depth - 1)))
                return binary(left, operator, right, bits)
            case 3:
                return binary(left, choose("&|^"), self.integer(depth - 1))
            case 4:
                return binary(left, choose("/%"), self.divisor(), left.bits)
            case 5:
                if self._chance.random() < 0.5:
                    return binary(left, ">>", self.shift_count(left.type), left.bits)
                return binary(cast(left, choose((UNSIGNED, UNSIGNED_LONG))), "<<", self.shift_count(INT))
            case 6:
                return cast(self.number(depth - 1), choose(INTEGERS))
            case 7:
                type_ = common_type(left.type, INT)
                operator = choose("~!" if type_.is_signed and left.bits >= type_.bits else "~!-+")
                type_ = BOOL if operator == "!" else type_
                return Value(operator + left.within(_UNARY + 1), type_, type_.bits, _UNARY)
            case 8:
                return self._choice(left, self.integer(depth - 1))
            case 9:
                return self.condition(depth)
            case 10:
                name, type_, count = choose(_INTEGER_FUNCTIONS)
                arguments = [cast(one, type_).text for one in (left, self.integer(0))[:count]]
                return cast(whole(f"{name}({', '.join(arguments)})", type_), type_)
        return self._call(is_float=False) or left

    def real(self, depth: int) -> Value:
        if depth <= 0:
            return self._leaf(is_float=True)
        choose, left = self._chance.choice, self.real(depth - 1)
        match self._chance.randrange(8):
            case 0 | 1:
                return binary(left, choose("+-"), self.number(depth - 1))
            case 2:
                factors = [cast(self.integer(0), one) for one in (BYTE, SHORT)]
                return binary(left, "+", binary(cast(factors[0], choose((FLOAT, DOUBLE))), "*", factors[1]))
            case 3:
                return binary(left, "/", self.divisor())
            case 4:
                return cast(self.number(depth - 1), choose((FLOAT, DOUBLE)))
            case 5:
                call = choose(("fabs({})", "floor({})", "ceil({})", "trunc({})", "sqrt(fabs({}))", "-({})"))
                return Value(call.format(left.text), left.type, 0, _UNARY)
            case 6:
                return self._choice(left, self.number(depth - 1))
        return self._call(is_float=True) or left

    def divisor(self) -> Value:
        """Never 0, and never -1, which overflows the least integer."""
        low_bits = cast(binary(self.integer(0), "&", literal(15)), INT)._replace(bits=4)
        if self._chance.random() < 0.3:
            return binary(literal(-2), "-", low_bits, 5)
        return binary(low_bits, "+", literal(1), 5)

    def shift_count(self, shifted: Number) -> Value:
        return binary(self.integer(0), "&", literal(max(shifted.width, 32) - 1), 6)

    def _perhaps_small(self, value: Value) -> Value:
        if value.bits > 14 and self._chance.random() < 0.5:
            return binary(value, "%", literal(1009), 10)
        return value

    def _choice(self, then: Value, otherwise: Value) -> Value:
        type_ = common_type(then.type, otherwise.type)
        return Value(f"{self.condition(1).text} ? {then.text} : {otherwise.text}", type_, type_.bits, 0)

    def _call(self, is_float: bool) -> Value | None:
        if not (fitting := [one for one in self.callees if one.result.is_float == is_float]):
            return None
        callee = self._chance.choice(fitting)
        arguments = ", ".join(self.given_to(type_, 0) for type_ in callee.parameters)
        return whole(f"{callee.name}({arguments})", callee.result)

    def _leaf(self, is_float: bool) -> Value:
        fitting = [one for one in self.readable if one.type.is_float == is_float]
        if fitting and self._chance.random() < 0.8:
            return self._chance.choice(fitting)
        if is_float:
            text = self._chance.choice(("0.1", "1.5", "2.", "1e3", ".3333333333", "16777217.0", "0x1.8p-2"))
            return self._chance.choice((whole(text, DOUBLE), whole(f"{text}f", FLOAT)))
        if self._chance.random() < 0.6:
            return literal(self._chance.randrange(-100, 300))
        return whole(*self._chance.choice(_EDGES))


_INTEGER_FUNCTIONS = (
    *((name, type_, 2) for name in ("min", "max") for type_ in (INT, UNSIGNED, LONG)),
    *(("__popc", UNSIGNED, 1), ("__clz", INT, 1), ("__ffs", INT, 1), ("__brev", UNSIGNED, 1)),
    *(("__umulhi", UNSIGNED, 2), ("__mulhi", INT, 2), ("__popcll", UNSIGNED_LONG, 1)),
)
_EDGES = (
    *(("2147483647", INT), ("0x80000000", UNSIGNED), ("0xffffffffu", UNSIGNED), ("2147483648", LONG)),
    *(("9223372036854775807LL", LONG), ("0xfedcba9876543210ull", UNSIGNED_LONG), ("017", INT), ("'a'", INT)),
    *(("true", BOOL), ("sizeof(short)", UNSIGNED_LONG), ("LIMIT", INT), ("stride", UNSIGNED), ("HIGH", INT)),
)
