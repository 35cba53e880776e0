"""Loads, stores, atomics and fences. A hint for the cache is dropped, unless it makes a value fresh."""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.types import INT32, VOID
from porter.ir.walking import clone
from porter.passes.assembly import values as v
from porter.passes.assembly.machine import Handler, Machine
from porter.passes.assembly.syntax import Instruction, elements
from porter.passes.building import assign

_SCOPES = {"cta": "_block", "gl": "", "gpu": "", "sys": "_system"}
_ORDERS = ("relaxed", "acquire", "release", "acq_rel", "sc")
_ATOMICS = {name.lower(): f"atomic{name}" for name in "Add And CAS Dec Exch Inc Max Min Or Xor".split()}


def _drop_hints(i: Instruction) -> None:
    hints = ("global", "weak", "nc", "ca", "cs", "lu", "wb")
    i.take(*(modifier for modifier in i.modifiers if modifier.startswith("L1::")))
    i.take(*(modifier for modifier in i.modifiers if modifier.startswith("L2::") and "hint" not in modifier))
    i.modifiers = [modifier for modifier in i.modifiers if modifier not in hints]


def _fence_for(m: Machine, scope: str) -> None:
    m.emit(v.intrinsic(f"__threadfence{_SCOPES[scope or 'gpu']}", VOID))


def _cells(m: Machine, i: Instruction, address: str, names: list[str], is_fresh: bool) -> list[n.Expression]:
    if len(names) != int(i.take("v2", "v4")[1:] or 1):
        raise i.unknown()
    pointer = m.pointer(address, i.type, writes=i.opcode == "st", volatile=is_fresh)
    if len(names) == 1:
        return [n.Dereference(i.type, pointer)]
    pointer = m.keep("address", pointer)
    return [n.Index(i.type, clone(pointer), v.cast(at, INT32)) for at in range(len(names))]


def _load(m: Machine, i: Instruction) -> None:
    _drop_hints(i)
    order, scope = i.take("volatile", "cg", "cv", "relaxed", "acquire"), i.take(*_SCOPES)
    targets, address = i.expect(2)
    cells = _cells(m, i, address, elements(targets), bool(order))
    if len(cells) > 1:
        cells = [m.keep(f"element{at}", cell) for at, cell in enumerate(cells)]
    for target, cell in zip(elements(targets), cells, strict=True):
        m.write(target, cell)
    if order == "acquire":
        _fence_for(m, scope)


def _store(m: Machine, i: Instruction) -> None:
    _drop_hints(i)
    order, scope = i.take("volatile", "cg", "wt", "relaxed", "release"), i.take(*_SCOPES)
    address, sources = i.expect(2)
    if order == "release":
        _fence_for(m, scope)
    cells = _cells(m, i, address, elements(sources), bool(order))
    values = [m.read(source, i.type) for source in elements(sources)]
    if len(values) > 1:
        values = [m.keep(f"element{at}", value) for at, value in enumerate(values)]
    for cell, value in zip(cells, values, strict=True):
        m.emit(assign(cell, value))


def _atomic(m: Machine, i: Instruction) -> None:
    _drop_hints(i)
    order, scope, operation = i.take(*_ORDERS), i.take(*_SCOPES), i.require(*_ATOMICS)
    has_result = i.opcode == "atom"
    address, *operands = i.expect(2 + has_result + (operation == "cas"))[has_result:]
    type_ = i.type if operation in ("min", "max") or v.is_float(i.type) else v.unsigned(i.type)
    if order in ("release", "acq_rel"):
        _fence_for(m, scope)
    arguments = m.pointer(address, type_, writes=True), *(m.read(operand, type_) for operand in operands)
    update = v.intrinsic(_ATOMICS[operation], type_, *arguments)
    if has_result:
        m.give(i, update)
    else:
        m.emit(update)
    if order in ("acquire", "acq_rel"):
        _fence_for(m, scope)


def _fence(m: Machine, i: Instruction) -> None:
    i.take(*_ORDERS)
    _fence_for(m, i.require(*_SCOPES))


def _prefetch(m: Machine, i: Instruction) -> None:
    i.modifiers.clear()


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("ld", "ldu"), _load),
    **dict.fromkeys(("atom", "red"), _atomic),
    **dict.fromkeys(("membar", "fence"), _fence),
    **dict.fromkeys(("prefetch", "prefetchu"), _prefetch),
    "st": _store,
}
