"""Turns inline PTX into ordinary statements and CUDA's intrinsics, so that no target has to know it."""

from __future__ import annotations

from porter.diagnostics import Kind
from porter.ir import nodes as n
from porter.ir.module import Module
from porter.ir.reporting import diagnose
from porter.ir.walking import Node, reachable, walk
from porter.passes.assembly import floats, integers, memory, threads
from porter.passes.assembly.machine import Context, Machine
from porter.passes.assembly.syntax import Instruction, Untranslatable, parse

UNKNOWN_PTX = Kind("P0554", "error", "write it in CUDA C++, or write this part by hand in the port")


def lower_assembly(module: Module) -> None:
    """Runs on source IR."""
    helpers: dict[str, n.Function] = {}
    with_carry = _reached_by_carry(module)
    for function in module.functions:
        context = Context(function, helpers, with_carry)
        for block in [node for node in walk(function.body) if isinstance(node, n.Block)]:
            if any(isinstance(statement, n.Assembly) for statement in block.statements):
                block.statements = [new for old in block.statements for new in _lowered(old, context)]
        if context.carry:
            function.body.statements.insert(0, n.Declare(context.carry, n.Literal(context.carry.type, 0)))
    module.functions[:0] = helpers.values()


def _reached_by_carry(module: Module) -> set[n.Assembly]:
    """The statements before which the carry flag was last set in their own function."""

    def sets_carry(node: Node) -> bool:
        return isinstance(node, n.Assembly) and ".cc" in node.template

    setters = {function for function in module.functions if any(map(sets_carry, walk(function.body)))}
    found: set[n.Assembly] = set()
    for function in setters:
        is_set = False
        for node in walk(function.body):
            if isinstance(node, n.Assembly) and is_set:
                found.add(node)
            if isinstance(node, n.Call) and not setters.isdisjoint(reachable(node.function)):
                is_set = False
            is_set = is_set or sets_carry(node)
    return found


def _lowered(statement: n.Statement, context: Context) -> list[n.Statement]:
    if not isinstance(statement, n.Assembly):
        return [statement]
    try:
        lowered = _translated(statement, context)
    except Untranslatable as reason:
        message = f"this inline PTX can't be ported: {reason}"
        lowered = [n.Refused(diagnose(UNKNOWN_PTX, message, statement.place))]
    if any(isinstance(new, n.Declare) for new in lowered) or (not lowered and statement.comments):
        lowered = [n.Block(lowered)]
    for node in (node for new in lowered for node in walk(new)):
        node.place = node.place or statement.place
    if lowered:
        lowered[0].comments, lowered[-1].trailing_comment = statement.comments, statement.trailing_comment
    return lowered


def _translated(statement: n.Assembly, context: Context) -> list[n.Statement]:
    instructions = parse(statement.template)
    machine = Machine(statement, instructions, context)
    for instruction in instructions:
        if instruction.opcode == ".reg":
            machine.declare(instruction)
            continue
        with machine.executing(instruction):
            _execute(machine, instruction)
    return machine.statements


def _execute(machine: Machine, instruction: Instruction) -> None:
    families = (memory, threads, floats if instruction.is_floating else integers)
    handler = next(filter(None, (family.HANDLERS.get(instruction.opcode) for family in families)), None)
    if handler is None:
        raise instruction.unknown()
    handler(machine, instruction)
    if instruction.modifiers:  # each handler takes those that it knows
        raise instruction.unknown()
