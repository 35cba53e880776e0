"""The names of declarations: for the reader of the port, and as C++ that host code can use."""

from __future__ import annotations

import re

from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Argument, Decl, Types
from porter.frontends.clang.native import call, demangled

_PRIVATE = (2, 3)
_UNNAMED = re.compile(r"\((?:lambda|unnamed|anonymous)\b")


def is_closure(record: Cursor) -> bool:
    return record.kind in Decl.RECORDS and record.name.startswith("(lambda")


def own_name(declaration: Cursor) -> str:
    """Empty for what has none."""
    if declaration.kind in (Decl.CONSTRUCTOR, Decl.DESTRUCTOR):
        return "~" * (declaration.kind == Decl.DESTRUCTOR) + own_name(declaration.parent)
    return "" if _UNNAMED.search(declaration.name) else declaration.name


def scope_of(declaration: Cursor) -> tuple[str, ...]:
    around = (ancestor for ancestor in declaration.ancestors() if ancestor.kind != Decl.LINKAGE)
    return tuple(reversed([name for name in map(own_name, around) if name and name != "operator()"]))


def qualified_name(declaration: Cursor) -> str:
    return "::".join((*scope_of(declaration), declaration.name))


def host_spelling(type_: ClangType) -> str | None:
    """As C++ that is valid at the end of the unit, if the type has a name there."""
    if not _is_visible(type_):
        return None
    text = type_.canonical.spelling.replace("(anonymous namespace)::", "")
    return None if _UNNAMED.search(text) else re.sub(r" ?\b__restrict\b", "", text)


def _is_visible(type_: ClangType) -> bool:
    if type_.kind == Types.INVALID:
        return True
    plain = type_.plain.innermost
    if plain.kind == Types.POINTER:
        return _is_visible(plain.pointee)
    if plain.kind not in (Types.RECORD, Types.ENUM):
        return True
    declaration = plain.declaration
    if declaration.is_local or call.getCXXAccessSpecifier(declaration) in _PRIVATE:
        return False
    outer = [declaration.parent.type] if declaration.parent.kind in Decl.RECORDS else []
    return all(map(_is_visible, plain.template_arguments + outer))


def template_arguments(declaration: Cursor) -> tuple[str, ...]:
    """Those of a class, function or variable as clang prints them, a pack's one by one."""
    if declaration.kind in Decl.RECORDS:
        spelling = declaration.type.canonical.spelling
        is_instance = declaration.type.template_arguments and spelling.endswith(">")
        return tuple(_last_list(spelling)) if is_instance else ()
    if not declaration.template or declaration.template.kind != Decl.FUNCTION_TEMPLATE:
        return ()
    return tuple(text for text, _ in _function_arguments(declaration))


def host_template_arguments(function: Cursor) -> tuple[str | None, ...]:
    return tuple(text if is_visible else None for text, is_visible in _function_arguments(function))


def _function_arguments(function: Cursor) -> list[tuple[str, bool]]:
    """libclang gives types one by one, but values and packs only in its print of the declaration."""
    if not function.template:
        return []
    printed = re.sub(r"^template ?<> ?", "", function.printed())
    opening = re.search(rf"(?<!\w){re.escape(function.name)} ?<", printed)
    texts = _split(printed[opening.end() :]) if opening else []
    hidden = {type_.plain.spelling for type_ in function.type.parameters if not _is_visible(type_)}
    found: list[tuple[str, bool]] = []
    for index in range(max(call.Cursor_getNumTemplateArguments(function), len(texts))):
        kind = call.Cursor_getTemplateArgumentKind(function, index)
        text = texts[index] if index < len(texts) else ""
        if kind == Argument.TYPE:
            type_ = call.Cursor_getTemplateArgumentType(function, index)
            spelling = host_spelling(type_)
            found.append((spelling or own_name(type_.plain.declaration) or "closure", spelling is not None))
        elif kind == Argument.INTEGRAL and not _is_literal(text):
            found.append(_integral_argument(function, index))
        elif kind == Argument.PACK:
            members = _split(text[1:]) if text.startswith("<") else list(filter(None, texts[index:]))
            found += [(member, member not in hidden and not _UNNAMED.search(member)) for member in members]
        else:
            found.append((text, bool(text)))
    return found


def _is_literal(text: str) -> bool:
    return re.fullmatch(r"true|false|-?\d+[UL]*", text) is not None


def _integral_argument(function: Cursor, index: int) -> tuple[str, bool]:
    value = call.Cursor_getTemplateArgumentValue(function, index)
    kinds = (Decl.TYPE_PARAMETER, Decl.VALUE_PARAMETER, Decl.TEMPLATE_PARAMETER)
    type_ = [child for child in function.template.children if child.kind in kinds][index].type.plain
    if type_.kind == Types.BOOL:
        return ("true" if value else "false"), True
    if type_.kind != Types.ENUM:
        return str(value), True
    spelling = host_spelling(type_)
    for enumerator in type_.declaration.definition.children:
        if enumerator.kind == Decl.ENUMERATOR and call.getEnumConstantDeclValue(enumerator) == value:
            return (f"{spelling}::{enumerator.name}", True) if spelling else (enumerator.name, False)
    return f"({spelling}){value}", spelling is not None


def _last_list(spelling: str) -> list[str]:
    depth = 0
    for at in reversed(range(len(spelling))):
        depth += (spelling[at] == ">") - (spelling[at] == "<")
        if depth == 0:
            return ["closure" if _UNNAMED.search(text) else text for text in _split(spelling[at + 1 :])]
    return []


def _split(text: str) -> list[str]:
    """The items of a list whose `<` came just before `text`."""
    items, start, depth = [], 0, 0
    for mark in re.finditer(r"'(?:\\.|[^'])*'|[][<>(){},]", text):
        if depth == 0 and mark[0] in ",>":
            items.append(text[start : mark.start()].strip().replace("(anonymous namespace)::", ""))
            start = mark.end()
            if mark[0] == ">":
                break
        else:
            depth += (mark[0] in "<([{") - (mark[0] in ">)]}")
    return [item for item in items if item]


def variable_name(variable: Cursor) -> str | None:
    """As host code can write it. Only its mangled name has the arguments of a variable template."""
    if ">" in variable.symbol.rpartition(f"@{variable.name}")[2]:
        name = (demangled(call.Cursor_getMangling(variable).take()) or "").replace(
            "(anonymous namespace)::", ""
        )
        return (
            name if name.endswith(">") and not re.search(r"[{]|\)::", name) else None
        )  # a closure or a local class
    if variable.parent.kind not in Decl.RECORDS:
        return qualified_name(variable)
    owner = host_spelling(variable.parent.type)
    return owner and f"{owner}::{variable.name}"
