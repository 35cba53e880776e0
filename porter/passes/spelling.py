"""C identifiers for C++'s names, from the plainest to the most exact."""

from __future__ import annotations

import re
from collections.abc import Mapping

from porter.ir.nodes import Function
from porter.ir.types import Array, Pointer, Scalar, Space, Struct, Type

_ARITHMETIC = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder",
    "&": "and", "|": "or", "^": "xor", "<<": "shift_left", ">>": "shift_right",
}  # fmt: skip
OPERATOR_WORDS = {
    **_ARITHMETIC,
    **{f"{operator}=": f"{word}_assign" for operator, word in _ARITHMETIC.items()},
    "=": "assign", "==": "equal", "!=": "not_equal", "<": "less", "<=": "less_equal", ">": "greater",
    ">=": "greater_equal", "&&": "logical_and", "||": "logical_or", "!": "not", "~": "complement",
    "++": "increment", "--": "decrement", "()": "call", "[]": "at", "->": "arrow", ",": "comma",
}  # fmt: skip
_UNARY_WORDS = {"-": "negate", "+": "plus", "*": "dereference", "&": "address"}
_INTEGER_WORDS = {1: "char", 2: "short", 4: "int", 8: "long"}
_LONGEST_DETAIL = 48  # characters of template arguments or parameter types


def identifier(text: str) -> str:
    if text.isascii() and text.isidentifier():
        return re.sub(r"^_(_+|(?=[A-Z]))", "", text) or "unnamed"  # such names are the compiler's
    text = re.sub(r"-(?=\d)", "minus", text.replace("unsigned ", "u").replace("long long", "long"))
    text = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
    return text or "unnamed"


def type_word(type_: Type) -> str:
    """A word for a type, as part of a name."""
    match type_:
        case Scalar(kind="bool"):
            return "bool"
        case Scalar(kind="float"):
            return "float" if type_.size == 4 else "double"
        case Scalar():
            return ("u" if type_.kind == "unsigned" else "") + _INTEGER_WORDS.get(type_.size, "int")
        case Struct():
            return identifier(type_.name)
        case Pointer():
            return type_word(type_.to)
        case Array():
            return type_word(type_.of)
    return "void"


def _joined(words: list[str] | tuple[str, ...]) -> str:
    return "_".join(identifier(word) for word in words if word)[:_LONGEST_DETAIL].rstrip("_")


def _spaces(types: list[Type], words: Mapping[Space, str]) -> str:
    pointers = (each for each in types if isinstance(each, Pointer))
    return "_".join(words.get(each.space, each.space) if each.space else "any" for each in pointers)


def function_spelling(function: Function, words: Mapping[Space, str]) -> list[str]:
    """A name, then the details that tell it from others of that name. The first of those is a prefix."""
    name, scope = function.name, function.scope
    types = [parameter.type for parameter in function.parameters]
    is_member = function.role in ("method", "constructor", "lambda") and bool(scope)
    owner, scope = (identifier(scope[-1].partition("<")[0]), scope[:-1]) if is_member else ("", scope)
    if function.role == "lambda":
        name = "lambda" if name.startswith("operator") else name
    elif function.role == "constructor":
        name = "init"
    elif found := re.fullmatch(r"operator\b\s*(.+)", name):
        operator = found[1].replace(" ", "")
        name = OPERATOR_WORDS.get(operator) or f"to_{type_word(function.result)}"
        name = _UNARY_WORDS.get(operator, name) if len(types) == 1 else name
        objects = (each.to if isinstance(each, Pointer) else each for each in types)
        owner = owner or next((each.name for each in objects if isinstance(each, Struct)), "")
    name = f"{identifier(owner)}_{identifier(name)}" if owner else identifier(name)
    arguments = _joined(function.template_arguments)
    if function.role == "kernel" and arguments:
        name, arguments = f"{name}_{arguments}", ""
    return [
        name,
        _joined(scope),
        arguments,
        _joined([type_word(each) for each in types]),
        _spaces([*types, function.result], words),
    ]


def struct_spelling(struct: Struct, words: Mapping[Space, str]) -> list[str]:
    spaces = _spaces([field.type for field in struct.fields], words)
    return [identifier(struct.name), _joined(struct.scope), _joined(struct.template_arguments), spaces]
