"""Barriers, exchanges within a warp, and the instructions that pause or end a thread."""

from __future__ import annotations

from porter.ir import nodes as n
from porter.ir.types import BOOL, INT32, UINT32, VOID
from porter.passes.assembly import values as v
from porter.passes.assembly.machine import Handler, Machine, lane
from porter.passes.assembly.syntax import Instruction, Untranslatable

_SHUFFLES = {
    "idx": "__shfl_sync",
    "up": "__shfl_up_sync",
    "down": "__shfl_down_sync",
    "bfly": "__shfl_xor_sync",
}


def _members(m: Machine, i: Instruction) -> n.Expression:
    """Removes the mask, which is the last operand of a `.sync` form."""
    if i.take("sync") and i.operands:
        return m.read(i.operands.pop(), UINT32)
    return v.intrinsic("__activemask", UINT32)


def _barrier(m: Machine, i: Instruction) -> None:
    if i.take("warp"):
        m.emit(v.intrinsic("__syncwarp", VOID, _members(m, i)))
        return
    i.require("sync")
    i.take("cta")
    i.take("aligned")
    if len(i.operands) != 1 or v.constant(m.read(i.operands[0], UINT32)) is None:
        raise Untranslatable("it has a barrier for part of a block")
    m.emit(v.intrinsic("__syncthreads", VOID))


def _shuffle(m: Machine, i: Instruction) -> None:
    mode, mask = i.require(*_SHUFFLES), _members(m, i)
    value, offset, packed = m.sources(i, UINT32, UINT32, UINT32)
    width = _width(v.constant(packed), mode)
    offset = v.compute(offset, "&", 31) if v.constant(offset) not in range(32) else offset
    target, _, predicate = (name.strip() for name in i.operands[0].partition("|"))
    if predicate:
        within = v.compute(lane(), "&", width - 1)
        in_range = {
            "idx": v.cast(1, BOOL),
            "up": v.compute(within, ">=", offset),
            "down": v.compute(v.compute(within, "+", offset), "<", width),
            "bfly": v.compute(v.compute(lane(), "^", offset), "<=", v.compute(lane(), "|", width - 1)),
        }
        m.write(predicate, in_range[mode])
    offset = v.cast(offset, UINT32 if mode in ("up", "down") else INT32)
    m.write(target, v.intrinsic(_SHUFFLES[mode], UINT32, mask, value, offset, v.cast(width, INT32)))


def _width(packed: int | None, mode: str) -> int:
    """Of the segments that a shuffle's third source describes."""
    for width in (32, 16, 8, 4, 2, 1):
        last = 0 if mode == "up" else width - 1
        if packed is not None and packed >> 8 & 31 == 32 - width and packed & width - 1 == last:
            return width
    raise Untranslatable("the bounds of its shuffle are not those of a constant width")


def _vote(m: Machine, i: Instruction) -> None:
    mode, mask = i.require("all", "any", "ballot"), _members(m, i)
    (predicate,) = m.sources(i, BOOL)
    result = UINT32 if mode == "ballot" else INT32
    m.give(i, v.intrinsic(f"__{mode}_sync", result, mask, v.cast(predicate, INT32)))


def _match(m: Machine, i: Instruction) -> None:
    i.require("any")
    mask = _members(m, i)
    m.give(i, v.intrinsic("__match_any_sync", UINT32, mask, *m.sources(i, i.type)), UINT32)


def _reduce(m: Machine, i: Instruction) -> None:
    operation, mask = i.require("add", "min", "max", "and", "or", "xor"), _members(m, i)
    if i.is_floating:
        raise i.unknown()
    m.give(i, v.intrinsic(f"__reduce_{operation}_sync", i.type, mask, *m.sources(i, i.type)))


def _active_lanes(m: Machine, i: Instruction) -> None:
    i.expect(1)
    m.give(i, v.intrinsic("__activemask", UINT32))


def _sleep(m: Machine, i: Instruction) -> None:
    m.emit(v.intrinsic("__nanosleep", VOID, m.read(i.expect(1)[0], UINT32)))


def _trap(m: Machine, i: Instruction) -> None:
    m.emit(v.intrinsic("__trap", VOID))


def _exit(m: Machine, i: Instruction) -> None:
    if m.context.function.role != "kernel":
        raise Untranslatable("it ends a thread outside its kernel's own body")
    m.statements.append(n.Return())


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("bar", "barrier"), _barrier),
    **dict.fromkeys(("trap", "brkpt"), _trap),
    "activemask": _active_lanes,
    "exit": _exit,
    "match": _match,
    "nanosleep": _sleep,
    "redux": _reduce,
    "shfl": _shuffle,
    "vote": _vote,
}
