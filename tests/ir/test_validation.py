import pytest

from porter.ir.module import Module
from porter.ir.nodes import (
    Assign,
    Block,
    Call,
    Conditional,
    Convert,
    Declare,
    Evaluate,
    Function,
    Literal,
    Return,
    Temporary,
    Use,
    Variable,
)
from porter.ir.types import BOOL, FLOAT32, INT32, VOID, Pointer, Reference
from porter.ir.validation import InvalidIR, validate

X = Variable("x", INT32)
TWICE = Literal(INT32, 1)
TO_GLOBAL, TO_SHARED = Pointer(INT32, "global"), Pointer(INT32, "shared")


def module_of(*statements):
    return Module("test", functions=[Function("f", VOID, [], Block(list(statements)))])


def one():
    return Literal(INT32, 1)


@pytest.mark.parametrize(
    ("statements", "fault"),
    [
        ([Declare(X, Literal(FLOAT32, 1.0))], "is not"),
        ([Return(one())], "is not"),
        ([Block([Declare(X)]), Evaluate(Use(INT32, X))], "not declared"),
        ([Declare(X), Declare(X)], "declared twice"),
        ([Evaluate(TWICE), Evaluate(TWICE)], "two places"),
        ([Evaluate(Call(VOID, Function("g", VOID, []), []))], "not in the module"),
    ],
)
def test_faults_at_any_stage(statements, fault):
    with pytest.raises(InvalidIR, match=fault):
        validate(module_of(*statements), "source")


def choice():
    return Conditional(INT32, Literal(BOOL, 1), Use(INT32, X), Use(INT32, X))


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        (Evaluate(Temporary(INT32, one())), "should be gone"),
        (Declare(Variable("r", Reference(INT32)), Use(INT32, X)), "should be gone"),
        (Declare(Variable("p", Pointer(INT32))), "no space"),
        (Declare(Variable("s", INT32, "shared")), "kernel's top"),
        (Evaluate(Assign(INT32, "=", choice(), one())), "no such lvalue"),
        (Evaluate(Convert(TO_SHARED, Literal(TO_GLOBAL, 0))), "changes the space"),
    ],
)
def test_what_only_source_ir_may_hold(statement, fault):
    module = module_of(Declare(X), statement)
    validate(module, "source")
    with pytest.raises(InvalidIR, match=fault):
        validate(module, "lowered")
