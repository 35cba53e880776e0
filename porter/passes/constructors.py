"""A constructor returns its object, or fills it in place if it may keep its address."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import (
    Aggregate,
    Assign,
    Block,
    Call,
    Construct,
    Declare,
    Evaluate,
    Expression,
    Function,
    Member,
    Return,
    Statement,
    Temporary,
    Use,
    Variable,
)
from porter.ir.reporting import Unsupported
from porter.ir.types import Reference, Struct, holds_pointers
from porter.ir.walking import Node, clone_function, replace_children, rewrite_expressions, walk
from porter.passes.building import binary, call, referred, use
from porter.passes.codes import SELF_POINTER
from porter.passes.escapes import Escapes
from porter.passes.lvalues import mentions, root_variables
from porter.passes.rewriting import Locals, replace_statements


def lower_constructors(module: Module) -> None:
    lowering = _Lowering()
    for function in module.functions:
        if any(isinstance(node, Construct) for node in walk(function.body)):
            lowering.lower(function)
    for each in module.globals:
        if each.value:
            value = rewrite_expressions(each.value, lowering.by_value)
            assert isinstance(value, Expression)
            each.value = value
    module.functions = [each for old in module.functions for each in (old, lowering.makers.get(old)) if each]


class _Lowering:
    def __init__(self) -> None:
        self.makers: dict[Function, Function] = {}
        self._escapes = Escapes()
        self._lowered: set[Function] = set()

    def lower(self, function: Function) -> None:
        if function not in self._lowered:
            self._lowered.add(function)
            replace_statements(function, lambda statement: self._statement(statement, function))

    def by_value(self, node: Expression) -> Expression:
        if not isinstance(node, Construct):
            return node
        if node.constructor not in self.makers:
            self.lower(node.constructor)
            self.makers[node.constructor] = _maker(node.constructor)
        return Call(node.type, self.makers[node.constructor], node.arguments, place=node.place)

    def _statement(self, statement: Statement, function: Function) -> list[Statement]:
        new = Locals()
        result = [statement]
        match statement:
            case Declare(variable, Construct() as made) if not isinstance(variable.type, Reference):
                if not made.constructor.body.statements and not made.arguments:
                    statement.value = None
                elif self._keeps_this(made):
                    statement.value, variable.const = None, False
                    result.append(Evaluate(_in_place(made, use(variable))))
            case Evaluate(Assign(_, "=", target, Construct() as made)) if _initialises(function, target):
                if self._keeps_this(made) and (
                    holds_pointers(made.type) or not mentions(made, function.parameters[0])
                ):
                    statement.expression = _in_place(made, target)

        def visit(node: Node) -> Node:
            if isinstance(node, Block):
                return node
            if (
                isinstance(node, Temporary)
                and isinstance(node.value, Construct)
                and self._keeps_this(node.value)
            ):
                held = new.new("object", node.type)
                return binary(visit_operands(_in_place(node.value, use(held))), ",", use(held))
            if isinstance(node, Construct) and holds_pointers(node.type) and self._keeps_this(node):
                message = "this object may point into itself, and would be copied here"
                raise Unsupported(SELF_POINTER, message, node.place)
            replace_children(node, visit)
            return self.by_value(node) if isinstance(node, Construct) else node

        def visit_operands(node: Call) -> Call:
            replace_children(node, visit)
            return node

        for each in result:
            visit(each)
        return [*new.declarations, *result]

    def _keeps_this(self, made: Construct) -> bool:
        self.lower(made.constructor)
        return self._escapes.may_escape(made.constructor, made.constructor.parameters[0])


def _initialises(function: Function, target: Expression) -> bool:
    return function.role == "constructor" and function.parameters[0] in root_variables(target)


def _in_place(made: Construct, target: Expression) -> Call:
    return call(made.constructor, target, *made.arguments)


def _maker(constructor: Function) -> Function:
    maker = clone_function(constructor)
    this = maker.parameters.pop(0)
    this.type = maker.result = referred(this.type)
    this.const = False
    maker.name, maker.role = "make", "method"
    statements = maker.body.statements
    if (whole := _whole_value(this, statements)) is not None:
        maker.body.statements = [Return(whole)]
        return maker
    for node in walk(maker.body):
        if isinstance(node, Return):
            node.value = use(this)
    first = _whole_value(this, statements[:1]) if statements else None
    maker.body.statements = [Declare(this, first), *statements[bool(first) :], Return(use(this))]
    return maker


def _whole_value(this: Variable, statements: list[Statement]) -> Expression | None:
    """The object as one expression, if the constructor only sets it, or each of its fields in turn."""
    struct = this.type
    assert isinstance(struct, Struct)
    assignments = []
    for statement in statements:
        if statement.comments or statement.trailing_comment or not isinstance(statement, Evaluate):
            return None
        step = statement.expression
        if not isinstance(step, Assign) or step.operator != "=" or mentions(step.value, this):
            return None
        assignments.append(step)
    match assignments:
        case [Assign(target=Use(variable=variable), value=value)] if variable is this:
            return value
    fields = [
        target.field if isinstance(target.base, Use) and target.base.variable is this else None
        for step in assignments
        if isinstance(target := step.target, Member)
    ]
    if struct.is_union or len(fields) != len(assignments) or fields != struct.fields:
        return None
    return Aggregate(struct, [step.value for step in assignments])
