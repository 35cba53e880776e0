"""Gives shared, constant and device variables their place on the CPU."""

from __future__ import annotations

from collections.abc import Sequence

from porter.checker.rewriter.bodies import Body
from porter.checker.rewriter.declarations import ATTRIBUTES, Declaration, declared_name, walk
from porter.checker.rewriter.tokens import (
    MalformedSource,
    Token,
    end_of_angles,
    end_of_statement,
    erase,
    on_one_line,
    outermost,
    partner,
    split_at_commas,
    texts,
)


def place_shared_variables(tokens: Sequence[Token]) -> None:
    """Blocks run one at a time, so a static variable serves as shared memory."""
    declared: dict[tuple[object, ...], set[str]] = {}  # dynamic arrays by scope, since `extern` may repeat
    scopes: list[object] = []
    start = 0
    for index, token in enumerate(tokens):
        if token.text == "{":
            head = texts(tokens[start:index][-8:])
            scopes.append(" ".join(head) if "namespace" in head else token)
        elif token.text == "}":
            scopes.pop()
        if token.text in ("{", "}", ";", ":"):
            start = index + 1
        elif token.text == "__shared__":
            end = end_of_statement(tokens, index)
            statement = tokens[start:end]
            words = [statement[at].text for at in outermost(statement)]
            if "extern" in words:
                _bind_to_dynamic_memory(statement, declared.setdefault(tuple(scopes), set()))
            else:
                token.replacement = "" if "static" in words else "static"
                if "template" not in words:
                    _register_shared(statement)


def _register_shared(statement: Sequence[Token]) -> None:
    """Lets the engine poison the variables, and keep them for a block that it sets aside."""
    for position, declarator in enumerate(split_at_commas(statement)):
        if name := declared_name(declarator, has_type=not position):
            statement[-1].after += (
                f"; static const bool porter_shared_{name.text} = "
                f"::porter_engine::register_shared(__builtin_addressof({name.text}), sizeof {name.text})"
            )


def _bind_to_dynamic_memory(statement: Sequence[Token], declared: set[str]) -> None:
    for index in outermost(statement):
        if statement[index].text in ATTRIBUTES - {"decltype", "__typeof__"}:
            erase(statement[index : partner(statement, index + 1) + 1])
        elif statement[index].text == "extern":
            statement[index].replacement = "typedef"
    references = ""
    for position, declarator in enumerate(split_at_commas(statement)):
        name = declared_name(declarator, has_type=not position)
        if name is None:
            raise MalformedSource(f"{statement[0].place}: can't find the name in '{on_one_line(statement)}'")
        name.replacement = f"porter_type_of_{name.text}"
        if name.text not in declared:
            references += (
                f"; static auto& {name.text} = *({name.replacement}*)::porter_engine::dynamic_shared"
            )
        declared.add(name.text)
    statement[-1].after += references


def register_device_variables(declarations: Sequence[Declaration], is_relocatable: bool) -> None:
    """Without relocatable device code, each unit has its own copy of a variable, as under nvcc."""
    announced: set[str] = set()
    for declaration in declarations:
        if declaration.kind == "scope" and not declaration.is_class:
            register_device_variables(declaration.members, is_relocatable)
        elif not declaration.says("template") and (names := device_variables(declaration)):
            if declaration.says("extern") and "=" not in texts(declaration.head):
                announced.update(names)
                continue
            if not (
                is_relocatable or declaration.says("static", "extern", "inline") or announced & set(names)
            ):
                declaration.head[0].before += "static "
            kind = "managed" if declaration.says("__managed__") else "symbol"
            (declaration.tail or declaration.head)[-1].after += "".join(
                f" static auto& porter_declared_{name} = "
                f'::porter_engine::declare_variable("{name}", {name}, ::porter_engine::Memory::{kind});'
                for name in names
            )


def register_variable_templates(declarations: Sequence[Declaration], device_code: Sequence[Body]) -> None:
    """Such a variable exists only where it is used, so host code registers it at each use."""
    kinds = {
        name: "managed" if one.says("__managed__") else "symbol"
        for one in walk(declarations)
        if one.kind == "other" and one.says("template") and not one.says("constexpr")
        for name in device_variables(one)
    }
    on_device = {token for body in device_code for token in body.tokens} if kinds else set()
    for body in (function.body for function in walk(declarations) if kinds):
        for index, token in enumerate(body):
            if token.text not in kinds or token in on_device or body[index + 1].text != "<":
                continue
            if end := end_of_angles(body, index + 1):
                while body[index - 1].text == "::":
                    index -= 2 if body[index - 2].is_name else 1
                body[index].before += f'::porter_engine::declare_variable("{token.text}", '
                body[end].after += f", ::porter_engine::Memory::{kinds[token.text]})"


def device_variables(declaration: Declaration) -> list[str]:
    markers = {"__device__", "__constant__", "__managed__"}
    if declaration.kind == "function" or declaration.says("typedef", "__shared__"):
        return []
    if declaration.kind == "scope":  # __device__ struct { ... } name;
        if markers.isdisjoint(texts(declaration.head + declaration.tail)):
            return []
        found = [declared_name(part, has_type=False) for part in split_at_commas(declaration.tail[1:])]
    elif declaration.says(*markers) and (
        declaration.parameters_at is None or not declaration.says("__device__")
    ):
        start = (declaration.head[0].text == "template" and end_of_angles(declaration.head, 1)) or -1
        parts = split_at_commas(declaration.head[start + 1 :])
        found = [declared_name(part, has_type=not position) for position, part in enumerate(parts)]
    else:
        return []
    return [name.text for name in found if name is not None]
