"""The registers of one `asm` statement, and the statements that its instructions have become."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from porter.ir import nodes as n
from porter.ir.types import BOOL, FLOAT32, FLOAT64, INT8, UINT32, UINT64, Pointer, Scalar, Type, size_of
from porter.ir.walking import clone, walk
from porter.passes.assembly import values as v
from porter.passes.assembly.syntax import TYPES, Instruction, Untranslatable
from porter.passes.building import assign, helper, use
from porter.passes.spelling import type_word

_COORDINATES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
_INTEGER = r"[-+]?\s*(?:0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)U?"
_ACTING = (n.Assign, n.Step, n.Call, n.IndirectCall, n.Construct, n.Intrinsic)


@dataclass(slots=True)
class Context:
    function: n.Function
    helpers: dict[str, n.Function]
    with_carry: set[n.Assembly]  # those that may read a flag that an earlier statement set
    carry: n.Variable | None = None  # the flag outlives a statement


class Machine:
    def __init__(self, statement: n.Assembly, instructions: list[Instruction], context: Context) -> None:
        self.statements: list[n.Statement] = []
        self.context = context
        self._has_carry = statement in context.with_carry
        self._registers: dict[str, n.Expression] = {}
        self._writable: set[str] = set()
        # Only then is every input read before an output is written.
        is_single = len(instructions) == 1 and not re.search(r"[{|]", "".join(instructions[0].operands[:1]))
        is_single = is_single and not instructions[0].guard
        for number, operand in enumerate(statement.operands):
            self._bind(f"%{number}", statement.constraints[number], operand, is_single)

    def declare(self, instruction: Instruction) -> None:
        if instruction.modifiers or not instruction.type_names:
            raise instruction.unknown()
        type_ = TYPES[instruction.type_names[0]]
        for operand in instruction.operands:
            many = re.fullmatch(r"(.+?)\s*<(\d{1,2})>", operand)
            for name in [f"{many[1]}{at}" for at in range(int(many[2]))] if many else [operand]:
                if name in self._registers or not re.fullmatch(r"[%$]?[A-Za-z_]\w*", name):
                    raise Untranslatable(f"porter can't declare `{name}` here")
                variable = n.Variable(name.lstrip("%$"), type_)
                self.statements.append(n.Declare(variable))
                self._registers[name] = use(variable)
                self._writable.add(name)

    @contextmanager
    def executing(self, instruction: Instruction) -> Iterator[None]:
        """Puts what is emitted meanwhile under the instruction's predicate."""
        first = len(self.statements)
        yield
        if instruction.guard:
            self.statements[first:] = [
                n.If(self.read(instruction.guard, BOOL), n.Block(self.statements[first:]))
            ]

    def emit(self, expression: n.Expression) -> None:
        self.statements.append(n.Evaluate(expression))

    def keep(self, name: str, value: n.Expression) -> n.Expression:
        """The value as it is now, computed once."""
        variable = n.Variable(name, value.type)
        self.statements.append(n.Declare(variable, clone(value)))
        return use(variable)

    def read(self, operand: str, type_: Scalar) -> n.Expression:
        if operand.startswith("!"):
            return v.inverted(self.read(operand[1:].strip(), BOOL))
        if operand in self._registers:
            return v.reinterpreted(self._registers[operand], type_)
        if re.fullmatch(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}", operand):
            return _exact_float(bytes.fromhex(operand[2:]), type_)
        if re.fullmatch(_INTEGER, operand):
            return v.cast(_integer(operand), type_)
        if v.is_float(type_) and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", operand):
            return v.cast(v.cast(float(operand), FLOAT64), type_)
        return v.reinterpreted(_special_register(operand), type_)

    def sources(self, instruction: Instruction, *types: Scalar) -> list[n.Expression]:
        """The operands after the destination."""
        return list(map(self.read, instruction.expect(len(types) + 1)[1:], types))

    def write(self, operand: str, value: n.Expression) -> None:
        if operand == "_":
            self.keep("ignored", value)
            return
        if operand not in self._writable:
            raise Untranslatable(f"`{operand}` is not an output, or a register of this statement")
        target = clone(self._registers[operand])
        self.emit(assign(target, v.reinterpreted(value, target.type)))

    def give(self, instruction: Instruction, value: n.Expression, type_: Scalar | None = None) -> None:
        """Writes the instruction's result, cut to its type."""
        self.write(instruction.operands[0], v.cast(value, type_ or instruction.type))

    def pointer(self, operand: str, to: Type, *, writes: bool, volatile: bool = False) -> n.Expression:
        """For an address such as `[%1 + 4]`. It stays a pointer, so that its address space can be found."""
        found = re.fullmatch(rf"\[\s*([%$\w]+)\s*(?:\+\s*({_INTEGER}|%\d+))?\s*\]", operand)
        if not found or found[1] not in self._registers:
            raise Untranslatable(f"porter can't follow the address `{operand}`")
        base = self._registers[found[1]]
        if size_of(base.type) != size_of(UINT64):
            raise Untranslatable("it has a 32-bit address")
        const = isinstance(base.type, Pointer) and base.type.const and not writes
        if found[2]:
            start = n.Convert(Pointer(INT8, const=const), clone(base), is_written=True)
            base = n.Binary(start.type, "+", start, self.read(found[2], Scalar("signed", 4)))
        wanted = Pointer(to, const=const, volatile=volatile)
        return clone(base) if base.type == wanted else n.Convert(wanted, clone(base), is_written=True)

    def carry(self) -> n.Expression:
        if not self._has_carry:
            raise Untranslatable("it takes the carry flag from another function")
        self.context.carry = self.context.carry or n.Variable("carry", UINT32)
        return use(self.context.carry)

    def set_carry(self, value: n.Expression) -> None:
        self._has_carry = True
        self.emit(assign(self.carry(), v.cast(value, UINT32)))

    def call(self, name: str, build: Callable[..., n.Expression], **arguments: n.Expression) -> n.Expression:
        """Calls a function that returns `build` of its parameters, and holds what `build` keeps."""
        name = f"{name}_{type_word(next(iter(arguments.values())).type)}"
        if name not in self.context.helpers:
            parameters = [n.Variable(key, value.type) for key, value in arguments.items()]
            outer, self.statements = self.statements, []
            result = build(*map(use, parameters))
            body, self.statements = [*self.statements, n.Return(result)], outer
            self.context.helpers[name] = helper(name, result.type, parameters, *body)
        function = self.context.helpers[name]
        return n.Call(function.result, function, [clone(value) for value in arguments.values()])

    def _bind(self, name: str, constraint: str, operand: n.Expression, is_single: bool) -> None:
        letter = constraint.lstrip("=+&")
        is_right_kind = isinstance(operand.type, Scalar | Pointer) and v.is_float(operand.type) == (
            letter in "fd"
        )
        if letter not in tuple("chrlfdn") or not is_right_kind:
            raise Untranslatable(f"porter can't take operand {name[1:]} with the constraint `{constraint}`")
        acts = any(isinstance(node, _ACTING) for node in walk(operand))
        if constraint[0] in "=+":
            self._writable.add(name)
            if not isinstance(operand, n.Use) and (acts or not is_single):
                address = n.AddressOf(Pointer(operand.type), operand)
                operand = n.Dereference(operand.type, self.keep(f"output{name[1:]}", address))
        else:
            while isinstance(operand, n.Convert) and _only_hides_pointer(operand):
                operand = operand.operand
            if v.constant(operand) is None and (acts or not is_single):
                operand = self.keep(f"input{name[1:]}", operand)
        self._registers[name] = operand


Handler = Callable[[Machine, Instruction], None]


def lane() -> n.Expression:
    return v.intrinsic("__porter_lane", UINT32)


def _only_hides_pointer(node: n.Convert) -> bool:
    return isinstance(node.operand.type, Pointer) and isinstance(node.type, Scalar) and node.type.size == 8


def _integer(text: str) -> int:
    text = "".join(text.split()).removesuffix("U")
    try:
        return int(text, 8 if re.fullmatch(r"[-+]?0\d+", text) else 0)
    except ValueError:
        raise Untranslatable(f"`{text}` is not a number") from None


def _exact_float(content: bytes, type_: Scalar) -> n.Expression:
    own, layout = (FLOAT32, ">f") if len(content) == 4 else (FLOAT64, ">d")
    (value,) = struct.unpack(layout, content)
    if v.is_float(type_) and value - value == 0:
        return v.cast(v.cast(value, own), type_)
    bits = v.cast(int.from_bytes(content, "big"), v.unsigned(own))
    return v.cast(v.reinterpreted(bits, own), type_) if v.is_float(type_) else v.cast(bits, type_)


def _special_register(name: str) -> n.Expression:
    def coordinate(variable: str, axis: str) -> n.Expression:
        return v.intrinsic(f"{variable}.{axis}", UINT32)

    if found := re.fullmatch(r"%(n?tid|n?ctaid)\.([xyz])", name):
        return coordinate(_COORDINATES[found[1]], found[2])
    if name == "%laneid":
        return lane()
    if name == "WARP_SZ":
        return v.cast(32, UINT32)
    if name == "%warpid":
        rank = coordinate("threadIdx", "z")
        for axis in "yx":
            rank = v.compute(
                v.compute(rank, "*", coordinate("blockDim", axis)), "+", coordinate("threadIdx", axis)
            )
        return v.compute(rank, "/", 32)
    if found := re.fullmatch(r"%lanemask_(eq|lt|le|gt|ge)", name):
        first = {"eq": 1, "ge": -1, "lt": -1, "gt": -2, "le": -2}[found[1]]
        mask = v.compute(v.cast(first, UINT32), "<<", lane())
        return v.inverted(mask) if found[1][0] == "l" else mask
    raise Untranslatable(f"porter does not know the register `{name}`")
