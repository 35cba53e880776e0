"""Reads the few pieces of C++ that a host port needs: names, template brackets and declarations.

It works on tokens, so that it reaches macro bodies and branches that the front end never sees. A misreading
leaves text that fails to compile, since the stubs and the table are checked against each other by type.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from porter.frontends.code import Code, Span, Word

ATTRIBUTES = frozenset(
    "__attribute__ __declspec __launch_bounds__ __maxnreg__ __cluster_dims__ __align__ __builtin_align__ "
    "alignas decltype noexcept throw explicit requires".split()
)
_KEYWORDS = frozenset("if else for while do switch return case constexpr void".split())
_AFTER_PARAMETERS = frozenset("const volatile noexcept override final try __restrict__".split())
_TYPE_WORDS = frozenset(
    "void bool char short int long float double signed unsigned auto typename class const volatile "
    "__restrict__ __restrict".split()
)
_NOT_TYPES = r"\b(?:const|volatile|struct|enum|union|register|__grid_constant__)\b"


class Declaration(NamedTuple):
    span: Span
    template: Span | None = None  # the last list of template parameters, with its brackets
    parameters: Span | None = None  # None for a variable
    body: Span | None = None

    @property
    def head(self) -> Span:
        return Span(self.span.start, self.body.start if self.body else self.span.end)


def closing_angle(code: Code, opening: int) -> int | None:
    depth = 0
    marks = re.compile(r"<<|<=|->|(?<=\s)>=|[<>(;{]")
    offset = opening
    while found := marks.search(code.text, offset):
        mark, offset = found.group(), found.end()
        if mark == ";":
            break
        if mark in "({":
            offset = (code.partner(found.start()) or found.start()) + 1
        elif mark == "<" and (depth == 0 or not _compares(code, found.start())):
            depth += 1
        elif mark == ">":
            depth -= 1
            if depth == 0:
                return found.start()
    return None


def opening_angle(code: Code, closing: int) -> int | None:
    token = code.before(closing)
    while token.text not in ("", ";", "{", "("):
        if (
            token.text == "<"
            and not _compares(code, token.start)
            and closing_angle(code, token.start) == closing
        ):
            return token.start
        token = code.before((token.text in ")}" and code.partner(token.start)) or token.start)
    return None


def split_list(code: Code, brackets: Span) -> list[Span]:
    """As `Code.items`, but commas between template brackets don't separate."""
    items: list[Span] = []
    reach = 0
    for item in code.items(brackets):
        if item.start < reach:
            items[-1] = Span(items[-1].start, item.end)
        else:
            items.append(item)
        for found in re.compile(r"\w\s*<").finditer(code.text, *item):
            closing = closing_angle(code, found.end() - 1)
            if closing is not None and closing < brackets.end - 1:
                reach = max(reach, closing)
    return items


def name_before(code: Code, end: int) -> Span | None:
    """The callee or declared name that ends here, such as `a::b<T>`, `step_##name` or `(*table[i])`."""
    macro = code.macro_at(end)
    floor = macro.body.start if macro else 0
    last = token = code.before(end)
    start = None
    while token.text and token.start >= floor:
        if token.text in (")", "]", ">"):
            opener = opening_angle(code, token.start) if token.text == ">" else code.partner(token.start)
            if opener is None:
                break
            start, token = opener, code.before(opener)
            if token.text == ")" and code.text[opener] == "(":
                break
        elif (token.is_name and token.text not in _KEYWORDS) or token.text[0].isdigit():
            start, token = token.start, code.before(token.start)
            token = code.before(token.start) if token.text == "template" else token
            if token.text not in ("::", ".", "->", "##") or token.start < floor:
                break
            start, token = token.start, code.before(token.start)
        else:
            break
    return None if start is None else Span(start, last.end)


def declared_name(code: Code, item: Span) -> Word:
    """The name of a parameter. For one that has none, an empty word at the place where it would stand."""
    end = item.end
    if default := re.compile(r"\s*(?<![=!<>])=(?!=)").search(code.text, *item):
        end = default.start()
    if inner := re.compile(r"\(\s*[*&][\s*&]*(?:(?:const|__restrict\w*)\b\s*)*(\w*)\s*[)\[]").search(
        code.text, item.start, end
    ):
        return Word(inner[1], inner.start(1))
    last = code.before(end)
    while last.text == "]":
        end = code.partner(last.start) or last.start
        last = code.before(end)
    name = name_before(code, end) if last.is_name else None
    if name and last.text not in _TYPE_WORDS and "::" not in code[name]:
        start = last.start if code[name].startswith(".") else name.start
        if re.sub(_NOT_TYPES, "", code.text[item.start : start]).strip():
            return Word(code.text[start : name.end], start)
    return Word("", last.end)


def declaration_around(
    code: Code, word: Word, is_specifier: Callable[[str], bool | None]
) -> Declaration | None:
    """`is_specifier` tells of a macro whether it is part of a declaration, and gives None for other names."""
    start = declaration_start(code, word, is_specifier)
    template = parameters = None
    settled_by = ""  # the token after which no parameters can come
    previous, token = Word("", start), code.after(start)
    while token.text not in ("", ")", "}"):
        end = token.end
        if token.text == "operator":
            symbol = code.match(r"\s*(?:\(\s*\))?[^(;]*", end)
            end = symbol.end() if symbol else end
        elif token.text == "<" and previous.is_name and (closing := closing_angle(code, token.start)):
            end = closing + 1
            template = Span(token.start, end) if previous.text == "template" else template
        elif token.text in "([":
            end = (code.partner(token.start) or token.start) + 1
            if token.text == "(" and not settled_by and previous.text not in ATTRIBUTES:
                if code.after(token.end).text in ("*", "&"):
                    parameters, settled_by = None, "*"
                elif not (parameters and is_specifier(previous.text)):
                    parameters = Span(token.start, end)
        elif token.text == "{":
            token = _last_alternative(code, token)
            closing = code.partner(token.start)
            if closing is None:
                return None
            end = closing + 1
            if parameters and not (settled_by == ":" and previous.text not in (")", "}", ".")):
                return Declaration(Span(start, end), template, parameters, Span(token.start, end))
        elif token.text == ";":
            return Declaration(Span(start, end), template, parameters)
        elif token.text in (":", "->") and parameters:
            settled_by = settled_by or token.text
        elif token.text == "=" and code.after(end).text not in ("default", "delete"):
            parameters, settled_by = parameters if code.after(end).text == "0" else None, "="
        elif parameters and is_specifier(token.text) is False:  # a macro supplies the body
            return None
        elif token.is_name and not settled_by and token.text not in _AFTER_PARAMETERS | ATTRIBUTES:
            parameters = None if is_specifier(token.text) is None else parameters
        previous, token = code.before(end), _next_in_branch(code, end, word.start)
    macro = code.macro_at(word.start)
    is_whole = macro and not token.text and not parameters and previous.text in ("]", "}")
    return Declaration(Span(start, previous.end)) if is_whole else None


def _last_alternative(code: Code, brace: Word) -> Word:
    """Where each branch of an #if ends by opening the same body, only the last brace has a partner."""
    while code.partner(brace.start) is None and (found := code.match(r"\s*#\s*el[^{};]*\{", brace.end)):
        brace = Word("{", found.end() - 1)
    return brace


def _compares(code: Code, offset: int) -> bool:
    is_spaced = code.text[offset - 1].isspace() and code.text[offset + 1].isspace()
    previous = code.before(offset)
    return not previous.is_name or (
        is_spaced and previous.text != "template" and code.after(offset + 1).text.isdigit()
    )


def declaration_start(code: Code, word: Word, is_specifier: Callable[[str], bool | None]) -> int:
    macro = code.macro_at(word.start)
    start = word.start
    while (token := code.before(start)).text and not (macro and token.start < macro.body.start):
        opener: int | None = token.start
        if token.text == ")":
            name = code.before(code.partner(token.start) or 0)
            opener = name.start if name.text in ATTRIBUTES or is_specifier(name.text) else None
        elif token.text == "]":
            opener = code.partner(token.start)
        elif token.text == ">":
            opener = opening_angle(code, token.start)
        elif is_specifier(token.text) is False or not (token.is_name or token.text in ('"', "*", "&", "::")):
            opener = None
        if opener is None or _is_in_other_branch(code, opener, start):
            break
        start = opener
    return start


def _is_in_other_branch(code: Code, earlier: int, later: int) -> bool:
    between = code.text[earlier:later]
    return bool(re.match(r"[^#]*#\s*el", between))


def _next_in_branch(code: Code, offset: int, origin: int) -> Word:
    """The next token, passing over the alternatives to the branch of #if in which `origin` lies."""
    token = code.after(offset)
    if "#" not in code.text[offset : token.start]:
        return token
    depth, is_skipping = 0, False
    for directive in code.directives:
        if directive.start < origin:
            continue
        if directive.start > token.start and not is_skipping:
            break
        is_skipping |= depth == 0 and directive.keyword.startswith("el") and directive.start >= offset
        if is_skipping and depth == 0 and directive.keyword == "endif":
            return code.after(min(directive.end + 1, len(code.text)))
        depth = max(0, depth + directive.keyword.startswith("if") - (directive.keyword == "endif"))
    return token
