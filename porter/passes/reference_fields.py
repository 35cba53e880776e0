"""A reference in a struct, such as a lambda's capture, becomes a pointer."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import Aggregate, Assign, Evaluate, Expression, Function, Member, Use
from porter.ir.types import Field, Pointer, Reference, Struct
from porter.passes.building import convert, handle_of, handle_type, object_at
from porter.passes.retyping import structs_in
from porter.passes.rewriting import replace_expressions


def lower_reference_fields(module: Module) -> None:
    pointers = {
        field: handle_type(field.type.to, const=field.type.const, volatile=field.type.volatile)
        for struct in structs_in(module)
        for field in struct.fields
        if isinstance(field.type, Reference)
    }
    if pointers:
        for function in module.functions:
            _lower(function, pointers)
        for field, pointer in pointers.items():
            field.type = pointer


def _lower(function: Function, pointers: dict[Field, Pointer]) -> None:
    binders = _binding_assignments(function, pointers)
    bound = {binder.target for binder in binders}

    def change(node: Expression) -> Expression:
        match node:
            case Member() if node.field in pointers:
                referred, node.type = node.type, pointers[node.field]
                return node if node in bound else object_at(node, referred)
            case Assign() if node in binders:
                node.type = node.target.type
                node.value = convert(handle_of(node.value), node.type)
            case Aggregate(Struct() as struct):
                node.values = [
                    convert(handle_of(value), pointers[field]) if field in pointers else value
                    for field, value in zip(struct.fields, node.values, strict=False)
                ]
        return node

    replace_expressions(function, lambda node, _: change(node))


def _binding_assignments(function: Function, pointers: dict[Field, Pointer]) -> list[Assign]:
    """A constructor's first assignment to a reference is its initialiser."""
    first: dict[Field, Assign] = {}
    for statement in function.body.statements if function.role == "constructor" else ():
        match statement:
            case Evaluate(Assign(target=Member(base=Use(variable=owner), field=field)) as assignment):
                if owner is function.parameters[0] and field in pointers:
                    first.setdefault(field, assignment)
    return list(first.values())
