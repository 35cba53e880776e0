"""A text's tokens with its macros expanded. Each remembers the text that it stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter.errors import PorterError
from porter.frontends.code import Code

# `<` and `>` stay single, as they may be brackets.
_TOKEN = re.compile(
    r"""\.?\d(?:[eEpP][+-]|[\w.'])*|[\w$]+|" *"|::|->|\#\#|\.\.\.|\+\+|--|&&|\|\||[-+*/%&|^=!<>]=|\S"""
)
_MOST_TOKENS = 1 << 20  # that macros may make in one unit
BRANCH_MARKS = ("#if", "#else", "#endif")


class Token(NamedTuple):
    text: str
    start: int  # for what a macro made, the span is that of the outermost invocation
    end: int
    hidden: frozenset[str] = frozenset()  # the macros that it came from


class _Definition(NamedTuple):
    parameters: tuple[str, ...] | None
    body: list[str]
    is_variadic: bool


def words_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def expand(code: Code) -> list[Token]:
    """Of the directives, only BRANCH_MARKS are left."""
    return _Expander(code).expand([*_tokens(code)])


def _tokens(code: Code) -> Iterator[Token]:
    done = 0
    for start, end, keyword, operand in code.directives:
        yield from (Token(found[0], *found.span()) for found in _TOKEN.finditer(code.text, done, start))
        if keyword in ("define", "undef"):
            yield Token(f"#{keyword}", operand, end)
        elif keyword.startswith(("if", "el", "endif")):
            yield Token(
                {"i": "#if", "e": "#endif" if keyword == "endif" else "#else"}[keyword[0]], start, end
            )
        done = end
    yield from (Token(found[0], *found.span()) for found in _TOKEN.finditer(code.text, done))


class _Expander:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._macros: dict[str, _Definition] = {}
        self._room = _MOST_TOKENS

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        result: list[Token] = []
        pending = list(reversed(tokens))
        while pending:
            token = pending.pop()
            macro = self._macros.get(token.text)
            if token.text in ("#define", "#undef"):
                self._note(token)
            elif macro is None or token.text in token.hidden:
                result.append(token)
            elif macro.parameters is None:
                pending += reversed(self._substituted(token, token.end, macro, []))
            elif call := _take_arguments(pending):
                pending += reversed(self._substituted(token, call[1], macro, call[0]))
            else:
                result.append(token)
        return result

    def _note(self, directive: Token) -> None:
        macro = self._code.macros.get(directive.start)
        if macro is None:
            self._macros.pop(self._code.after(directive.start).text, None)
            return
        names = macro.parameters and tuple(
            "__VA_ARGS__" if name == "..." else name.rstrip(". ") for name in macro.parameters
        )
        is_variadic = bool(macro.parameters and macro.parameters[-1].endswith("..."))
        self._macros[macro.name] = _Definition(names, words_of(self._code[macro.body]), is_variadic)

    def _substituted(
        self, name: Token, end: int, macro: _Definition, arguments: list[list[Token]]
    ) -> list[Token]:
        parameters, body = macro.parameters or (), macro.body
        if macro.is_variadic and len(arguments) > len(parameters):
            comma = name._replace(text=",")
            rest = [token for one in arguments[len(parameters) - 1 :] for token in (comma, *one)]
            arguments = [*arguments[: len(parameters) - 1], rest[1:]]
        passed = dict(zip(parameters, [*arguments, *[[]] * len(parameters)], strict=False))
        made: list[Token] = []
        was_empty = False
        for at, word in enumerate(body):
            before = body[at - 1] if at else ""
            if word in ("#", "##"):
                continue
            if word not in passed or before == "#":
                tokens = [Token('""' if before == "#" else word, 0, 0)]
            elif "##" in (before, *body[at + 1 : at + 2]):
                tokens = passed[word]
            else:
                tokens = self.expand(passed[word])
            if before == "##" and made and tokens and not was_empty and made[-1].text != ",":
                tokens = [Token(made.pop().text + tokens[0].text, 0, 0), *tokens[1:]]
            was_empty = not tokens and (was_empty or before != "##")
            made += tokens
        self._room -= len(made) + 1
        if self._room < 0:
            raise PorterError(f"its macros expand to more than {_MOST_TOKENS} tokens")
        hidden, end = name.hidden | {name.text}, max(name.end, end)
        return [
            Token(token.text, name.start, end, token.hidden | hidden if token.hidden else hidden)
            for token in made
        ]


def _take_arguments(pending: list[Token]) -> tuple[list[list[Token]], int] | None:
    """Those of a call, if one comes next, and where it ends."""
    if not pending or pending[-1].text != "(":
        return None
    arguments: list[list[Token]] = [[]]
    depth = 0
    for at in range(len(pending) - 2, -1, -1):
        token = pending[at]
        if token.text == ")" and not depth:
            del pending[at:]
            return arguments, token.end
        depth += (token.text == "(") - (token.text == ")")
        if token.text == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(token)
    raise PorterError("the arguments of a macro are never closed")
