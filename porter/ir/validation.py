"""Checks that a module keeps the IR's rules. A fault here is porter's own, never the user's."""

from __future__ import annotations

from typing import Literal as OneOf
from typing import get_args

from porter.ir.module import Module
from porter.ir.nodes import (
    AddressOf,
    Aggregate,
    Assembly,
    Assign,
    Binary,
    Block,
    Call,
    Conditional,
    Construct,
    Convert,
    Declare,
    Dereference,
    Expression,
    Function,
    FunctionAddress,
    Index,
    IndirectCall,
    Loop,
    Member,
    Refused,
    Return,
    Step,
    Temporary,
    Text,
    Use,
    Variable,
)
from porter.ir.types import VOID, Array, Pointer, Reference, Scalar, Signature, Struct, Type
from porter.ir.walking import Node, children, walk

# Each lacks what the ones before it lack, and: `direct`, assembly and function pointers; `constructed`,
# constructors and bit-fields; `plain`, references, temporaries and C++'s lvalues; `lowered`, open spaces.
Stage = OneOf["source", "direct", "constructed", "plain", "lowered"]

_GONE: dict[type, Stage] = {
    Assembly: "direct",
    FunctionAddress: "direct",
    IndirectCall: "direct",
    Signature: "direct",
    Construct: "constructed",
    Temporary: "plain",
    Reference: "plain",
}
_SAME_TYPED_OPERATORS = frozenset("+ - * / % & | ^ == != < <= > >=".split())


class InvalidIR(Exception):
    pass


def validate(module: Module, stage: Stage, after: str = "") -> None:
    """`after` names the pass that ran last, for the message."""
    validator = _Validator(module, stage)
    for function in module.functions:
        try:
            validator.check_function(function)
        except InvalidIR as fault:
            when = f" after the pass for {after}" if after else ""
            raise InvalidIR(f"invalid {stage} IR in {function.name}{when}: {fault}") from None


def _require(holds: object, rule: str, subject: object) -> None:
    if not holds:
        place = getattr(subject, "place", None)
        where = f" at byte {place.start} of {place.path}" if place else ""
        raise InvalidIR(f"{rule}{where}: {repr(subject)[:600]}")


def _is_c_lvalue(node: Expression) -> bool:
    if isinstance(node, Member):
        return _is_c_lvalue(node.base)
    return isinstance(node, Use | Dereference | Index | Text)


class _Validator:
    def __init__(self, module: Module, stage: Stage) -> None:
        self._module = module
        self._passed = get_args(Stage)[: get_args(Stage).index(stage) + 1]
        self._gone = tuple(kind for kind, since in _GONE.items() if since in self._passed)
        self._is_lowered = stage == "lowered"
        self._functions = set(module.functions)
        self._globals = {each.variable for each in module.globals}
        self._nodes: set[Node] = set()
        self._declared: set[Variable] = set()
        self._structs: set[Struct] = set()

    def check_function(self, function: Function) -> None:
        self._function = function
        self._check_type(function.result, function)
        for parameter in function.parameters:
            self._check_declared(parameter)
        self._check(function.body, set(function.parameters))
        for kernel in self._module.kernels:
            if self._is_lowered and kernel.function is function:
                _require(len(kernel.arguments) == len(function.parameters), "an argument is missing", kernel)

    def _check_declared(self, variable: Variable) -> None:
        is_per_kernel = variable.space == "shared" and not self._is_lowered  # each declares its helpers'
        _require(is_per_kernel or variable not in self._declared, "a variable is declared twice", variable)
        self._declared.add(variable)
        self._check_type(variable.type, variable)

    def _check_type(self, type_: Type, subject: object) -> None:
        _require(not isinstance(type_, self._gone), "this kind of type should be gone", subject)
        match type_:
            case Pointer():
                _require(type_.space or not self._is_lowered, "a pointer has no space", subject)
                self._check_type(type_.to, subject)
            case Array():
                self._check_type(type_.of, subject)
            case Struct() if type_ not in self._structs:
                self._structs.add(type_)
                for field in type_.fields:
                    _require(
                        not field.bits or "constructed" not in self._passed, "a bit-field is left", field
                    )
                    self._check_type(field.type, field)

    def _check(self, node: Node, visible: set[Variable]) -> None:
        _require(node not in self._nodes, "a node is in two places", node)
        self._nodes.add(node)
        _require(not isinstance(node, self._gone), "this kind of node should be gone", node)
        visible = set(visible) if isinstance(node, Block | Loop) else visible
        if isinstance(node, Declare):
            self._check_declared(node.variable)
            visible.add(node.variable)
        parts = list(children(node))
        if isinstance(node, Loop):
            parts.sort(key=lambda part: part not in node.setup)
        for part in parts:
            self._check(part, visible)
        if isinstance(node, Expression):
            _require(not isinstance(node.type, Reference), "an expression is a reference", node)
            if not isinstance(node.type, Scalar):
                self._check_type(node.type, node)
            self._check_operands(node)
            if "plain" in self._passed:
                self._check_c(node)
        match node:
            case Use() if node.variable not in visible:
                _require(self._is_in_reach(node.variable), "a variable is not declared", node)
            case Declare():
                if node.value and not isinstance(node.value, Text):
                    self._agree(node.value.type, node.variable.type, node)
                if self._is_lowered and node.variable.space != "private":
                    is_outermost = self._function.role == "kernel" and node in self._function.body.statements
                    _require(is_outermost, "shared memory is declared below a kernel's top", node)
            case Return():
                self._agree(node.value.type if node.value else VOID, self._function.result, node)

    def _is_in_reach(self, variable: Variable) -> bool:
        if variable in self._globals:
            return not self._is_lowered or variable.space == "constant"
        is_lambdas = variable.space == "shared" and not self._is_lowered  # which needs no capture
        return is_lambdas or any(isinstance(node, Refused) for node in walk(self._function.body))

    def _agree(self, first: Type, second: Type, node: Node) -> None:
        _require(
            self._are_alike(first, second), f"{first} is not {second}", node
        ) if first != second else None

    def _are_alike(self, first: Type, second: Type) -> bool:
        """Qualifiers may differ, and so may the length of an array that leaves it open."""
        first, second = (each.to if isinstance(each, Reference) else each for each in (first, second))
        match first, second:
            case Pointer(), Pointer():
                same_space = first.space == second.space or not self._is_lowered
                return same_space and self._are_alike(first.to, second.to)
            case Array(), Array():
                same_length = first.length == second.length or None in (first.length, second.length)
                return same_length and self._are_alike(first.of, second.of)
        return first == second

    def _check_operands(self, node: Expression) -> None:
        match node:
            case Use():
                self._agree(node.type, node.variable.type, node)
            case Member():
                _require(
                    isinstance(node.base.type, Struct) and node.field in node.base.type.fields,
                    "no such field",
                    node,
                )
                self._agree(node.type, node.field.type, node)
            case (
                Index(base=Expression(Array(held) | Pointer(held)))
                | Dereference(pointer=Expression(Pointer(held)))
            ):
                self._agree(node.type, held, node)
            case AddressOf(Pointer(held), target):
                self._agree(target.type, held, node)
            case Index() | Dereference() | AddressOf():
                _require(False, "a pointer is needed", node)
            case Assign(operator="=") if not isinstance(node.value, Text):
                self._agree(node.value.type, node.target.type, node)
            case Binary(_, operator, Expression(Scalar()), Expression(Scalar())) if (
                operator in _SAME_TYPED_OPERATORS
            ):
                self._agree(node.left.type, node.right.type, node)
            case Conditional():
                self._agree(node.then.type, node.type, node)
                self._agree(node.otherwise.type, node.type, node)
            case Aggregate(Struct() as struct):
                _require(len(node.values) <= len(struct.fields), "too many values", node)
                for value, field in zip(node.values, struct.fields, strict=False):
                    if not isinstance(value, Text):
                        self._agree(value.type, field.type, node)
            case Call():
                _require(node.function in self._functions, "the callee is not in the module", node)
                _require(len(node.arguments) == len(node.function.parameters), "an argument is missing", node)
                for argument, parameter in zip(node.arguments, node.function.parameters, strict=True):
                    self._agree(argument.type, parameter.type, argument)
                self._agree(node.type, node.function.result, node)

    def _check_c(self, node: Expression) -> None:
        match node:
            case Assign() | Step() | AddressOf():
                _require(_is_c_lvalue(node.target), "C has no such lvalue", node)
                _require(not isinstance(node.type, Array), "an array is assigned", node)
            case Convert(Pointer(space=after), Expression(Pointer(space=before))) if self._is_lowered:
                _require(before == after, "a cast changes the space", node)
