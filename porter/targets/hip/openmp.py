"""With -fopenmp, nvcc defines _OPENMP for device code too, and hipcc for the host alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from porter.frontends.code import Code, Word
from porter.frontends.declarations import declaration_at, function_around, head_of
from porter.targets.hip import codes
from porter.targets.hip.context import Rewrite

_MESSAGE = "device code depends on this test, and hipcc defines _OPENMP for the host alone"
_HELP = "if the build has -fopenmp, test a macro of your own here, and set it with -D"


def warn_of_openmp_tests(rewrite: Rewrite) -> None:
    code = rewrite.code
    for word in code.occurrences("_OPENMP"):
        directive = code.directive_at(word.start)
        if directive and (_is_on_device(code, word) or _device_uses(rewrite, set(_chosen(code, word)))):
            rewrite.report(codes.DIFFERS, word, _MESSAGE, _HELP)


def _is_on_device(code: Code, word: Word) -> bool:
    body = function_around(code, word.start)
    return bool(body and re.search(r"\b__(?:global|device)__\b", head_of(code, body.start)))


def _chosen(code: Code, test: Word) -> Iterator[str]:
    """The names that are declared outside functions, from this test to its #endif."""
    depth, end = 1, len(code.text)
    for directive in (one for one in code.directives if one.start > test.start):
        depth += directive.keyword.startswith("if") - (directive.keyword == "endif")
        if depth == 0:
            end = directive.start
            break
    for found in re.compile(r"\b[A-Za-z_]\w*").finditer(code.text, test.end, end):
        word = Word(found.group(), found.start())
        declared = declaration_at(code, word, code.before(word.start))
        if declared and declared.scope is None:
            yield word.text


def _device_uses(rewrite: Rewrite, names: set[str]) -> bool:
    """Directly, or through macros."""
    seen: set[str] = set()
    while names := names - seen:
        seen |= names
        uses = [(file.code, word) for file in rewrite.group.files for word in file.code.occurrences(*names)]
        if any(_is_on_device(code, word) for code, word in uses):
            return True
        names = {macro.name for code, word in uses if (macro := code.macro_at(word.start))}
    return False
