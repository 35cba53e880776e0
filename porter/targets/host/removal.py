"""Takes device code out of the host's text.

A device function that host code still names, perhaps as a template argument, stays with a body that stops
the program. Macros, classes and variables go only if nothing that stays mentions them.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from porter.frontends.code import Code, Span
from porter.frontends.declarations import block_around, declaration_at, function_around
from porter.targets.host.branches import conditionals
from porter.targets.host.context import WORD, Regions, Rewrite, whole_lines
from porter.targets.host.entities import Entity, Survey
from porter.targets.host.syntax import declaration_start


class _Candidate(NamedTuple):
    rewrite: Rewrite
    span: Span
    names: frozenset[str]  # it stays if one is mentioned
    entity: Entity | None = None


def remove_device_code(survey: Survey, variables: Collection[str], needed: Collection[str]) -> None:
    """`variables` are the names of device variables, and `needed` the words that the kernel table uses."""
    functions = [entity for entity in survey.entities if _runs_on_device_only(survey, entity)]
    candidates = [*_classes(survey), *_macros(survey), *_variables(survey, variables)]
    for rewrite in survey.group.rewrites.values():
        _cut_device_aliases(survey, rewrite)
    for entity in survey.entities:
        if entity.role == "shared":
            _cut_declaration(entity.rewrite, entity.declaration.span)
        elif entity.role == "lambda" and survey.needs_device(entity.rewrite, entity.declaration.span):
            assert entity.declaration.body
            empty_body(entity.rewrite, entity.declaration.body)
            entity.rewrite.insert(entity.declaration.body.end - 1, " porter::only_on_device(); ")
        elif entity.role == "kernel" and entity.declaration.body:
            empty_body(entity.rewrite, entity.declaration.body)
    for entity in functions:
        rewrite, declaration = entity.rewrite, entity.declaration
        is_usable = not survey.needs_device(rewrite, declaration.head)
        if "constexpr" in entity.head_words and not survey.needs_device(rewrite, declaration.span):
            if entity.plain_name:
                candidates.append(_Candidate(rewrite, declaration.span, frozenset([entity.plain_name])))
            continue
        if declaration.body:
            empty_body(rewrite, declaration.body)
        elif re.search(r"=\s*(?:default|delete|0)\s*;", rewrite.code[declaration.span]):
            continue
        if is_usable and not entity.head_words.isdisjoint(("virtual", "override")):
            _stand_in(entity)
        else:
            names = frozenset([entity.plain_name] if is_usable and entity.plain_name else ())
            candidates.append(_Candidate(rewrite, declaration.span, names, entity))
    unmentioned = _unmentioned(candidates, needed)
    for candidate in candidates:
        if candidate in unmentioned:
            _cut_declaration(candidate.rewrite, candidate.span)
        elif candidate.entity:
            _stand_in(candidate.entity)


def empty_body(rewrite: Rewrite, body: Span) -> None:
    rewrite.cut(*_without_directives(rewrite.code, Span(body.start + 1, body.end - 1)))


def _runs_on_device_only(survey: Survey, entity: Entity) -> bool:
    """nvcc lets a `__host__ __device__` function use the device's own, as long as the host never calls it."""
    return entity.role == "device" or (
        entity.role == "both" and survey.needs_device(entity.rewrite, entity.declaration.span)
    )


def _stand_in(entity: Entity) -> None:
    """Constructors and destructors do nothing, since they run for the host's twins of device variables."""
    code, body = entity.rewrite.code, entity.declaration.body
    if not body or not entity.name:
        return
    owner = block_around(code, body.start)
    scopes = re.findall(
        r"(\w+)\s*(?:<[^<>]*>)?\s*::", code.text[entity.declaration.span.start : entity.name.end]
    )
    if entity.plain_name not in (owner.name if owner and owner.kind == "class" else None, *scopes):
        entity.rewrite.insert(body.end - 1, " porter::only_on_device(); ")


def _cut_declaration(rewrite: Rewrite, span: Span) -> None:
    code = rewrite.code
    if semicolon := code.match(r"[ \t]*;", span.end):
        span = Span(span.start, semicolon.end())
    directive = code.directive_at(span.start)
    whole = whole_lines(code, span, with_comments=True)
    rewrite.cut(
        *([whole] if directive and directive.start == span.start else _without_directives(code, whole))
    )


def _without_directives(code: Code, span: Span) -> Iterator[Span]:
    """Macros outlive the code around them, and a conditional may reach beyond it. Those lines stay."""
    inner = [line for line in code.directives if span.start <= line.start < span.end]
    kept = [line for line in inner if line.keyword in ("define", "undef")]
    defines = [line.start for line in kept]
    for chain in conditionals(code) if inner else ():
        first, last = chain[0].start, chain[-1].start
        if first < span.start or last >= span.end or any(first < start < last for start in defines):
            kept += (line for line in chain if line in inner)
    start = span.start
    for line in sorted(kept):
        starts_line = code.text[start - 1 : start] in ("", "\n")
        yield Span(start, max(start, code.text.rfind("\n", 0, line.start) + starts_line))
        start = min(line.end + 1, span.end)
    yield Span(start, span.end)


def _unmentioned(candidates: list[_Candidate], needed: Collection[str]) -> set[_Candidate]:
    leaving = {candidate for candidate in candidates if candidate.names.isdisjoint(needed)}
    while leaving:
        group = next(iter(leaving)).rewrite.group
        gone = {
            rewrite: Regions(candidate.span for candidate in leaving if candidate.rewrite is rewrite)
            for rewrite in group.rewrites.values()
        }
        mentioned = set(group.formed)
        for rewrite, word in group.occurrences(*{name for candidate in leaving for name in candidate.names}):
            if word.start not in gone[rewrite] and not _is_shadowed(rewrite, word.text, word.start):
                mentioned.add(word.text)
        staying = {candidate for candidate in leaving if not candidate.names.isdisjoint(mentioned)}
        if not staying:
            break
        leaving -= staying
    return leaving


def _is_shadowed(rewrite: Rewrite, name: str, offset: int) -> bool:
    """Whether the name is that of a local variable or a parameter here."""
    code = rewrite.code
    for word in code.occurrences(name):
        if offset - 20_000 < word.start <= offset and word.start not in rewrite.cuts:
            found = declaration_at(code, word, code.before(word.start))
            if (
                found
                and found.kind == "value"
                and not found.owner
                and found.scope
                and offset < found.scope.end
            ):
                return code.before(offset).text not in (".", "->", "::")
    return False


def _classes(survey: Survey) -> Iterator[_Candidate]:
    """Those with members for the device, which would otherwise stay as empty shells."""
    seen = set()
    for entity in survey.entities:
        code, start = entity.rewrite.code, entity.declaration.span.start
        block = block_around(code, start) if entity.role == "device" else None
        if not block or block.kind != "class" or not block.name or (code, block.span) in seen:
            continue
        seen.add((code, block.span))
        keyword = max(
            start
            for word in ("struct", "class", "union")
            for start in [0, *code.find_before(word, block.span.start, 1)]
        )
        first = declaration_start(code, code.after(keyword), survey.is_specifier)
        semicolon = code.after(block.span.end + 1)
        if semicolon.text == ";" and code.after(first).text in ("template", "struct", "class"):
            span = Span(first, semicolon.end)
            yield _Candidate(entity.rewrite, span, frozenset([block.name]))


def _macros(survey: Survey) -> Iterator[_Candidate]:
    """One without parameters may configure a system header, so it goes only if it needs the device."""
    pieces = (entity.rewrite.code[entity.declaration.span] for entity in survey.entities)
    on_device = set(WORD.findall(survey.group.expanded(" ".join(pieces))))
    for rewrite in survey.group.rewrites.values():
        for macro in rewrite.code.macros.values():
            directive = rewrite.code.directive_at(macro.start)
            is_for_device = macro.name in on_device and (macro.parameters is not None)
            if directive and (is_for_device or survey.needs_device(rewrite, macro.body)):
                yield _Candidate(rewrite, Span(directive.start, directive.end), frozenset([macro.name]))


def _variables(survey: Survey, known: Collection[str]) -> Iterator[_Candidate]:
    for entity in survey.entities:
        text = entity.rewrite.code[entity.declaration.span]
        names = frozenset(WORD.findall(text)).intersection(known)
        is_plain = not re.search(r"\b(?:struct|class|union|enum)\b[^=]*\{", text)
        if (
            entity.role == "variable"
            and names
            and is_plain
            and not entity.rewrite.code.macro_at(entity.declaration.span.start)
        ):
            yield _Candidate(entity.rewrite, entity.declaration.span, names)


def _cut_device_aliases(survey: Survey, rewrite: Rewrite) -> None:
    """Such as `namespace cg = cooperative_groups;`."""
    code = rewrite.code
    for word in rewrite.occurrences(*survey.device_namespaces):
        head = re.match(r"\s*((?:namespace|using|typedef)\b[^(]*)\Z", code.lead_in(word.start))
        rest = code.match(r"[^;{]*;", word.start)
        is_scope = code.after(word.end).text == "::" or word.text in ("cooperative_groups", "nvcuda")
        is_scope |= code.before(word.start).text == "namespace"
        if head and rest and is_scope and not function_around(code, word.start):
            _cut_declaration(rewrite, Span(word.start - len(head[1]), rest.end()))
