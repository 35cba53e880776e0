"""Splits an `asm` statement's text into instructions."""

from __future__ import annotations

import re
from dataclasses import dataclass

from porter.ir.types import BOOL, FLOAT32, FLOAT64, UINT16, Scalar

TYPES = {
    **{f"s{8 * size}": Scalar("signed", size) for size in (1, 2, 4, 8)},
    **{f"{letter}{8 * size}": Scalar("unsigned", size) for letter in "ub" for size in (1, 2, 4, 8)},
    **{"f32": FLOAT32, "f64": FLOAT64, "f16": UINT16, "bf16": UINT16, "pred": BOOL},
}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_INSTRUCTION = re.compile(r"(?:@(!?\s*[%\w$]+)\s+)?(\.reg|[a-z]\w*)((?:\s*\.[\w:]+)*)\s*(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|[^,\s][^,]*")
_TENSOR_CORES = ("mma", "wmma", "wgmma", "ldmatrix", "stmatrix", "movmatrix", "tcgen05")


class Untranslatable(Exception):
    pass


@dataclass(slots=True)
class Instruction:
    name: str  # with all its suffixes
    guard: str
    opcode: str
    modifiers: list[str]  # those that are not types, and that no one has taken yet
    type_names: list[str]
    operands: list[str]

    @property
    def type(self) -> Scalar:
        """The last type, which for a conversion is the source's. Only conversions know 16-bit floats."""
        if not self.type_names or (self.type_names[-1].endswith("f16") and self.opcode != "cvt"):
            raise self.unknown()
        return TYPES[self.type_names[-1]]

    @property
    def is_floating(self) -> bool:
        return any("f" in name for name in self.type_names)

    def take(self, *choices: str) -> str:
        """Removes the first of these modifiers that it has, and returns it, or else an empty string."""
        found = next((modifier for modifier in self.modifiers if modifier in choices), "")
        if found:
            self.modifiers.remove(found)
        return found

    def require(self, *choices: str) -> str:
        if found := self.take(*choices):
            return found
        raise self.unknown()

    def expect(self, count: int) -> list[str]:
        if len(self.operands) != count:
            raise Untranslatable(f"porter knows `{self.name}` only with {count} operands")
        return self.operands

    def unknown(self) -> Untranslatable:
        if self.opcode in _TENSOR_CORES:
            return Untranslatable(f"`{self.name}` needs tensor cores")
        return Untranslatable(f"porter does not know `{self.name}`")


def parse(template: str) -> list[Instruction]:
    """Takes `%0` and `%%laneid` as in the source, or `$0` and `%laneid` as clang gives them."""
    text = re.sub(r"\$(\d+)|\$\{(\d+)\}", lambda operand: f"%{operand[1] or operand[2]}", template)
    text = _COMMENT.sub(" ", text.replace("%%", "%").replace("$(", "{").replace("$)", "}"))
    pieces = (piece.lstrip("{} \t\r\n").rstrip() for piece in text.split(";"))
    return [_instruction(piece) for piece in pieces if piece]


def elements(operand: str) -> list[str]:
    """Those of a vector such as `{a, b}`. Any other operand is its own only element."""
    return [element.strip() for element in operand.strip("{}").split(",")]


def _instruction(text: str) -> Instruction:
    if re.match(r"[\w$%=]+\s*:(?!:)", text):
        raise Untranslatable("it has a label")
    found = _INSTRUCTION.fullmatch(text)
    if not found:
        raise Untranslatable(f"porter can't read `{' '.join(text.split())}`")
    guard, opcode, dotted, operands = found.groups("")
    suffixes = dotted.replace(".", " ").split()
    return Instruction(
        name=".".join((opcode, *suffixes)),
        guard="".join(guard.split()),
        opcode=opcode,
        modifiers=[suffix for suffix in suffixes if suffix not in TYPES],
        type_names=[suffix for suffix in suffixes if suffix in TYPES],
        operands=[operand.strip() for operand in _OPERAND.findall(operands)],
    )
