"""Narrowing in braces, as in `int2 at = {threadIdx.x, threadIdx.y}`. nvcc warns of it, and clang stops."""

from __future__ import annotations

import re

from porter.frontends.code import Code, Span
from porter.frontends.declarations import block_around
from porter.frontends.types import NUMBERS, declared_type, returned_type, type_before
from porter.targets.hip.context import Rewrite

PRAGMA = '#pragma clang diagnostic ignored "-Wc++11-narrowing"  // nvcc allows it'

_LIST = re.compile(r"\{([^{};#]{1,2000})\}")
_VARIABLE = re.compile(r"(?<![\w.&])(?<!->)([A-Za-z_]\w*)\s*(\(|(?:\.|->)\w+)?")
_COORDINATES = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_CONSTANTS = frozenset(("true", "false", "nullptr", "sizeof", "this", "const", "void"))
_WIDER = {
    "float": ("double",),
    "int": ("long", "int64_t", "ptrdiff_t"),
    "unsigned": ("long", "int64_t", "ulong", "uint64_t", "size_t"),
}
_OF_NUMBERS = r"(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]"


def may_narrow(rewrite: Rewrite) -> bool:
    """Whether some braced list holds a value that is not evidently of the type that it initialises."""
    code = rewrite.code
    for found in _LIST.finditer(code.text):
        if not re.search(r"\b[a-z_]", found.group(1)) or found.start() in rewrite.parenthesised:
            continue
        if target := _target(code, found.start()):
            elements = _element_types(rewrite, target)
            items = code.items(Span(*found.span()))
            values = {kind for item in items for kind in _value_types(code, code[item], item.start)}
            narrows = any(not _fits(value, element) for value in values for element in elements)
            if narrows and not rewrite.is_dead(found.start()):
                return True
    return False


def _fits(value: str, element: str) -> bool:
    return value in (element, "bool") or element in _WIDER.get(value, ())


def _target(code: Code, brace: int) -> str:
    """The type that the list initialises, `?` if that is unknown, and empty if it is no list of values."""
    previous = code.before(brace)
    if previous.text in ("{", ",") and (outer := code.block_at(brace)) is not None:
        for _ in range(4):
            if code.before(outer).text not in ("{", ","):
                return _target(code, outer) or "?"
            outer = code.block_at(outer) or outer
        return "?"
    if previous.text == "return":
        return returned_type(code, brace) or "?"
    lead = code.lead_in(brace)
    if previous.text == ")":
        return "?" if re.search(r"[=(,]\s*\(\w+\)\s*\Z", lead) else ""
    block = block_around(code, brace + 1)
    if not block or block.kind != "function" or re.search(r"\*[\w\s]{1,60}\[[^=]{0,40}=\s*\Z", lead):
        return ""
    named = re.search(r"(\w+)\s*(?:\[[^\[\]]*\]\s*)*=?\s*\Z", lead[-120:])
    if not named:
        return "?"
    if re.fullmatch(_OF_NUMBERS, named.group(1)):
        return named.group(1)
    return declared_type(code, named.group(1), brace) or named.group(1)


def _element_types(rewrite: Rewrite, target: str) -> set[str]:
    if target in NUMBERS or re.fullmatch(_OF_NUMBERS, target):
        return {_element(target)}
    for file in rewrite.group.files:
        code = file.code
        for start in code.find(target)[:2]:
            is_defined = code.before(start).text == "struct"
            if is_defined and (body := code.brackets_after(start + len(target), "{")):
                members = re.finditer(r"\w+(?=\s*[;,\[])", code.text[body.start : body.end][:2000])
                types = {type_before(code, body.start + member.start()) for member in members}
                return {_element(name) for name in types - {""}}
    return {f"?{target}"}


def _value_types(code: Code, value: str, offset: int) -> set[str]:
    """The types that take part in a value. Constants may narrow if they fit, so they don't count."""
    value = re.sub(r"\[[^\[\]]*\]", "", value)
    if re.search(r"[=!]=", value) and not re.search(r"[-+*/?]", value):
        return set()
    types = set()
    for name, following in _VARIABLE.findall(value):
        if name in _COORDINATES:
            types.add("unsigned")
        elif name in NUMBERS:
            types.add(_element(name))
        elif not name.isupper() and name not in _CONSTANTS and not name.startswith(("make_", "cuda")):
            declared = declared_type(code, name, offset)
            if declared in NUMBERS or re.fullmatch(_OF_NUMBERS, declared):
                types.add(_element(declared))
            elif following or declared in ("", "auto") or not _is_class(code, declared):
                types.add(f"?{name}")
    if types and re.search(r"[-+*/]\s*\d*\.\d*(?![\w.])|\d\.\d*\s*[-+*/]", value):
        types.add("double")
    elif types and ("float" in types or re.search(r"\d\.\d*f", value)) and not re.search(r"\bint\b", value):
        types = types - {"int", "unsigned"} | {"float"}
    if types & {"char", "uchar", "short", "ushort"} and re.search(r"[-+*/&|^<>]", value):
        types.add("int")
    return types


def _element(name: str) -> str:
    name = name if name in NUMBERS else name.rstrip("1234")
    return "unsigned" if name in ("uint", "uint32_t") else name


def _is_class(code: Code, name: str) -> bool:
    return name == "string" or any(code.before(start).text == "struct" for start in code.find(name)[:2])
