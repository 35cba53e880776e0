"""Gives every pointer its address space, copying a function or struct for each set that it is used with.

A pointer that may be in several spaces is left without one, for `tagged_pointers`. So are all that pass
through integers or bytes of another type, if any of those is not in global memory.
"""

from __future__ import annotations

import copy
from dataclasses import replace

from porter.ir.module import Kernel, Module
from porter.ir.nodes import (
    AddressOf,
    Aggregate,
    Assign,
    Binary,
    Block,
    Call,
    Conditional,
    Convert,
    Declare,
    Dereference,
    Expression,
    Function,
    Index,
    Intrinsic,
    Literal,
    Member,
    Refused,
    Return,
    Statement,
    Step,
    Unary,
    Use,
    Variable,
)
from porter.ir.reporting import Unsupported, diagnose
from porter.ir.types import VOID, Array, Pointer, Space, Struct, Type, holds_pointers
from porter.ir.walking import Node, clone, reachable, replace_children, walk
from porter.passes.array_copies import listed
from porter.passes.building import binary, convert, element, helper, member, number, use
from porter.passes.codes import ADDRESS_SPACE
from porter.passes.lvalues import pointer_behind, whole_of
from porter.passes.pointer_flow import Flow, fixed_space, is_address_number, is_null
from porter.passes.rewriting import refuse
from porter.passes.shapes import CONSTANT, GLOBAL, MIXED, Shapes, simplified


def infer_spaces(module: Module) -> None:
    inference = _Inference(module, unseen=GLOBAL)
    if inference.needs_tags():
        inference = _Inference(module, unseen=MIXED)
    for kernel, solved in zip(module.kernels, inference.kernels, strict=True):
        kernel.function.parameters, kernel.function.body = solved.parameters, solved.body
        if _loads_host_pointers(kernel) or inference.making_pointers.intersection(reachable(solved)):
            kernel.features.add("svm")
    copies: dict[Function, list[Function]] = {kernel.function: [kernel.function] for kernel in module.kernels}
    for (function, _), solved in inference.copies.items():
        copies.setdefault(function, []).append(solved)
    module.functions = [solved for function in module.functions for solved in copies.get(function, [])]
    module.functions += inference.converters.values()
    for variable, type_ in inference.tables.items():
        variable.type = type_
    for each in module.globals:
        if each.value and each.variable in inference.tables:
            for node in (node for node in walk(each.value) if isinstance(node, Expression)):
                node.type = inference.shapes.uniform(node.type, CONSTANT)


def _loads_host_pointers(kernel: Kernel) -> bool:
    passed = (each for each in kernel.arguments if each.kind != "dynamic_shared")
    return any(
        holds_pointers(
            each.type.to if each.kind == "pointer" and isinstance(each.type, Pointer) else each.type
        )
        for each in passed
    )


def space_of(lvalue: Expression) -> Space | None:
    if pointer := pointer_behind(whole_of(lvalue)):
        assert isinstance(pointer.type, Pointer)
        return pointer.type.space
    return fixed_space(lvalue)


class _Inference:
    """Builds the copies, and leaves the module as it is."""

    def __init__(self, module: Module, unseen: int) -> None:
        self.shapes, self.unseen = Shapes(), unseen
        self.copies: dict[tuple[Function, tuple[int, ...]], Function] = {}
        self.converters: dict[tuple[Struct, Struct], Function] = {}
        self.tables: dict[Variable, Type] = {}
        self.making_pointers: set[Function] = set()  # from integers or other bytes
        self.hidden_spaces: set[Space | None] = set()  # of the pointers that become integers
        self.puns_other_spaces = False
        self._flows: dict[Function, Flow] = {}
        for function in reachable(*module.functions):
            self._flows[function] = Flow(function, self._flows, self.shapes, unseen)
        self.kernels = [self._kernel(kernel) for kernel in module.kernels]

    def needs_tags(self) -> bool:
        may_come_back = bool(self.making_pointers and self.hidden_spaces - {"global"})
        return may_come_back or self.puns_other_spaces or None in self.hidden_spaces

    def copy_of(self, function: Function, interface: tuple[int, ...]) -> Function:
        if (function, interface) not in self.copies:
            self.copies[function, interface] = _Copier(self, self._flows[function], interface).function
        return self.copies[function, interface]

    def _kernel(self, kernel: Kernel) -> Function:
        flow = self._flows[kernel.function]
        for parameter in kernel.function.parameters:
            flow.from_host(parameter)
        copier = _Copier(self, flow, ())
        solved = copier.function
        opening: list[Statement] = []
        for position, (source, parameter) in enumerate(
            zip(kernel.function.parameters, solved.parameters, strict=True)
        ):
            if not isinstance(source.type, Pointer) or not isinstance(parameter.type, Pointer):
                continue
            stored = self.shapes.pointers(source.type, flow.variable(source))[1:]
            if any(copier.solution.get(each, 0) & CONSTANT for each in stored):
                message = f"the address of a constant may be stored through `{source.name}`"
                opening.append(Refused(diagnose(ADDRESS_SPACE, message, source.place)))
            if parameter.type.space is None:  # the kernel also points it elsewhere
                given = Variable(
                    f"{source.name}_argument", replace(parameter.type, space=source.type.space or "global")
                )
                solved.parameters[position] = given
                opening.append(Declare(parameter, convert(use(given), parameter.type)))
        solved.body.statements[:0] = opening
        return solved

    def fitted(self, value: Expression, type_: Type) -> Expression:
        """For a type that differs in its spaces."""
        before = value.type
        if isinstance(before, Pointer) and isinstance(type_, Pointer):
            if is_null(value):
                return Literal(type_, 0, place=value.place)
            if before.space and type_.space and before.space != type_.space:  # nothing but null flows here
                return binary(convert(value, VOID), ",", Literal(type_, 0))
            return convert(value, type_)
        if before == type_:
            return value
        if isinstance(before, Struct) and isinstance(type_, Struct):
            return Call(type_, self._converter(before, type_), [value], place=value.place)
        if isinstance(before, Array) and isinstance(type_, Array) and holds_pointers(before):
            elements = (element(clone(value), number(position)) for position in range(before.length or 0))
            return Aggregate(type_, [self.fitted(each, type_.of) for each in elements])
        return value

    def _converter(self, before: Struct, after: Struct) -> Function:
        if (before, after) not in self.converters:
            source = Variable("source", before)
            pairs = list(zip(before.fields, after.fields, strict=True))[: 1 if before.is_union else None]
            values = [listed(self.fitted(member(use(source), old), new.type)) for old, new in pairs]
            made = self.converters[before, after] = helper(
                "convert", after, [source], Return(Aggregate(after, values))
            )
            made.role, made.scope = "method", (after.name,)
        return self.converters[before, after]


class _Copier:
    """Copies a function, typing expressions from their operands and converting pointers that are stored."""

    def __init__(self, inference: _Inference, flow: Flow, interface: tuple[int, ...]) -> None:
        self._inference, self._flow = inference, flow
        self.solution = flow.solve(interface)
        self._variables: dict[Variable, Variable] = {}
        self.function = copy.copy(flow.function)
        self.function.result = inference.shapes.solved(flow.function.result, flow.result, self.solution)
        self.function.parameters = [self._variable(each) for each in flow.function.parameters]
        self.function.body = self._block(flow.function.body)
        if flow.punned:
            inference.making_pointers.add(self.function)
            inference.puns_other_spaces |= any(self.solution[each.root()] != GLOBAL for each in flow.punned)

    def _variable(self, variable: Variable) -> Variable:
        if variable not in self._variables:
            shapes = self._inference.shapes
            type_ = shapes.solved(variable.type, self._flow.variable(variable), self.solution)
            if variable.space == "constant":
                if type_ != shapes.uniform(variable.type, CONSTANT):
                    message = f"the pointers in `{variable.name}` are mixed with others"
                    raise Unsupported(ADDRESS_SPACE, message, variable.place)
                self._inference.tables[variable] = type_
            self._variables[variable] = (
                variable if variable.space == "constant" else replace(variable, type=type_)
            )
        return self._variables[variable]

    def _block(self, block: Block) -> Block:
        twin = replace(block, statements=[])
        for statement in block.statements:
            try:
                twin.statements.append(self._statement(statement))
            except Unsupported as fault:
                twin.statements += map(self._statement, refuse(statement, fault))
        return twin

    def _statement(self, statement: Statement) -> Statement:
        if isinstance(statement, Block):
            return self._block(statement)
        twin = copy.copy(statement)
        match twin:
            case Declare():
                twin.variable = self._variable(twin.variable)
                twin.value = twin.value and self._stored(twin.value, twin.variable.type)
            case Return():
                twin.value = twin.value and self._stored(twin.value, self.function.result)
            case _:
                replace_children(twin, self._node)
        return twin

    def _node(self, node: Node) -> Node:
        return self._value(node) if isinstance(node, Expression) else self._statement(node)

    def _solved(self, node: Expression) -> Type:
        return self._inference.shapes.solved(node.type, self._flow.values.get(node), self.solution)

    def _stored(self, value: Expression, type_: Type) -> Expression:
        if isinstance(value, Aggregate):
            types = (
                [each.type for each in type_.fields]
                if isinstance(type_, Struct)
                else [type_.of] * len(value.values)
                if isinstance(type_, Array)
                else []
            )
            return replace(value, type=type_, values=list(map(self._stored, value.values, types)))
        if isinstance(type_, Pointer) and is_null(value):
            return Literal(type_, 0, place=value.place)
        return self._inference.fitted(self._value(value), type_)

    def _value(self, node: Expression) -> Expression:
        twin = copy.copy(node)
        match twin:
            case Use():
                twin.variable = self._variable(twin.variable)
                twin.type = self._solved(node) if self._flow.values[node] else twin.type
            case Aggregate():
                return self._stored(node, self._solved(node))
            case Assign(operator="="):
                twin.target = self._value(twin.target)
                twin.type = twin.target.type
                twin.value = self._stored(twin.value, twin.type)
            case Conditional():
                twin.type, twin.condition = self._solved(node), self._value(twin.condition)
                twin.then, twin.otherwise = (
                    self._stored(arm, twin.type) for arm in (twin.then, twin.otherwise)
                )
            case Call():
                assert isinstance(node, Call)
                spaces = (
                    simplified(self.solution.get(each.root(), GLOBAL)) for each in self._flow.calls[node]
                )
                callee = twin.function = self._inference.copy_of(twin.function, tuple(spaces))
                twin.type = callee.result if self._flow.values[node] else twin.type
                twin.arguments = list(
                    map(self._stored, twin.arguments, (each.type for each in callee.parameters))
                )
            case _:
                replace_children(twin, self._node)
                return self._retyped(twin, node)
        return twin

    def _retyped(self, twin: Expression, node: Expression) -> Expression:
        match twin:
            case Member(base=Expression(Struct() as variant)):
                assert isinstance(node, Member) and isinstance(node.base.type, Struct)
                twin.field = variant.fields[node.base.type.fields.index(node.field)]
            case Binary(_, operator, Expression(Pointer()), Expression(Pointer())) if operator != ",":
                self._make_comparable(twin)
            case Convert() if is_address_number(twin) and node not in self._flow.round_trips:
                assert isinstance(twin.operand.type, Pointer)
                self._inference.hidden_spaces.add(twin.operand.type.space)
                if self._inference.unseen == MIXED:
                    twin.operand = convert(twin.operand, replace(twin.operand.type, space=None))
        if not self._flow.values[node]:
            return twin
        twin.type = self._solved(node)
        match twin:
            case Member():
                twin.type = twin.field.type
            case (
                Index(base=Expression(Array(type_) | Pointer(type_)))
                | Dereference(pointer=Expression(Pointer(type_)))
            ):
                twin.type = type_
            case (
                Assign(target=source)
                | Step(target=source)
                | Binary(operator=",", right=source)
                | Unary(operand=source)
            ):
                twin.type = source.type
            case Binary():
                twin.type = (twin.left if isinstance(twin.left.type, Pointer) else twin.right).type
            case AddressOf(Pointer() as pointer, lvalue) | Convert(
                Pointer() as pointer, Expression(Array()) as lvalue
            ):
                twin.type = replace(pointer, space=space_of(lvalue))
            case Convert(Pointer() as pointer, Expression(Pointer(space=space))) | Intrinsic(
                Pointer() as pointer, _, [Expression(Pointer(space=space)), *_]
            ):
                twin.type = replace(pointer, space=space)
        return Literal(twin.type, 0, place=twin.place) if is_null(twin) else twin

    def _make_comparable(self, node: Binary) -> None:
        left, right = node.left.type, node.right.type
        assert isinstance(left, Pointer) and isinstance(right, Pointer)
        common = right if is_null(node.left) else left
        if left.space != right.space and not is_null(node.left) and not is_null(node.right):
            common = replace(left, space=None)
        if left.space != right.space or left.to != right.to:
            node.left, node.right = (self._inference.fitted(each, common) for each in (node.left, node.right))
