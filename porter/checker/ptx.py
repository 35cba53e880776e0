"""Lowers an inline PTX statement to C++ that the emulator can run.

Operands are copied into 64-bit registers, each instruction becomes a call of its namesake in device/ptx.h,
and the outputs are copied back. The translator's PTX code shares nothing with this, so each checks the other.
"""

import re
import struct
from collections import ChainMap
from dataclasses import dataclass

from porter.checker.ptx_instructions import (
    FORMS,
    HINTS,
    SPECIAL_REGISTERS,
    TYPES,
    UNTYPED,
    WITHOUT_EFFECT,
    words,
)

STRING = r'R"(?P<fence>[^(\s]*)\((?P<raw>.*?)\)(?P=fence)"|"(?P<cooked>(?:\\.|[^"\\])*)"'
PIECE = re.compile(rf"{STRING}|\d[\w.']*|'(?:\\.|[^'\\])*'|\w+|\S|\s+", re.DOTALL)
LINE_MARKER = re.compile(r"^[ \t]*#.*$", re.MULTILINE)
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
NAME = r"[A-Za-z_$%][\w$]*"
STEP = re.compile(rf"\s*(?:(?P<brace>[{{}}])|(?P<label>{NAME})\s*:(?!:)|(?P<instruction>[^;]*);)")
INSTRUCTION = re.compile(rf"(?:@(?P<guard>!?\s*{NAME})\s+)?(?P<mnemonic>[\w.:]+)(?P<operands>.*)", re.DOTALL)
DECLARATION = re.compile(r"\.reg\s*\.(?P<type>\w+)\s+(?P<names>.*)", re.DOTALL)
ADDRESS = re.compile(r"\[\s*(?P<base>[^+\-\s]+)\s*(?:\+?\s*(?P<offset>-?\s*\w+))?\s*\]")
INTEGER = re.compile(r"(?P<sign>-?)\s*(?P<digits>0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)U?")
DECIMAL = re.compile(r"-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
CPP_KEYWORDS = words("and or xor not volatile")
MOST_REGISTERS = 4096


class UnsupportedError(Exception):
    """The statement holds something that the emulator can't run."""


@dataclass(frozen=True)
class Operand:
    constraint: str
    expression: str


def lower_asm(statement: str) -> str:
    """Returns one line of C++, without its semicolon, that does what a preprocessed `asm (...)` does.

    What isn't supported lowers to a call that ends the run as undecided, so it matters only if it is reached.
    """
    try:
        template, operands = parse_statement(statement)
        if not template.strip() and not any(operand.constraint.startswith("=") for operand in operands):
            return "porter_device::poll()"  # only a fence for the compiler, which spinning code may rely on
        return Lowering(operands).statement(template)
    except UnsupportedError as error:
        cause = re.sub(r'[^ -~]|["\\?]', " ", " ".join(str(error).split()))
        return f'porter_engine::unsupported("inline assembly: {cause[:80]}")'


def split(pieces: list[str], separator: str) -> list[list[str]]:
    """Splits at each separator that no bracket encloses."""
    parts: list[list[str]] = [[]]
    depth = 0
    for piece in pieces:
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if depth == 0 and piece == separator:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def comma_separated(text: str) -> list[str]:
    return ["".join(part).strip() for part in split(list(text), ",")] if text.strip() else []


def string_value(pieces: list[str]) -> str:
    value = ""
    for piece in pieces:
        if literal := re.fullmatch(STRING, piece, re.DOTALL):
            value += literal["raw"] or re.sub(r"\\(.)", unescaped, literal["cooked"] or "")
        elif piece.strip():
            raise UnsupportedError("text that is not a string literal")
    return value


def unescaped(escape: re.Match[str]) -> str:
    if escape[1] not in 'ntr"':
        raise UnsupportedError("an unusual escape sequence")
    return {"n": "\n", '"': '"'}.get(escape[1], " ")


def enclosed(pieces: list[str]) -> tuple[list[str], list[str]]:
    """Returns what stands before the outer parentheses, and what is inside them."""
    if "(" not in pieces or ")" not in pieces:
        raise UnsupportedError("missing parentheses")
    opening, closing = pieces.index("("), len(pieces) - 1 - pieces[::-1].index(")")
    return pieces[:opening], pieces[opening + 1 : closing]


def parse_statement(statement: str) -> tuple[str, list[Operand]]:
    found = (match[0] for match in PIECE.finditer(LINE_MARKER.sub("", statement)))
    _, inside = enclosed([" " if piece.isspace() else piece for piece in found])
    template, *sections = split(inside, ":")
    operands = []
    for section in sections[:2]:
        for operand in split(section, ",") if "".join(section).strip() else []:
            constraint, expression = enclosed(operand)
            operands.append(Operand(string_value(constraint).replace("&", ""), "".join(expression)))
    return COMMENT.sub(" ", string_value(template)), operands


def cpp_name(name: str) -> str:
    return f"{name}_" if name in CPP_KEYWORDS else name


def float_literal(text: str, type_name: str) -> int | None:
    """The bits of a floating-point literal, converted to the type of the instruction."""
    if exact := re.fullmatch(r"0[fF]([\da-fA-F]{8})|0[dD]([\da-fA-F]{16})", text):
        if type_name != ("f64" if exact[1] else "f32"):
            return int(text[2:], 16)
        (value,) = struct.unpack(">f" if exact[1] else ">d", bytes.fromhex(text[2:]))
    elif type_name in ("f32", "f64") and DECIMAL.fullmatch(text):
        value = float(text)
    else:
        return None
    try:
        return int.from_bytes(struct.pack(">f" if type_name == "f32" else ">d", value), "big")
    except OverflowError:
        raise UnsupportedError(f"the literal {text}") from None


def literal(text: str, type_name: str) -> str:
    bits = float_literal(text, type_name)
    if bits is None:
        integer = INTEGER.fullmatch(text)
        if not integer or len(text) > 80 or type_name.startswith(("f", "bf")):
            raise UnsupportedError(f"the operand {text}")
        digits = integer["digits"]
        bits = int(integer["sign"] + digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
    return f"{bits % 2**64:#x}ull"


class Lowering:
    """The state of one statement: its registers, their scopes, and its labels."""

    def __init__(self, operands: list[Operand]) -> None:
        self.operands = operands
        self.registers = ChainMap({f"%{index}": f"porter_r{index}" for index in range(len(operands))})
        self.locals = ["porter_sink"]
        self.predicates: set[str] = set()
        self.labels: list[str] = []
        self.targets: set[str] = set()

    def statement(self, template: str) -> str:
        before, after = [], []
        for index, operand in enumerate(self.operands):
            if not re.fullmatch(r"[=+]?[chrlfd]|n", operand.constraint):
                raise UnsupportedError(f"the constraint {operand.constraint}")
            value = f"({operand.expression})"
            if operand.constraint[0] in "=+":
                before.append(f"auto& porter_out{index} = {value};")
                after.append(f"porter_ptx::write_back(porter_out{index}, porter_r{index});")
                value = f"porter_out{index}" if operand.constraint[0] == "+" else "0"
            before.append(f"[[maybe_unused]] auto porter_r{index} = porter_ptx::bits({value});")
        body = self.body(template.replace("%%", "%").replace("%=", "_"))
        before += [f"[[maybe_unused]] porter_ptx::Register {name} = 0;" for name in self.locals]
        if self.labels:  # a lambda keeps them apart from those of the function's other statements
            body = f"[&] {{ {body} }}();"
        return f"do {{ {' '.join([*before, body, *after])} }} while (0)"

    def body(self, template: str) -> str:
        lowered, position = [], 0
        while step := STEP.match(template, position):
            position = step.end()
            if step["brace"] == "{":
                self.registers = self.registers.new_child()
            elif step["brace"]:
                self.registers = self.registers.parents
            elif step["label"]:
                self.labels.append(step["label"])
                lowered.append(f"porter_label_{step['label'].replace('%', '$')}:;")
            elif declaration := DECLARATION.fullmatch(step["instruction"]):
                self.declare(declaration["type"], declaration["names"])
            elif step["instruction"].strip():
                lowered.append(self.guarded(step["instruction"]))
        if template[position:].strip():
            raise UnsupportedError(template[position:])
        if not self.targets <= set(self.labels) or len(set(self.labels)) < len(self.labels):
            raise UnsupportedError("a label that is repeated, or is in another statement")
        return " ".join(lowered)

    def declare(self, type_name: str, names: str) -> None:
        for name in comma_separated(names):
            declared = re.fullmatch(rf"({NAME})\s*(?:<(\d{{1,4}})>)?", name)
            if not declared or type_name not in TYPES or len(self.locals) > MOST_REGISTERS:
                raise UnsupportedError(f".reg .{type_name} {name}")
            for suffix in map(str, range(int(declared[2]))) if declared[2] else [""]:
                self.locals.append(f"porter_t{len(self.locals)}")
                self.registers[declared[1] + suffix] = self.locals[-1]
                if type_name == "pred":
                    self.predicates.add(self.locals[-1])

    def destination(self, text: str) -> str:
        if text == "_":
            return "porter_sink"
        if text not in self.registers:
            raise UnsupportedError(f"the register {text}")
        return self.registers[text]

    def source(self, text: str, type_name: str = "u64") -> str:
        if text.startswith("!"):
            return f"!{self.destination(text[1:].strip())}"
        if address := ADDRESS.fullmatch(text):
            return f"({self.source(address['base'])} + {self.source(address['offset'] or '0')})"
        if text.startswith("{") and type_name in ("b16", "b32", "b64"):
            parts = comma_separated(text[1:-1])
            width = int(type_name[1:]) // max(len(parts), 1)
            packed = (
                f"porter_ptx::packed({self.source(part)}, {i}, {width})" for i, part in enumerate(parts)
            )
            return " | ".join(packed) or "0"
        return self.registers.get(text) or SPECIAL_REGISTERS.get(text) or literal(text, type_name)

    def guarded(self, text: str) -> str:
        instruction = INSTRUCTION.fullmatch(text)
        if not instruction:
            raise UnsupportedError(text)
        mnemonic = instruction["mnemonic"].replace("shared::cta", "shared")
        lowered = self.instruction(mnemonic, comma_separated(instruction["operands"]))
        guard = f"if ({self.source(instruction['guard'])}) " if instruction["guard"] else ""
        return f"{guard}{{ {lowered} }}"

    def instruction(self, mnemonic: str, operands: list[str]) -> str:
        if re.fullmatch(WITHOUT_EFFECT, mnemonic):
            return ""
        if mnemonic in ("bra", "bra.uni") and len(operands) == 1:
            self.targets.add(operands[0])
            return f"goto porter_label_{operands[0].replace('%', '$')};"
        for pattern, function, counts in UNTYPED:
            if re.fullmatch(pattern, mnemonic) and len(operands) in counts:
                sources = [self.source(operand) for operand in operands]
                if self.predicates.isdisjoint(sources):
                    return f"{function}({', '.join(sources)});"
        return self.typed(mnemonic, operands)

    def typed(self, mnemonic: str, operands: list[str]) -> str:
        opcode, *suffixes = mnemonic.split(".")
        opcode = "ld" if opcode == "ldu" else opcode
        moves_vectors = opcode in ("ld", "st")
        ignored = HINTS | {"v2", "v4", "v8"} if moves_vectors else HINTS
        types = [suffix for suffix in suffixes if suffix in TYPES]
        modifiers = [suffix for suffix in suffixes if suffix not in TYPES | ignored]
        form = FORMS.get(opcode)
        if (
            form is None
            or len(types) != form.type_count
            or len(operands) - form.has_result not in form.sources
            or not words(form.types).issuperset(types)
            or not words(form.modifiers).issuperset(modifiers)
            or ("ftz" in modifiers and types[0].startswith("f16") and opcode != "cvt")
        ):
            raise UnsupportedError(mnemonic)

        arguments = [f"porter_ptx::{re.sub(r'^b(?!f)', 'u', name)}" for name in types]
        listed = ", ".join(f"porter_ptx::Mod::{cpp_name(name)}" for name in modifiers)
        function = f"porter_ptx::{cpp_name(opcode)}<{', '.join(arguments)}, porter_ptx::Mods<{listed}>>"
        if moves_vectors:
            return self.access(opcode, function, types[0], operands)
        # Only slct has operands of both its types.
        read_as = [types[0], *types] if opcode == "slct" else [types[-1]] * len(operands)
        sources = map(self.source, operands[form.has_result :], read_as)
        call = f"{function}({', '.join(sources)})"
        return self.assignment(opcode, operands[0], call, types[0]) if form.has_result else f"{call};"

    def access(self, opcode: str, function: str, type_name: str, operands: list[str]) -> str:
        data, address = operands if opcode == "ld" else reversed(operands)
        lowered = [f"auto porter_at = {self.source(address)};"]
        for index, part in enumerate(comma_separated(data.strip("{}"))):
            if opcode == "ld":
                lowered.append(f"{self.destination(part)} = {function}(porter_at, {index});")
            else:
                lowered.append(f"{function}(porter_at, {index}, {self.source(part, type_name)});")
        return " ".join(lowered)

    def assignment(self, opcode: str, target: str, call: str, type_name: str) -> str:
        if "|" in target and opcode in ("setp", "shfl"):
            value, flag = (self.destination(name.strip()) for name in target.split("|", 1))
            return f"auto porter_both = {call}; {value} = porter_both.value; {flag} = porter_both.flag;"
        if target.startswith("{") and opcode == "mov" and type_name in ("b16", "b32", "b64"):
            parts = comma_separated(target[1:-1])
            width = int(type_name[1:]) // max(len(parts), 1)
            return f"auto porter_whole = {call}; " + " ".join(
                f"{self.destination(part)} = porter_ptx::unpacked(porter_whole, {index}, {width});"
                for index, part in enumerate(parts)
            )
        return f"{self.destination(target)} = {call};"
