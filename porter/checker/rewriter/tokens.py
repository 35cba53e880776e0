"""Tokens of preprocessed C++. Only the user's own files are split; system headers ride along as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

_DIRECTIVE = re.compile(r'^#(?: (\d+) ("(?:\\.|[^"\\\n])*")([ \d]*)|.*)$\n?', re.M)
_RAW_STRING = re.compile(r'(?<!\w)(?:u8|[uUL])?R"([^\s()\\]{0,16})\(')
_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
_UP_TO_RAW_STRING = re.compile(rf"{_RAW_STRING.pattern}|\d[\w']*|{_LITERAL}")
# `<` and `>` stay single, since only context tells a shift from brackets or a launch.
_TOKEN = re.compile(
    rf"""(\s*)(
        (?:u8|[uUL])?R"([^\s()\\]{{0,16}})\((?s:.*?)\)\3"\w*
      | (?:u8|[uUL])?(?:{_LITERAL})\w*
      | \.?\d(?:[eEpP][+-]|['\w.])*
      | [\w$\x80-\U0010ffff]+
      | :: | \.\.\. | -> | <<= | >>= | \+\+ | -- | && | \|\| | [-+*/%&|^<>=!]= | \S
    )""",
    re.X | re.A,
)
_TUNING_PRAGMA = re.compile(
    r"#\s*pragma\s+(?:(?:GCC\s+|no)?unroll|clang\s+loop|nv_|hd_warning|diag_|once|message)"
)

OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = {closer: opener for opener, closer in OPENERS.items()}


class MalformedSource(Exception):
    """The text is not C++ that the rewriter can follow."""


@dataclass(eq=False, slots=True)
class Token:
    text: str  # as read; analysis looks only at this
    spaced: bool
    file: str  # in quotes, as in a line marker
    line: int
    preamble: str = ""  # the pragmas and system headers that precede it
    before: str = ""
    after: str = ""
    replacement: str | None = None

    @property
    def is_name(self) -> bool:
        return not self.text[0].isdigit() and self.text.replace("$", "_").isidentifier()

    @property
    def output(self) -> str:
        return self.before + (self.text if self.replacement is None else self.replacement) + self.after

    @property
    def place(self) -> str:
        return f"{self.file[1:-1]}:{self.line}"

    def made_here(self, text: str) -> Token:
        return Token(text, True, self.file, self.line)


@dataclass
class Scanned:
    prelude: str = ""  # the system text before the user's first token
    tokens: list[Token] = field(default_factory=list)
    trailer: str = ""
    system_headers: list[str] = field(default_factory=list)  # those that the user's files include


def scan(text: str) -> Scanned:
    result = Scanned()
    pending: list[str] = []
    in_system = [False]
    file, line = '""', 1
    for piece, directive in _pieces(text):
        if in_system[-1]:
            pending.append(piece)
        else:
            line = _split(piece, file, line, pending, result.tokens)
        if directive is None:
            break
        if directive[1] is None:
            line += 1
            if in_system[-1] or not _TUNING_PRAGMA.match(directive[0]):
                pending.append(directive[0])
            continue
        line, file, flags = int(directive[1]), directive[2], directive[3].split()
        if "1" in flags:
            if "3" in flags and not in_system[-1]:
                result.system_headers.append(file[1:-1])
            in_system.append(in_system[-1] or "3" in flags)
        elif "2" in flags and len(in_system) > 1:
            in_system.pop()
        if in_system[-1]:
            pending.append(f"# {line} {file} 3\n")
    result.trailer = "".join(pending)
    if result.tokens:
        result.prelude, result.tokens[0].preamble = result.tokens[0].preamble, ""
    return result


def _pieces(text: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Each run of code, with the directive that ends it. A line in a raw string is no directive."""
    start = searched = 0
    while directive := _DIRECTIVE.search(text, searched):
        end = _end_of_raw_string_around(text, searched, directive.start())
        if end is None:
            yield text[start : directive.start()], directive
            start = end = directive.end()
        searched = end
    yield text[start:], None


def _end_of_raw_string_around(text: str, start: int, position: int) -> int | None:
    if text.find('R"', start, position) < 0:
        return None
    while found := _UP_TO_RAW_STRING.search(text, start, position):
        start = found.end()
        if found[1] is not None:
            start = max(start, text.find(f'){found[1]}"', start) + len(found[1]) + 2)
            if start > position:
                return start
    return None


def _split(code: str, file: str, line: int, pending: list[str], tokens: list[Token]) -> int:
    first, trimmed = len(tokens), code.rstrip()
    for space, text, _ in _TOKEN.findall(trimmed):
        line += space.count("\n")
        tokens.append(Token(text, bool(space), file, line))
        line += text.count("\n")
    if len(tokens) > first:
        tokens[first].spaced = True
        tokens[first].preamble = "".join(pending)
        pending.clear()
    return line + code.count("\n", len(trimmed))


def render(tokens: Iterable[Token]) -> str:
    """Each token goes on its own source line, so that the compiler's messages point at the user's code."""
    parts: list[str] = []
    file, line = None, 0
    for token in tokens:
        if token.preamble:
            parts.append("\n" + token.preamble)
            file = None
        if token.file != file or not 0 <= token.line - line < 8:
            parts.append(f"\n# {token.line} {token.file}\n")
        else:
            parts.append("\n" * (token.line - line) or " " * token.spaced)
        file, line = token.file, token.line + token.text.count("\n")
        parts.append(token.output)
    return "".join(parts) + "\n"


def on_one_line(tokens: Iterable[Token]) -> str:
    return "".join(" " * token.spaced + token.output for token in tokens).strip()


def texts(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens]


def erase(tokens: Iterable[Token]) -> None:
    for token in tokens:
        token.replacement = ""


def partner(tokens: Sequence[Token], index: int) -> int:
    """The index of the bracket that pairs with the one at `index`, in either direction."""
    bracket = tokens[index].text
    other, indices = (
        (OPENERS[bracket], range(index, len(tokens)))
        if bracket in OPENERS
        else (CLOSERS[bracket], range(index, -1, -1))
    )
    depth = 0
    for position in indices:
        text = tokens[position].text
        if text == bracket:
            depth += 1
        elif text == other:
            depth -= 1
            if not depth:
                return position
    raise MalformedSource(f"{tokens[index].place}: this '{bracket}' has no partner")


def end_of_angles(tokens: Sequence[Token], index: int) -> int | None:
    """The index of the `>` that closes the `<` at `index`, or None if it looks like a comparison."""
    depth = 0
    while index < len(tokens):
        text = tokens[index].text
        if text == ";" or text in CLOSERS:
            return None
        if text in OPENERS:
            index = partner(tokens, index)
        elif text == "<" and (not depth or _may_open_angles(tokens, index)):
            depth += 1
        elif text == ">":
            depth -= 1
            if not depth:
                return index
        index += 1
    return None


def _may_open_angles(tokens: Sequence[Token], index: int) -> bool:
    if index + 1 == len(tokens) or not tokens[index - 1].is_name or tokens[index + 1].text == "<":
        return False
    spaced_like_an_operator = tokens[index].spaced and tokens[index + 1].spaced
    return not (spaced_like_an_operator and tokens[index + 1].text[0].isdigit())


def outermost(tokens: Sequence[Token], start: int = 0, *, angles: bool = False) -> Iterator[int]:
    """The indices from `start` on that no bracket encloses. Of a pair, only the opening one is given."""
    index = start
    while index < len(tokens):
        yield index
        text = tokens[index].text
        if text in OPENERS:
            index = partner(tokens, index)
        elif angles and text == "<" and index and tokens[index - 1].is_name:
            index = (tokens[index - 1].text != "operator" and end_of_angles(tokens, index)) or index
        index += 1


def split_at_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    commas = [index for index in outermost(tokens, angles=True) if tokens[index].text == ","]
    bounds = zip([-1, *commas], [*commas, len(tokens)], strict=True)
    return [list(tokens[start + 1 : end]) for start, end in bounds if end > start + 1]


def end_of_statement(tokens: Sequence[Token], start: int) -> int:
    """The index of the next semicolon outside brackets."""
    for index in outermost(tokens, start):
        if tokens[index].text == ";":
            return index
    raise MalformedSource(f"{tokens[start].place}: this statement has no ';'")
