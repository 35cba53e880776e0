"""Code that needs the threads of a warp to make progress on their own, as they do since Volta."""

from __future__ import annotations

import re

from porter.frontends.code import Code, Span, Word
from porter.frontends.declarations import block_around
from porter.targets.hip import codes
from porter.targets.hip.context import Rewrite

_EXCHANGES = tuple(
    f"__{name}_sync" for name in "shfl shfl_up shfl_down shfl_xor ballot any all match_any match_all".split()
)
_FIRST_THREAD = r"if\s*\(\s*(?:!\s*{0}|{0}\s*==\s*0|0\s*==\s*{0})\b".format(r"(?:threadIdx\.x|tid|tx)")
_DEPENDS_ON_LANE = r"(?i)threadIdx|lane|\btid\b"
_WHOLE_WARP = r"0xf{8}u?|~0u?|-1u?|\w*(?:full|all)\w*"


def warn_of_divergence(rewrite: Rewrite) -> None:
    code = rewrite.code
    for word in code.occurrences("atomicCAS", "atomicExch"):
        if _spins_on_lock(code, word):
            message = "if two threads of a wavefront wait for this lock, the one that gets it never goes on"
            help = "take the lock, do the work and release it, all inside the loop"
            rewrite.report(codes.DIVERGENCE, word, message, help)
    if "else" in code.words:
        for word in code.occurrences(*_EXCHANGES):
            if _meets_other_branch(code, word):
                message = f"on an AMD GPU, this {word.text} does not meet the one in the other branch"
                help = "choose the arguments in the branches, and make one call after them"
                rewrite.report(codes.DIVERGENCE, word, message, help)


def _spins_on_lock(code: Code, word: Word) -> bool:
    """`while (atomicCAS(lock, 0, 1) != 0);`, unless only the block's first thread gets there."""
    lead = code.lead_in(word.start)
    starts = code.find_before("while", word.start, 1) if re.search(r"\bwhile\s*\([^()]*\Z", lead) else []
    condition = code.brackets_after(starts[0] + len("while")) if starts else None
    if not condition or not code.match(r"[^;]{1,80},\s*(?:1u?|true)\s*\)", word.end):
        return False
    if not code.match(r"\s*(?:;|\{\s*;?\s*\}|\{?\s*(?:__nanosleep|continue)\b)", condition.end):
        return False
    if code.before(starts[0]).text == "}" and "do" in code.words:
        opening = code.partner(code.before(starts[0]).start)
        if (
            opening is not None
            and code.before(opening).text == "do"
            and ";" in code.text[opening : starts[0]]
        ):
            return False
    block = block_around(code, word.start)
    return not re.search(_FIRST_THREAD, lead + (code.lead_in(block.span.start) if block else ""))


def _meets_other_branch(code: Code, word: Word) -> bool:
    """Whether both sides of a branch on the lane make this call for the whole warp."""
    if not code.match(rf"(?i)\s*\(\s*(?:{_WHOLE_WARP})\s*,", word.end):
        return False
    lead = code.lead_in(word.start)
    statement = code.match(r"[^;{}]{0,400};", word.end)
    branch = Span(word.start, statement.end()) if statement else None
    if not re.search(r"\bif\b", lead) and (block := block_around(code, word.start)):
        lead, branch = code.lead_in(block.span.start), Span(block.span.start, block.span.end + 1)
    condition = re.search(r"\bif\s*\((.*)\)", lead, re.S)
    if not branch or not condition or not re.search(_DEPENDS_ON_LANE, condition.group(1)):
        return False
    if re.search(r"/|>>|warp", condition.group(1)):  # the same for a whole warp
        return False
    return bool(
        code.match(rf"\s*else\b\s*(?:\{{[^{{}}]{{0,400}}|[^;{{}}]{{0,400}}){word.text}\b", branch.end)
    )
