"""C identifiers for C++'s names, from the plainest to the most exact."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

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
_LONGEST_WORD = 32
_MOST_WORDS = 8
TAGGED_POINTER = "AnyPointer"

_Item = TypeVar("_Item")


class Spelling(NamedTuple):
    """A name, and the words that can tell it from others of that name."""

    name: str
    prefix: list[str]
    suffixes: list[list[str]]


def identifier(text: str) -> str:
    if text.isascii() and text.isidentifier():
        return re.sub(r"^_(_+|(?=[A-Z]))", "", text) or "unnamed"  # such names are the compiler's
    text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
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
            return "_".join(_words([type_.name, *type_.template_arguments]))
        case Pointer():
            return type_word(type_.to)
        case Array():
            return type_word(type_.of)
    return "void"


def _words(texts: Iterable[str]) -> list[str]:
    return [identifier(text)[:_LONGEST_WORD].rstrip("_") for text in texts if text]


def _is_tagged(type_: Type) -> bool:
    name = type_.alias if isinstance(type_, Scalar) else type_.name if isinstance(type_, Struct) else None
    return name == TAGGED_POINTER


def _spaces(types: Iterable[Type], words: Mapping[Space, str], depth: int = 3) -> list[str]:
    """Of the pointers among the types, and within them."""
    found = []
    for type_ in types if depth else ():
        if _is_tagged(type_):
            found.append("any")
        elif isinstance(type_, Pointer) and type_.space:
            found += [words.get(type_.space, type_.space), *_spaces([type_.to], words, depth - 1)]
        elif isinstance(type_, Struct):
            found += _spaces((field.type for field in type_.fields), words, depth - 1)
    return found


def function_spelling(function: Function, words: Mapping[Space, str]) -> Spelling:
    name, scope = function.name, function.scope
    types = [parameter.type for parameter in function.parameters]
    is_operator = re.fullmatch(r"operator\b\s*(.+)", name)
    is_member = function.role in ("method", "constructor") or (function.role == "lambda" and is_operator)
    owner, scope = (scope[-1].partition("<")[0], scope[:-1]) if is_member and scope else ("", scope)
    if function.role == "lambda":
        name = "lambda" if is_operator else name
    elif function.role == "constructor":
        name = "init"
    elif name.startswith("~"):
        name = "destroy"
    elif is_operator:
        operator = is_operator[1].replace(" ", "")
        name = OPERATOR_WORDS.get(operator) or f"to_{type_word(function.result)}"
        name = _UNARY_WORDS.get(operator, name) if len(types) == 1 else name
        objects = (each.to if isinstance(each, Pointer) else each for each in types)
        owner = owner or next((each.name for each in objects if isinstance(each, Struct)), "")
    name = "_".join([*_words([owner]), identifier(name)])
    arguments = _words(function.template_arguments)
    if function.role == "kernel":
        name, arguments = "_".join([name, *arguments[:_MOST_WORDS]]), arguments[_MOST_WORDS:]
    overload = (
        [] if function.role == "lambda" else ["" if _is_tagged(each) else type_word(each) for each in types]
    )
    return Spelling(name, _words(scope), [arguments, overload, _spaces([*types, function.result], words)])


def struct_spelling(struct: Struct, words: Mapping[Space, str]) -> Spelling:
    spaces = _spaces((field.type for field in struct.fields), words)
    return Spelling(
        identifier(struct.name), _words(struct.scope), [_words(struct.template_arguments), spaces]
    )


def distinguished(spellings: Mapping[_Item, Spelling]) -> dict[_Item, str]:
    """Adds to each name just the words in which it differs from its namesakes."""
    names = {item: spelling.name for item, spelling in spellings.items()}
    for level in range(1 + max((len(each.suffixes) for each in spellings.values()), default=0)):
        groups = defaultdict(list)
        for item, name in names.items():
            groups[name].append(item)
        for name, group in groups.items():
            rows = [[spellings[item].prefix, *spellings[item].suffixes][level] for item in group]
            for item, row in zip(group, _differing(rows), strict=True):
                names[item] = "_".join([name, *row] if level else [*row, name])
    return names


def _differing(rows: list[list[str]]) -> list[list[str]]:
    """An empty word agrees with any other."""
    if len({len(row) for row in rows}) == 1:
        columns = dict.fromkeys(column for column in zip(*rows, strict=True) if len(set(column) - {""}) > 1)
        rows = [[column[position] for column in columns] for position in range(len(rows))]
    rows = [[word for word in row if word] for row in rows]
    short = [list(dict.fromkeys(row)) for row in rows]
    is_enough = len(set(map(tuple, short))) == len(set(map(tuple, rows)))
    return [row[:_MOST_WORDS] for row in (short if is_enough else rows)]
