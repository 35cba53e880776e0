"""Small constructors of IR expressions that keep the tree simple."""

from __future__ import annotations

from porter.frontends.clang.codes import unsupported
from porter.ir import nodes
from porter.ir.nodes import Expression
from porter.ir.types import (
    BOOL,
    INT32,
    VOID,
    Array,
    Field,
    Pointer,
    Reference,
    Scalar,
    Signature,
    Struct,
    Type,
)
from porter.ir.walking import walk


def referent(type_: Type) -> Type:
    return type_.to if isinstance(type_, Reference) else type_


def use(variable: nodes.Variable) -> Expression:
    return nodes.Use(referent(variable.type), variable)


def member(base: Expression, field: Field) -> Expression:
    if isinstance(field.type, Array):
        base = lvalue(base)
    return nodes.Member(referent(field.type), base, field)


def element(array: Expression, index: int) -> Expression:
    assert isinstance(array.type, Array)
    return nodes.Index(array.type.of, array, nodes.Literal(INT32, index))


def dereference(pointer: Expression) -> Expression:
    assert isinstance(pointer.type, Pointer)
    if isinstance(pointer.type.to, Signature):
        return pointer
    if isinstance(pointer, nodes.AddressOf) and not pointer.type.volatile:
        return pointer.target
    return nodes.Dereference(pointer.type.to, pointer)


def address(target: Expression, const: bool = False, volatile: bool = False) -> Expression:
    if isinstance(target, nodes.Dereference):
        return target.pointer
    return nodes.AddressOf(Pointer(target.type, None, const, volatile), lvalue(target))


def reinterpret(target: Expression, type_: Type, const: bool = False, volatile: bool = False) -> Expression:
    """The object at the same address, as another type."""
    pointer = Pointer(type_, None, const, volatile)
    return nodes.Dereference(type_, nodes.Convert(pointer, address(target, const, volatile), True))


def convert(operand: Expression, type_: Type) -> Expression:
    if operand.type == type_:
        return operand
    if isinstance(type_, Pointer) and isinstance(operand, nodes.Literal) and operand.value == 0:
        return nodes.Literal(type_, 0, place=operand.place)
    if isinstance(type_, Struct | Array) or (isinstance(operand.type, Struct) and type_ != VOID):
        raise unsupported("this conversion between a class and another type")
    return nodes.Convert(type_, operand, place=operand.place)


def zero(type_: Type) -> Expression:
    if isinstance(type_, Struct | Array):
        return nodes.Aggregate(type_, [])
    if isinstance(type_, Scalar | Pointer):
        return nodes.Literal(type_, 0.0 if isinstance(type_, Scalar) and type_.kind == "float" else 0)
    return nodes.Convert(VOID, nodes.Literal(INT32, 0), True)


def assignment(target: Expression, value: Expression) -> nodes.Statement:
    return nodes.Evaluate(nodes.Assign(target.type, "=", target, value), place=value.place)


def call(function: nodes.Function, arguments: list[Expression]) -> Expression:
    return nodes.Call(referent(function.result), function, arguments)


def is_lvalue(expression: Expression) -> bool:
    match expression:
        case (
            nodes.Use()
            | nodes.Index()
            | nodes.Dereference()
            | nodes.Temporary()
            | nodes.Text()
            | nodes.Assign()
        ):
            return True
        case nodes.Member():
            return isinstance(expression.field.type, Reference) or is_lvalue(expression.base)
        case nodes.Step():
            return not expression.is_postfix
        case nodes.Binary():
            return expression.operator == "," and is_lvalue(expression.right)
        case nodes.Conditional():
            return is_lvalue(expression.then) and is_lvalue(expression.otherwise)
        case nodes.Call():
            return isinstance(expression.function.result, Reference)
        case nodes.IndirectCall(pointer=Expression(type=Pointer(to=Signature(result=Reference())))):
            return True
    return False


def lvalue(expression: Expression) -> Expression:
    return expression if is_lvalue(expression) else temporary(expression)


def temporary(value: Expression) -> Expression:
    return nodes.Temporary(value.type, value, place=value.place)


def rvalue(expression: Expression) -> Expression:
    return expression.value if isinstance(expression, nodes.Temporary) else expression


def truth(operand: Expression) -> Expression:
    return convert(operand, BOOL)


def is_repeatable(expression: Expression) -> bool:
    """Whether evaluating it twice, or not at all, makes no difference."""
    acting = (nodes.Assign, nodes.Step, nodes.Call, nodes.Intrinsic, nodes.Construct, nodes.IndirectCall)
    return not any(isinstance(node, acting) for node in walk(expression))


def counting_loop(count: int) -> tuple[nodes.Loop, nodes.Variable]:
    """A loop with an empty body, and the variable that counts from zero."""
    index = nodes.Variable("index", INT32)
    condition = nodes.Binary(BOOL, "<", use(index), nodes.Literal(INT32, count))
    step = nodes.Step(INT32, "++", use(index))
    return nodes.Loop("for", condition, nodes.Block(), [nodes.Declare(index, zero(INT32))], step), index
