"""Conditions on `__CUDA_ARCH__`. The host's text keeps the side that nvcc's host pass takes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from porter.frontends.code import Code, Directive, Span
from porter.frontends.conditions import Macros, holds
from porter.targets.host.context import Rewrite, whole_lines

_ON_HOST = Macros({}, {"__CUDA_ARCH__"})


def conditionals(code: Code) -> Iterator[list[Directive]]:
    """Each #if with its #elif, #else and #endif lines."""
    open_chains: list[list[Directive]] = []
    for directive in code.directives:
        if directive.keyword in ("if", "ifdef", "ifndef"):
            open_chains.append([directive])
        elif open_chains and directive.keyword in ("elif", "else", "endif"):
            open_chains[-1].append(directive)
            if directive.keyword == "endif":
                yield open_chains.pop()


def cut_device_branches(rewrite: Rewrite) -> None:
    """Where other macros have a say too, the directives stay, and only dead branches are emptied."""
    code = rewrite.code
    if "__CUDA_ARCH__" not in code.words or "__CUDA_ARCH__" in rewrite.group.macro_names:
        return
    for chain in conditionals(code):
        if not any("__CUDA_ARCH__" in code.text[line.start : line.end] for line in chain):
            continue
        lines = [whole_lines(code, Span(line.start, line.end)) for line in chain]
        is_taken = False
        is_decided = True
        for directive, line, following in zip(chain, lines, lines[1:], strict=False):
            value = False if is_taken else holds(code, directive, _ON_HOST)
            if value is False:
                rewrite.cut(Span(line.end, following.start))
            is_taken |= bool(value)
            is_decided &= value is not None
        if is_decided:
            rewrite.cut(*lines)
            if not is_taken:
                rewrite.cut(whole_lines(code, Span(chain[0].start, chain[-1].end), with_comments=True))


def tidy_cuts(rewrite: Rewrite) -> None:
    """Removes conditionals that the cuts have left empty, and blank lines that they have left in a row."""
    code, source = rewrite.code, rewrite.code.source.text
    for chain in conditionals(code) if rewrite.cuts.spans else ():
        insides = [Span(line.end, following.start) for line, following in pairwise(chain)]
        had_text = any(code[inside].strip() for inside in insides)
        if had_text and not any(code[gap].strip() for inside in insides for gap in rewrite.cuts.gaps(inside)):
            rewrite.cut(whole_lines(code, Span(chain[0].start, chain[-1].end)))
    blank_lines = re.compile(r"(?:[ \t\r]*\n)*")
    reach, follows_blank = -1, False
    extensions = []
    for start, end in rewrite.cuts.spans:
        if start != reach:
            follows_blank = bool(re.search(r"\n[ \t\r]*\n\Z", source[max(0, start - 200) : start]))
        blank = blank_lines.match(source, end)
        reach = blank.end() if blank and follows_blank and source[end - 1 : end] == "\n" else end
        extensions.append(Span(end, reach))
        if (
            source[end : end + 1] in ("\r", "\n")
            and source[end - 1] != "\n"
            and source[start - 1 : start] == " "
        ):
            extensions.append(Span(start - 1, start))
    rewrite.cut(*extensions)
