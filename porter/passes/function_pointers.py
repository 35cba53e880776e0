"""A function pointer becomes a number, and a call through one a switch over the functions that have one."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import (
    AddressOf,
    Block,
    Call,
    Case,
    Constant,
    Convert,
    Dereference,
    Evaluate,
    Expression,
    Function,
    FunctionAddress,
    IndirectCall,
    Intrinsic,
    Literal,
    Named,
    Return,
    Statement,
    Switch,
    Variable,
)
from porter.ir.reporting import Unsupported
from porter.ir.types import VOID, Place, Pointer, Reference, Scalar, Signature, Type
from porter.ir.walking import rewrite_expressions, walk
from porter.passes.building import call, helper, use
from porter.passes.codes import FUNCTION_POINTER
from porter.passes.retyping import replace_types, types_in
from porter.passes.rewriting import replace_expressions

_NUMBER = Scalar("unsigned", 8, "FunctionId")  # as large as a pointer, so that layouts stay


def lower_function_pointers(module: Module) -> None:
    if not any(isinstance(type_, Signature) for type_ in types_in(module.functions, module.globals)):
        return
    switches = _Switches(module)
    for function in module.functions:
        replace_expressions(function, lambda node, _: switches.lower(node))
    for each in module.globals:
        if each.value:
            each.value = switches.lower_initial_value(each.value)
    module.functions += switches.made.values()
    replace_types(module.functions, module.globals, _numbered)


def _numbered(type_: Type) -> Type:
    is_function = isinstance(type_.to if isinstance(type_, Pointer | Reference) else type_, Signature)
    # Inner types come first, so a pointer to a function arrives here still pointing to its signature.
    return _NUMBER if is_function and not isinstance(type_, Signature) else type_


def _signature(type_: Type) -> Signature | None:
    type_ = type_.to if isinstance(type_, Pointer) else type_
    return type_ if isinstance(type_, Signature) else None


class _Switches:
    def __init__(self, module: Module) -> None:
        self.made: dict[Signature, Function] = {}
        self._numbers: dict[Function, Constant] = {}
        trees = [*(each.body for each in module.functions), *(each.value for each in module.globals)]
        for node in (node for tree in trees if tree for node in walk(tree)):
            if isinstance(node, FunctionAddress) and node.function not in self._numbers:
                word = node.function.name if node.function.name.isidentifier() else "lambda"
                value = Literal(_NUMBER, len(self._numbers) + 1)
                self._numbers[node.function] = Constant(f"{word.upper()}_ID", value)

    def lower_initial_value(self, value: Expression) -> Expression:
        lowered = rewrite_expressions(
            value, lambda node: node if isinstance(node, IndirectCall) else self.lower(node)
        )
        assert isinstance(lowered, Expression)
        return lowered

    def lower(self, node: Expression) -> Expression:
        match node:
            case FunctionAddress():
                return Named(_NUMBER, self._numbers[node.function], place=node.place)
            case IndirectCall():
                return Call(node.type, self._switch(node), [node.pointer, *node.arguments], place=node.place)
            case Dereference(Signature(), pointer):
                return pointer
            case AddressOf(Pointer(Signature()), target):
                return target
            case Convert(Pointer(Signature()), operand) if operand.type in (node.type, _NUMBER):
                return operand
        if isinstance(node.type, Signature):
            node.type = Pointer(node.type)
        return node

    def _switch(self, node: IndirectCall) -> Function:
        pointer = node.pointer
        signature = _signature(pointer.type)
        if isinstance(pointer, Named):
            signature = next(
                _signature_of(each) for each, id_ in self._numbers.items() if id_ is pointer.constant
            )
        targets = [
            each for each in self._numbers if _signature_of(each) == signature and each.role != "kernel"
        ]
        if signature is None or not targets:
            message = "device code takes the address of no function that this pointer could name"
            raise Unsupported(FUNCTION_POINTER, message, node.place)
        if signature not in self.made:
            self.made[signature] = self._make(signature, targets, node.place)
        return self.made[signature]

    def _make(self, signature: Signature, targets: list[Function], place: Place | None) -> Function:
        chosen = Variable("function", _NUMBER)
        parameters = [Variable(each.name, each.type) for each in targets[0].parameters]
        cases: list[Statement] = []
        for target in targets:
            if target is targets[-1]:  # null, or a cast from another type, stops the kernel and falls through
                cases += [Case(None), Evaluate(Intrinsic(VOID, "__trap", place=place))]
            result = call(target, *map(use, parameters))
            cases.append(Case(Named(_NUMBER, self._numbers[target])))
            cases += [Evaluate(result), Return()] if signature.result == VOID else [Return(result)]
        body = Switch(use(chosen), Block(cases))
        return helper("call_function", signature.result, [chosen, *parameters], body)


def _signature_of(function: Function) -> Signature:
    return Signature(function.result, tuple(parameter.type for parameter in function.parameters))
