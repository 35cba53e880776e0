"""Gives shared, constant and device variables their place on the CPU."""

from __future__ import annotations

from collections.abc import Sequence

from porter.checker.rewriter.declarations import ATTRIBUTES, Declaration, declared_name
from porter.checker.rewriter.tokens import (
    MalformedSource,
    Token,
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
    scopes: list[set[str]] = [set()]  # the dynamic arrays in each, since `extern` may be repeated
    start = 0
    for index, token in enumerate(tokens):
        if token.text == "{":
            scopes.append(set())
        elif token.text == "}":
            scopes.pop()
        if token.text in ("{", "}", ";", ":"):
            start = index + 1
        elif token.text == "__shared__":
            end = end_of_statement(tokens, index)
            statement = tokens[start:end]
            words = [statement[at].text for at in outermost(statement)]
            if "extern" in words:
                _bind_to_dynamic_memory(statement, scopes[-1])
            elif "static" not in words:
                token.replacement = "static"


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
        elif names := _device_variables(declaration):
            if declaration.says("extern") and "=" not in texts(declaration.head):
                announced.update(names)
                continue
            if not (
                is_relocatable or declaration.says("static", "extern", "inline") or announced & set(names)
            ):
                declaration.head[0].before += "static "
            kind = "managed" if declaration.says("__managed__") else "symbol"
            (declaration.tail or declaration.head)[-1].after += "".join(
                f" static const bool porter_declared_{name} = "
                f'::porter_engine::declare_variable("{name}", {name}, ::porter_engine::Memory::{kind});'
                for name in names
            )


def _device_variables(declaration: Declaration) -> list[str]:
    markers = {"__device__", "__constant__", "__managed__"}
    if declaration.kind == "function" or declaration.says("template", "typedef", "__shared__"):
        return []
    if declaration.kind == "scope":  # __device__ struct { ... } name;
        if markers.isdisjoint(texts(declaration.head + declaration.tail)):
            return []
        found = [declared_name(part, has_type=False) for part in split_at_commas(declaration.tail[1:])]
    elif declaration.says(*markers) and (
        declaration.parameters_at is None or not declaration.says("__device__")
    ):
        parts = split_at_commas(declaration.head)
        found = [declared_name(part, has_type=not position) for position, part in enumerate(parts)]
    else:
        return []
    return [name.text for name in found if name is not None]
