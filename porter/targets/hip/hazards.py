"""Warnings about code that translates cleanly and may still mean something else on an AMD GPU."""

from __future__ import annotations

import re
from itertools import pairwise

from porter.frontends.code import Span
from porter.frontends.declarations import function_around
from porter.targets.hip import codes
from porter.targets.hip.context import Rewrite

_PRINTS = r"printf\b|\b(?:cout|cerr|clog)\b"
_COMPARES = r"[=!]=|(?<![<>-])[<>](?![<>])|\?"


def warn_of_hazards(rewrite: Rewrite) -> None:
    if "cudaDeviceProp" in rewrite.group.words or "CUdevprop" in rewrite.group.words:
        _warn_of_capability_tests(rewrite)
    if "volatile" in rewrite.code.words and "__shared__" in rewrite.group.words:
        _warn_of_lockstep(rewrite)
    source = rewrite.code.source
    for offset in source.false_backslashes():
        if rewrite.code.match(r' *"', offset) or source.text[offset + 2 : offset + 3] in ("\r", "\n"):
            message = "the second byte of this character is a backslash to hipcc, which reads only UTF-8"
            rewrite.report(codes.FALSE_BACKSLASH, Span(offset, offset + 2), message)
            break


def _warn_of_capability_tests(rewrite: Rewrite) -> None:
    code = rewrite.code
    warned_lines = set()
    for word in sorted(code.occurrences("major", "minor"), key=lambda word: word.start):
        if code.before(word.start).text not in (".", "->") or rewrite.is_dead(word.start):
            continue
        rest = code.match(r"[^;{]{0,200}", word.end)
        statement = code.lead_in(word.start) + (rest.group() if rest else "")
        is_only_printed = re.search(_PRINTS, statement) and not re.search(_COMPARES, statement)
        is_argument = re.search(r"\w\s*\([^()]*\Z", code.lead_in(word.start).rpartition("printf")[2][1:])
        line = code.source.line_number(word.start)
        if (is_argument or not is_only_printed) and line not in warned_lines:
            warned_lines.add(line)
            message = f"on an AMD GPU, {word.text} is part of the gfx number, not a compute capability"
            rewrite.diagnostics.append(code.source.diagnose(codes.CAPABILITY, word.start, word.end, message))


def _warn_of_lockstep(rewrite: Rewrite) -> None:
    """A volatile array that is read at a neighbouring lane's index, with no barrier since the last write."""
    code = rewrite.code
    seen = set()
    for word in code.occurrences("volatile"):
        declared = code.match(r"[\w\s]{1,80}(?:\*[\w\s]{0,30}?\b|\s)(\w+)\s*[\[=,)]", word.end)
        if not declared or declared.group(1) in seen:
            continue
        seen.add(declared.group(1))
        steps = [
            step
            for step in code.occurrences(declared.group(1))
            if code.match(r"\s*\[[^\[\];]{1,60}[-+^][^\[\];]{1,40}\]", step.end)
            and "=" in code.lead_in(step.start)
        ]
        for step, following in pairwise(steps):
            between = code.text[step.end : min(following.start, step.end + 400)]
            if ";" in between and "sync" not in between and function_around(code, step.start):
                message = (
                    "this code relies on a warp's threads running in lockstep, which HIP does not promise"
                )
                rewrite.report(codes.LOCKSTEP, step, message)
                return
