"""Macros that the build may set, and on which the kernels depend.

Kernels are written out for one value of each. The host is compiled later, so it checks that it has the same.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from porter.frontends.code import Span
from porter.frontends.conditions import Branches, Macros, guarded_name
from porter.frontends.declarations import declaration_at
from porter.frontends.tree import File, reach
from porter.program import Unit
from porter.targets.host.branches import conditionals
from porter.targets.host.context import WORD, Group, Regions, Rewrite
from porter.targets.host.names import translate_text

_PREDEFINED = re.compile(
    r"defined|true|false|linux|unix|__\w*|_(?:WIN|MSC|M_|OPENMP|LP64|GLIBC|LIBCPP)\w*|\w*_SOURCE"
)


class Checks(NamedTuple):
    """Lines for the top of a unit."""

    before_headers: Sequence[str] = ()
    after_helpers: Sequence[str] = ()


def words_behind(group: Group, places: Iterable[tuple[Rewrite, Span]]) -> set[str]:
    """The words of these places, of all that defines those, and of the conditions around any of it."""
    chains = {rewrite: list(conditionals(rewrite.code)) for rewrite in group.rewrites.values()}
    words: set[str] = set()
    pending = list(places)
    read = {rewrite: Regions(span for owner, span in pending if owner is rewrite) for rewrite in chains}
    seen = set(pending)
    while pending:
        rewrite, span = pending.pop()
        text = rewrite.code[span]
        for chain in chains[rewrite]:
            if chain[0].start < span.start < chain[-1].start:
                text += " ".join(["", *(rewrite.code.text[line.operand : line.end] for line in chain)])
        fresh = set(WORD.findall(text)) - words
        words |= fresh
        definitions = set(_definitions(read, fresh)) - seen
        seen |= definitions
        pending += definitions
    return words


def option_checks(group: Group, file: File, unit: Unit, behind_kernels: set[str], kernel_file: str) -> Checks:
    """Options that were given become the unit's defaults, so that it builds without them."""
    lines, later = [], []
    given = {name: value if sign else "1" for name, sign, value in (d.partition("=") for d in unit.defines)}
    for name, value in given.items():
        if name in behind_kernels:
            value = translate_text(group, value)
            lines += [f"#ifndef {name}", f"#define {name} {value}", "#endif"]
            later.append(f"PORTER_FIXED_OPTION({name}, {value});")
    files = reach([file], File.included)
    tested = {name for included in files for name in _open_options(group.rewrites[included])}
    fixed = {name for included in files for name in _fixed_macros(group.rewrites[included])}
    if unit.forced_includes:
        fixed |= {
            macro.name
            for other in group.rewrites
            if other not in files
            for macro in other.code.macros.values()
        }
    if unset := sorted((tested & behind_kernels) - fixed - {name.partition("(")[0] for name in given}):
        lines += [
            "#if " + " || ".join(f"defined({name})" for name in unset),
            f'#error "{kernel_file} was translated without this option; translate again with it"',
            "#endif",
        ]
    return Checks(lines, later)


def _definitions(read: dict[Rewrite, Regions], names: set[str]) -> Iterator[tuple[Rewrite, Span]]:
    """Of macros, constants and types outside functions, but for those in text that is read already."""
    for rewrite, known in read.items():
        code = rewrite.code
        for word in code.occurrences(*(names & code.words)):
            if word.start in code.macros:
                yield rewrite, Span(word.start, code.macros[word.start].body.end)
            elif word.start not in known and code.match(r"\s*[=;,{:\[}]", word.end):
                found = declaration_at(code, word, code.before(word.start))
                lead = code.lead_in(word.start)
                is_fixed = found and (
                    found.kind == "type" or "=" in code.text[word.end : word.end + 40] or found.owner
                )
                if found and is_fixed and (found.scope is None or found.owner):
                    yield rewrite, _statement(rewrite, max(0, word.start - len(lead.lstrip())), word.end)


def _statement(rewrite: Rewrite, start: int, offset: int) -> Span:
    code = rewrite.code
    if (previous := code.before(start)).text == "}" and code.after(
        offset
    ).text == ";":  # typedef struct {...} T;
        start = code.partner(previous.start) or start
    while (found := re.compile(r"[;{}]").search(code.text, offset)) and found.group() == "{":
        offset = (code.partner(found.start()) or found.start()) + 1
    return Span(start, found.end() if found else len(code.text))


def _open_options(rewrite: Rewrite) -> Iterator[str]:
    code = rewrite.code
    for index, line in enumerate(code.directives):
        guard = guarded_name(code, index)
        if guard and not code[code.macros[code.directives[index + 1].operand].body].strip():
            continue
        if line.keyword in ("if", "ifdef", "ifndef", "elif"):
            for name in re.findall(r"\b[A-Za-z_]\w*", code.text[line.operand : line.end]):
                if not _PREDEFINED.fullmatch(name) and not rewrite.group.row(name):
                    yield name


def _fixed_macros(rewrite: Rewrite) -> Iterator[str]:
    """Those that the program defines whatever the build says."""
    code = rewrite.code
    branches = Branches(code, Macros({}, ()))
    defaults = {guarded_name(code, index) for index in range(len(code.directives))}
    for macro in code.macros.values():
        if branches.is_compiled(macro.start) and macro.name not in defaults:
            yield macro.name
