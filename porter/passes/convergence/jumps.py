"""Replaces jumps by a flag that the code after them tests."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from porter.ir import nodes as n
from porter.ir.reporting import Unsupported
from porter.ir.types import BOOL, Void
from porter.ir.walking import Node, children, walk
from porter.passes.building import use
from porter.passes.convergence.building import Flag, assign, in_place_of, negated, truth, when, zero
from porter.passes.convergence.codes import TANGLED

Jump = n.Return | n.Break | n.Continue


def jumps_out_of(statement: n.Statement) -> Iterator[Jump]:
    if isinstance(statement, Jump):
        yield statement
    for child in children(statement):
        for jump in jumps_out_of(child) if isinstance(child, n.Statement) else ():
            is_caught = isinstance(statement, n.Switch) and isinstance(jump, n.Break)
            if isinstance(jump, n.Return) or not (is_caught or isinstance(statement, n.Loop)):
                yield jump


class Remover:
    """Each of `jumps` leads to the end of the statements that `remove` is given."""

    def __init__(self, jumps: Collection[n.Statement], flag: Flag, result: n.Variable | None = None) -> None:
        self.jumps, self.flag, self.result = set(jumps), flag, result

    def _has_jump(self, statement: n.Statement) -> bool:
        return not self.jumps.isdisjoint(walk(statement))

    def remove(self, statements: list[n.Statement], *, is_read_later: bool) -> list[n.Statement]:
        for index, statement in enumerate(statements):
            if not self._has_jump(statement):
                continue
            rest = statements[index + 1 :]
            # Shared variables belong at the top of a kernel, and a `goto` may pass a bare declaration.
            lifted = [other for other in rest if isinstance(other, n.Declare) and self._is_lifted(other)]
            rest = [other for other in rest if other not in lifted]
            rest = self.remove(rest, is_read_later=is_read_later)
            changed = self._change(statement, is_read_later=is_read_later or bool(rest))
            if rest:
                changed.append(when(use(self.flag), rest))
            return [*statements[:index], *lifted, *changed]
        return statements

    def _is_lifted(self, declaration: n.Declare) -> bool:
        is_passed = declaration.value is None and any(isinstance(jump, n.Goto) for jump in self.jumps)
        return is_passed or declaration.variable.space == "shared"

    def _change(self, statement: n.Statement, *, is_read_later: bool) -> list[n.Statement]:
        if statement in self.jumps:
            return self._instead_of(statement, is_read_later=is_read_later)
        if isinstance(statement, n.Loop | n.Switch):
            self._break_out(statement.body)
        else:
            for block in _blocks_of(statement):
                block.statements = self.remove(block.statements, is_read_later=is_read_later)
        return [statement]

    def _instead_of(self, jump: n.Statement, *, is_read_later: bool) -> list[n.Statement]:
        instead: list[n.Statement] = []
        if isinstance(jump, n.Return) and jump.value:
            instead.append(assign(self.result, jump.value) if self.result else n.Evaluate(jump.value))
        if is_read_later:
            instead.append(assign(self.flag, truth(False)))
        return [in_place_of(jump, instead[0]), *instead[1:]] if instead else []

    def _break_out(self, block: n.Block) -> None:
        statements: list[n.Statement] = []
        for statement in block.statements:
            if statement in self.jumps:
                statements += [*self._instead_of(statement, is_read_later=True), n.Break()]
                continue
            statements.append(statement)
            if self._has_jump(statement):
                for inner in _blocks_of(statement):
                    self._break_out(inner)
                if isinstance(statement, n.Loop | n.Switch):
                    statements.append(when(negated(use(self.flag)), [n.Break()]))
        block.statements = statements

    def declare_and_remove(self, statements: list[n.Statement]) -> list[n.Statement]:
        """For a flag that nothing reads afterwards. It is declared just before it is first needed."""
        first = next((i for i, statement in enumerate(statements) if self._has_jump(statement)), None)
        if first is None:
            return statements
        changed = self.remove(statements[first:], is_read_later=False)
        declaration = n.Declare(self.flag, truth(True))
        start = next((i for i, statement in enumerate(changed) if not isinstance(statement, n.Declare)), 0)
        match changed[start : start + 1]:
            case [
                n.If(
                    then=n.Block(statements=[n.Evaluate(expression=n.Assign(target=n.Use() as target))]),
                    otherwise=None,
                ) as test
            ] if target.variable is self.flag:
                declaration.value = negated(test.condition)
                in_place_of(test.then.statements[0], declaration)
                changed[start] = in_place_of(test, declaration)
            case _:
                changed.insert(start, declaration)
        return [*statements[:first], *changed]


def _blocks_of(statement: n.Statement) -> list[n.Block]:
    if isinstance(statement, n.Block):
        return [statement]
    return [child for child in children(statement) if isinstance(child, n.Block)]


def remove_returns(function: n.Function) -> None:
    result = None if isinstance(function.result, Void) else n.Variable("result", function.result)
    flag = Flag("active" if function.role == "kernel" else "running", BOOL)
    body = function.body
    body.statements = Remover(list(jumps_out_of(body)), flag, result).declare_and_remove(body.statements)
    if result:
        body.statements = [n.Declare(result, zero(result.type)), *body.statements, n.Return(use(result))]


def remove_continues(loop: n.Loop) -> None:
    continues = [jump for jump in jumps_out_of(loop.body) if isinstance(jump, n.Continue)]
    loop.body.statements = Remover(continues, Flag("in_turn", BOOL)).declare_and_remove(loop.body.statements)


def remove_gotos(function: n.Function, holders: set[Node]) -> None:
    """But for those that stay within a block that holds no meeting."""
    nodes = list(walk(function.body))
    for label in (node for node in nodes if isinstance(node, n.Label)):
        gotos = {node for node in nodes if isinstance(node, n.Goto) and node.label == label.name}
        blocks = [node for node in walk(function.body) if isinstance(node, n.Block)]
        around = [block for block in blocks if {label, *gotos} <= set(walk(block))][-1]
        if around not in holders and around in nodes:
            continue
        end = around.statements.index(label) if label in around.statements else 0
        before, after = around.statements[:end], around.statements[end + 1 :]
        if stray := gotos.difference(walk(n.Block(before))):
            message = "this `goto` leads backwards or into a block, in code with a barrier or warp function"
            raise Unsupported(TANGLED, message, next(node for node in nodes if node in stray).place)
        remover = Remover(gotos, Flag(f"before_{label.name}", BOOL))
        around.statements = remover.declare_and_remove(before) + after
