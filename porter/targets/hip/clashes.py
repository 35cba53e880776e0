"""Declarations that are distinct in CUDA and collide in HIP."""

from __future__ import annotations

import re

from porter.frontends.code import Word
from porter.frontends.declarations import declaration_at
from porter.frontends.tree import File
from porter.targets.hip import codes
from porter.targets.hip.context import Rewrite

# Functions that HIP's runtime header declares and CUDA's doesn't.
_TAKEN = frozenset(
    "__lane_id __lanemask_lt __lanemask_gt __lanemask_eq __smid __clock __clock64 __barrier __ballot64 "
    "__bitextract_u32 __bitextract_u64 __bitinsert_u32 __bitinsert_u64 __fns32 __fns64 __mbcnt_lo __mbcnt_hi "
    "safeAtomicAdd safeAtomicMin safeAtomicMax unsafeAtomicAdd unsafeAtomicMin unsafeAtomicMax "
    "atomicAddNoRet".split()
)
_RUNTIME_STATUSES = ("cudaError_t", "cudaError")


def avoid_clashes(rewrites: dict[File, Rewrite]) -> None:
    group = next(iter(rewrites.values())).group
    for name in sorted(group.words & _TAKEN):
        _rename_own_function(name, rewrites)
    if "CUresult" in group.words and not group.words.isdisjoint(_RUNTIME_STATUSES):
        _separate_status_overloads(rewrites)


def _rename_own_function(name: str, rewrites: dict[File, Rewrite]) -> None:
    places = [(r, word) for r in rewrites.values() for word in r.code.occurrences(name)]
    for rewrite, word in places:
        found = declaration_at(rewrite.code, word, rewrite.code.before(word.start))
        # One that hipcc skips is a polyfill for CUDA.
        if found and found.kind == "function" and rewrite.on_rocm.is_compiled(word.start) is not False:
            own = f"own_{name.lstrip('_')}"
            while own in rewrite.group.words:
                own += "_"
            for other, use in places:
                if not other.is_for_rocm(use.start):
                    other.rename(use, own)
            message = f"this {name} is renamed {own}, so that it can't clash with HIP's"
            rewrite.report(codes.OWN_OVERLOAD, word, message, "its calls are renamed too")
            return


def _separate_status_overloads(rewrites: dict[File, Rewrite]) -> None:
    """cudaError_t and CUresult are both hipError_t, so the overload for the driver's gets another name."""
    for_runtime = {
        signature
        for rewrite in rewrites.values()
        for status in rewrite.code.occurrences(*_RUNTIME_STATUSES)
        if (signature := _function_taking(rewrite, status)[1])
    }
    for rewrite in rewrites.values():
        for status in rewrite.code.occurrences("CUresult"):
            name, signature = _function_taking(rewrite, status)
            if signature not in for_runtime or name.start in rewrite.claimed:
                continue
            message = (
                f"cudaError_t and CUresult are one type in HIP, so {name.text} can't have both overloads"
            )
            lead = rewrite.code.lead_in(name.start)
            if re.search(r"template\s*<\s*>", lead) or not re.search(
                r"[\w*&]\s*\Z", lead.replace("explicit", "")
            ):
                rewrite.refuse(codes.NO_COUNTERPART, name, message, "merge the two")
            else:
                rewrite.rename(name, f"{name.text}_for_driver")
                help = f"all calls now reach the other one; call {name.text}_for_driver where that matters"
                rewrite.report(codes.DIFFERS, name, message, help)


def _function_taking(rewrite: Rewrite, status: Word) -> tuple[Word, str]:
    """The function with this type among its parameters, and a signature that leaves the type out."""
    code = rewrite.code
    head = re.search(r"(\w+)\s*(?:<\w*>\s*)?\((?:[^()]*,)?\s*(?:const\s+)?\Z", code.lead_in(status.start))
    if not head or head.group(1) in ("if", "for", "while", "sizeof", "return") or code.macro_at(status.start):
        return status, ""
    starts = code.find_before(head.group(1), status.start, 1)
    opening = code.text.find("(", starts[0], status.start) if starts else -1
    parameters = code.brackets_after(opening) if opening >= 0 else None
    if not parameters or not code.match(r"\s*(?:[{;:]|const\b|noexcept\b)", parameters.end):
        return status, ""
    items = code.items(parameters)
    position = sum(item.end <= status.start for item in items)
    return Word(head.group(1), starts[0]), f"{head.group(1)} {position} {len(items)}"
