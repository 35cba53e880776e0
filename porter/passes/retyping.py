"""Finding and replacing the types that a module uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from porter.ir.module import Module
from porter.ir.nodes import Declare, Expression, Function, Global, Named, Use, Variable
from porter.ir.types import Array, Pointer, Reference, Signature, Struct, Type
from porter.ir.walking import Node, walk


def used_globals(module: Module) -> list[Global]:
    used = {node.variable for each in module.functions for node in walk(each.body) if isinstance(node, Use)}
    return [each for each in module.globals if each.variable in used]


def _typed(functions: Iterable[Function], globals_: Iterable[Global]) -> Iterator[Expression | Variable]:
    trees: list[Node] = []
    for function in functions:
        yield from function.parameters
        trees.append(function.body)
    for each in globals_:
        yield each.variable
        trees += [each.value] if each.value else []
    for tree in trees:
        for node in walk(tree):
            if isinstance(node, Expression):
                yield node
            if isinstance(node, Declare | Use):
                yield node.variable
            elif isinstance(node, Named):
                yield node.constant.value


def types_in(functions: list[Function], globals_: Iterable[Global]) -> list[Type]:
    return types_within(
        [*(each.result for each in functions), *(each.type for each in _typed(functions, globals_))]
    )


def types_within(types: list[Type]) -> list[Type]:
    """With all that they are made of. Equal types may come twice, since their aliases may differ."""
    found: dict[int, Type] = {}

    def visit(type_: Type) -> None:
        if id(type_) not in found:
            found[id(type_)] = type_
            for part in _parts(type_):
                visit(part)

    for type_ in types:
        visit(type_)
    return list(found.values())


def structs_in(module: Module) -> list[Struct]:
    return [type_ for type_ in types_in(module.functions, module.globals) if isinstance(type_, Struct)]


def _parts(type_: Type) -> list[Type]:
    match type_:
        case Pointer() | Reference():
            return [type_.to]
        case Array():
            return [type_.of]
        case Struct():
            return [member.type for member in type_.fields]
        case Signature():
            return [type_.result, *type_.parameters]
    return []


def replace_types(
    functions: list[Function], globals_: Iterable[Global], change: Callable[[Type], Type]
) -> None:
    """Applies `change` to each type, inner ones first. It must leave its own results as they are."""
    seen: set[Struct] = set()

    def changed(type_: Type) -> Type:
        match type_:
            case Pointer() | Reference() if (to := changed(type_.to)) is not type_.to:
                type_ = replace(type_, to=to)
            case Array() if (of := changed(type_.of)) is not type_.of:
                type_ = replace(type_, of=of)
            case Struct() if type_ not in seen:
                seen.add(type_)
                for member in type_.fields:
                    member.type = changed(member.type)
        return change(type_)

    for function in functions:
        function.result = changed(function.result)
    for typed in _typed(functions, globals_):
        typed.type = changed(typed.type)
