"""Rewrites statements until the only divergent thing around a meeting is an `if`."""

from __future__ import annotations

from functools import reduce

from porter.ir import nodes as n
from porter.ir.reporting import Unsupported
from porter.ir.types import BOOL, Void
from porter.ir.walking import Node, clone, replace_children, walk
from porter.passes.building import use
from porter.passes.convergence import jumps
from porter.passes.convergence.building import (
    Flag,
    assign,
    both,
    constant_value,
    in_place_of,
    negated,
    truth,
    when,
    zero,
)
from porter.passes.convergence.codes import TANGLED
from porter.passes.convergence.meetings import (
    ANY_IN_BLOCK,
    ANY_IN_STEP,
    SHUFFLES,
    Meetings,
    voting_flag,
)
from porter.passes.convergence.planning import Plan


def reshape(function: n.Function, plan: Plan, meetings: Meetings) -> None:
    """One round. The plan is then out of date, and the next may ask for more."""
    if any(isinstance(jump, n.Return) for jump in plan.skipping):
        jumps.remove_returns(function)
        return
    reshaper = _Reshaper(plan, meetings)
    for block in reversed([node for node in walk(function.body) if isinstance(node, n.Block)]):
        block.statements = [new for old in block.statements for new in reshaper.statement(old)]


class _Reshaper:
    def __init__(self, plan: Plan, meetings: Meetings) -> None:
        self.plan, self.meetings = plan, meetings

    def statement(self, statement: n.Statement) -> list[n.Statement]:
        if isinstance(statement, n.Loop) and statement in self.plan.holders:
            skips = self.plan.skipping.intersection(jumps.jumps_out_of(statement.body))
            if any(isinstance(jump, n.Continue) for jump in skips):
                jumps.remove_continues(statement)
                return [statement]
        if statement not in self.plan.awkward:
            return [statement]
        if isinstance(statement, n.Loop):
            statements = self._loop(statement)
        elif isinstance(statement, n.Switch) and statement.subject not in self.plan.holders:
            statements = _as_branches(statement)
        else:
            statements = self._with_meetings_apart(statement)
        in_place_of(statement, statements[0])
        return statements

    def _with_meetings_apart(self, statement: n.Statement) -> list[n.Statement]:
        before: list[n.Statement] = []
        if isinstance(statement, n.Evaluate):
            self._evaluate(statement.expression, before)
            return before
        if isinstance(statement, n.Return) and statement.value and isinstance(statement.value.type, Void):
            self._evaluate(statement.value, before)
            statement.value = None
        replace_children(statement, lambda child: self._hoisted(child, before))
        return [*before, statement]

    def _evaluate(self, expression: n.Expression, out: list[n.Statement]) -> None:
        """For its effects alone."""
        match expression:
            case _ if expression not in self.plan.holders:
                if not isinstance(expression, n.Use | n.Literal):
                    out.append(n.Evaluate(expression))
            case n.Convert():
                self._evaluate(expression.operand, out)
            case n.Binary(operator=","):
                self._evaluate(expression.left, out)
                self._evaluate(expression.right, out)
            case n.Conditional():
                then, otherwise = n.Block(), n.Block()
                out.append(n.If(self._value(expression.condition, out), then, otherwise))
                self._evaluate(expression.then, then.statements)
                self._evaluate(expression.otherwise, otherwise.statements)
            case n.Call() | n.Intrinsic():
                replace_children(expression, lambda child: self._hoisted(child, out))
                out.append(n.Evaluate(expression))
            case _:
                self._evaluate_rest(self._value(expression, out), out)

    @staticmethod
    def _evaluate_rest(rest: n.Expression, out: list[n.Statement]) -> None:
        if not isinstance(rest, n.Use):
            out.append(n.Evaluate(rest))

    def _hoisted(self, node: Node, out: list[n.Statement]) -> Node:
        return self._value(node, out) if isinstance(node, n.Expression) else node

    def _value(self, expression: n.Expression, out: list[n.Statement]) -> n.Expression:
        """The expression without its meetings, which go to `out`."""
        holders = self.plan.holders
        match expression:
            case _ if expression not in holders:
                return expression
            case n.Binary(operator=","):
                self._evaluate(expression.left, out)
                return self._value(expression.right, out)
            case n.Binary(operator="&&" | "||") if expression.right in holders:
                holds = n.Variable("holds", BOOL)
                out.append(n.Declare(holds, self._value(expression.left, out)))
                is_open = use(holds) if expression.operator == "&&" else negated(use(holds))
                out.append(n.If(is_open, self._setting(holds, expression.right)))
                return use(holds)
            case n.Conditional(then=then, otherwise=otherwise) if then in holders or otherwise in holders:
                chosen = n.Variable("chosen", expression.type)
                condition = self._value(expression.condition, out)
                out.append(n.Declare(chosen, zero(chosen.type)))
                out.append(n.If(condition, self._setting(chosen, then), self._setting(chosen, otherwise)))
                return use(chosen)
        replace_children(expression, lambda child: self._hoisted(child, out))
        if not self.meetings.is_one(expression):
            return expression
        variable = n.Variable(_name_for(expression), expression.type)
        out.append(n.Declare(variable, expression))
        return use(variable)

    def _setting(self, variable: n.Variable, value: n.Expression) -> n.Block:
        block = n.Block()
        block.statements.append(assign(variable, self._value(value, block.statements)))
        return block

    def _loop(self, loop: n.Loop) -> list[n.Statement]:
        plan = self.plan
        if any(statement in plan.guarded or statement in plan.awkward for statement in loop.setup):
            setup, loop.setup = loop.setup, []
            return [*setup, loop]
        flag = voting_flag(loop)
        if isinstance(flag, Flag):
            _remove_breaks(loop, flag)
            return [loop]
        if loop.condition in plan.holders or loop.step in plan.holders:
            self._move_header_into_body(loop)
            return [loop]
        return self._with_vote(loop)

    def _move_header_into_body(self, loop: n.Loop) -> None:
        if loop.step in self.plan.holders:
            _move_step_into_body(loop)
        if loop.condition in self.plan.holders and loop.condition:
            test = when(negated(loop.condition), [n.Break()])
            if loop.form == "do":
                jumps.remove_continues(loop)
                loop.body.statements.append(test)
            else:
                loop.body.statements.insert(0, test)
            loop.form, loop.condition = ("for", None) if loop.form == "for" else ("while", truth(True))

    def _with_vote(self, loop: n.Loop) -> list[n.Statement]:
        """Threads that have left the loop idle in it, until all have."""
        flag = Flag("looping", BOOL)
        jumps.remove_continues(loop)
        if loop not in self.plan.harmless_steps:
            _move_step_into_body(loop)
        _remove_breaks(loop, flag)
        loop.body.statements = [when(use(flag), loop.body.statements)]
        goes_on: n.Expression = use(flag)
        if loop.condition and not constant_value(loop.condition):
            goes_on = n.Assign(BOOL, "=", use(flag), both(use(flag), loop.condition))
        vote = ANY_IN_BLOCK if self.meetings.has_barrier(loop) else ANY_IN_STEP
        loop.condition, loop.unroll = n.Intrinsic(BOOL, vote, [goes_on]), None
        if loop.form == "for" and not loop.setup and not loop.step:
            loop.form = "while"
        return [n.Declare(flag, truth(True)), loop]


def _move_step_into_body(loop: n.Loop) -> None:
    if loop.step:
        jumps.remove_continues(loop)
        loop.body.statements.append(n.Evaluate(loop.step))
        loop.step = None


def _remove_breaks(loop: n.Loop, flag: Flag) -> None:
    breaks = [jump for jump in jumps.jumps_out_of(loop.body) if isinstance(jump, n.Break)]
    loop.body.statements = jumps.Remover(breaks, flag).remove(loop.body.statements, is_read_later=True)


def _name_for(meeting: n.Expression) -> str:
    if isinstance(meeting, n.Call):
        return f"{meeting.function.name.strip('_')}_result"
    assert isinstance(meeting, n.Intrinsic)
    if meeting.name in SHUFFLES:
        return "shuffled"
    return "reduced" if meeting.name.startswith("__reduce") else "vote"


def _as_branches(switch: n.Switch) -> list[n.Statement]:
    """One `if` for each run of labels. Its flag stays set in the threads that fall through."""
    cases = [statement for statement in switch.body.statements if isinstance(statement, n.Case)]
    inner = {case for node in walk(switch.body) if isinstance(node, n.Switch) for case in walk(node)}
    if any(
        isinstance(node, n.Case) and node not in inner and node not in cases for node in walk(switch.body)
    ):
        message = "this `switch` has a label inside another statement, and a barrier or warp function"
        raise Unsupported(TANGLED, message, switch.place)
    subject = n.Variable("subject", switch.subject.type)

    def selects(case: n.Case) -> n.Expression:
        if case.value:
            return n.Binary(BOOL, "==", use(subject), clone(case.value))
        return reduce(both, [negated(selects(other)) for other in cases if other.value] or [truth(True)])

    out: list[n.Statement] = [n.Declare(subject, switch.subject)]
    sections: list[tuple[list[n.Case], list[n.Statement]]] = []
    for statement in switch.body.statements:
        if isinstance(statement, n.Case):
            if not sections or sections[-1][1]:
                sections.append(([], []))
            sections[-1][0].append(statement)
        elif isinstance(statement, n.Declare) and statement.value is None:
            out.append(statement)
        elif sections:
            sections[-1][1].append(statement)
    falling: list[n.Expression] = []
    for labels, statements in sections:
        flag = Flag("in_case", BOOL)
        ways_in = [*falling, *map(selects, labels)]
        out.append(in_place_of(labels[0], n.Declare(flag, reduce(_either, ways_in))))
        statements = [inner for outer in statements for inner in _opened(outer)]
        falls = not statements or not isinstance(statements[-1], jumps.Jump)
        breaks = [jump for jump in jumps.jumps_out_of(n.Block(statements)) if isinstance(jump, n.Break)]
        out.append(when(use(flag), jumps.Remover(breaks, flag).remove(statements, is_read_later=falls)))
        falling = [use(flag)] if falls else []
    return out


def _opened(statement: n.Statement) -> list[n.Statement]:
    is_bare = isinstance(statement, n.Block) and not (statement.comments or statement.closing_comments)
    return statement.statements if isinstance(statement, n.Block) and is_bare else [statement]


def _either(left: n.Expression, right: n.Expression) -> n.Expression:
    return n.Binary(BOOL, "||", left, right)
