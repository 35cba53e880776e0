"""What host code passes to a kernel, as far as it follows from constants and the program's arguments.

A variable has the value of its latest assignment above, and a parameter that of its function's first call.
"""

from __future__ import annotations

import operator
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from porter.checker.kernels import expressions
from porter.checker.kernels.expressions import Expression
from porter.datasets.sources.kernels.outline import PLAIN_WORDS, Declaration, Outline

_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|[1-9]\d*|0)[uUlL]*")
INTEGER_WORD = re.compile(r"const|unsigned|signed|int|long|short|size_t|u?int(16|32|64)_t|uint|std|::")
_BYTES = {
    **dict.fromkeys(("char", "uchar", "bool", "int8_t", "uint8_t"), 1),
    **dict.fromkeys(("short", "ushort", "half", "__half", "__nv_bfloat16", "int16_t", "uint16_t"), 2),
    **dict.fromkeys(("double", "long", "size_t", "int64_t", "uint64_t"), 8),
    **dict.fromkeys(("float", "int", "unsigned", "uint", "int32_t", "uint32_t"), 4),
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_PARSERS = ("atoi", "atol", "atoll", "stoi", "stol", "stoul", "strtol", "strtoul")
_CHANGES = frozenset("+= -= *= /= %= |= &= ^= ++ --".split())
_QUALIFIERS = frozenset("const volatile static constexpr __restrict__ __restrict typedef".split())
_MOST_STEPS = 2000  # for one question; it also ends circles
_DEEPEST = 60


# Variables that are not followed, by their function and name, with what a formula calls them.
Symbols = Mapping[tuple[Declaration, str], str]


class Call(NamedTuple):
    callee: Declaration
    template: list[range]
    configuration: list[range]  # of a launch
    arguments: list[range]


class Values:
    """The methods raise ValueError for what can't be told."""

    def __init__(self, outline: Outline, arguments: Sequence[str]) -> None:
        self.outline = outline
        self._words = outline.words
        self._argv = ("", *arguments)
        self._steps = 0
        self._symbols: Symbols = {}

    def start_question(self, symbols: Symbols) -> None:
        self._steps, self._symbols = 0, symbols

    def calls(self, callee: Declaration, name: str) -> Iterator[Call]:
        """Launches and explicit instantiations too."""
        outline, words = self.outline, self._words
        for at in outline.places.get(name, ()):
            caller = outline.around(at)
            if caller is callee or (caller.name_at == at and "template" not in caller.head):
                continue
            at += 1
            template, configuration = [], []
            if words[at] == "<" != words[at + 1]:
                template, at = outline.split(outline.inside(at)), outline.inside(at).stop + 1
            if words[at : at + 3] == ["<"] * 3:
                rest = outline.outermost(range(at + 3, caller.tokens.stop))
                end = next((end for end in rest if words[end : end + 4] == [">", ">", ">", "("]), at)
                configuration, at = outline.split(range(at + 3, end)), end + 3
            if words[at] == "(" or template:
                arguments = outline.split(outline.inside(at)) if words[at] == "(" else []
                yield Call(callee, template, configuration, arguments)

    def integer(self, tokens: range, depth: int = 0) -> int:
        return expressions.evaluate(self.formula(tokens, depth), {})

    def formula(self, tokens: range, depth: int = 0) -> Expression:
        """A number, or a launch spec's expression over the question's symbols."""
        self._step(depth)
        words = self._words
        marks = {words[at]: at for at in reversed([*self.outline.outermost(tokens)])}
        if "?" in marks and ":" in marks:
            holds = self.integer(range(tokens.start, marks["?"]), depth + 1)
            chosen = range(marks["?"] + 1, marks[":"]) if holds else range(marks[":"] + 1, tokens.stop)
            return self.formula(chosen, depth + 1)
        for symbol, at in ((symbol, marks[symbol]) for symbol in _COMPARISONS if symbol in marks):
            if words[at + 1] != symbol and words[at - 1] != "static_cast":
                sides = range(tokens.start, at), range(at + 1, tokens.stop)
                return int(_COMPARISONS[symbol](*(self.integer(side, depth + 1) for side in sides)))
        spelled, at = [], tokens.start
        while at < tokens.stop:
            text, last = self._operand(at, depth + 1)
            spelled.append(text)
            at = last + 1
        return expressions.simplified(" ".join(spelled).replace("< <", "<<").replace("> >", ">>"))

    def _operand(self, at: int, depth: int) -> tuple[str, int]:
        """The text for the operand or operator that starts here, and its last token."""
        outline, word, following = self.outline, self._words[at], self._words[at + 1 : at + 4]
        inside = outline.inside(at if word == "(" else at + 1)
        if word == "sizeof":
            return str(_size_of(self.type(inside, depth))), inside.stop
        if word in _PARSERS and following[1:] == ["argv", "["]:
            index = self.integer(outline.inside(at + 3), depth)
            return str(int(self._argv[index] if 0 < index < len(self._argv) else "")), inside.stop
        if word in ("static_cast", "(") and self._is_integer_type(inside):
            return "", inside.stop
        if word == "(" and self._words[at - 1] not in ("min", "max"):
            return f"({self.formula(inside, depth)})", inside.stop
        if INTEGER_WORD.fullmatch(word):
            return "", at
        if number := _INTEGER.fullmatch(word):
            return number[1], at
        if word[:1].isdigit():
            raise ValueError("not a whole number")
        if word in ("true", "false"):
            return str(int(word == "true")), at
        if not word.isidentifier() or (word in ("min", "max") and following[0] == "("):
            return word, at
        if following[0] == "." and following[1] in ("x", "y", "z"):
            return f"({self._extent(range(at, at + 1), 'xyz'.index(following[1]), depth)})", at + 2
        if following[0] == "[":
            element = outline.texts(range(at + 1, inside.stop + 1))
            return f"({self.formula(self._definition(at, element), depth)})", inside.stop
        symbol = self._symbols.get((outline.around(at), word))
        return symbol or f"({self.formula(self._definition(at), depth)})", at

    def extents(self, tokens: range) -> list[Expression]:
        """Of a dim3, or of a number that stands for one."""
        extents = [self._extent(tokens, axis, 0) for axis in range(3)]
        while extents[1:] and extents[-1] == 1:
            extents.pop()
        return extents

    def type(self, tokens: range, depth: int = 0) -> list[str]:
        """In words that mean the same at file scope. It serves for a constant's name too."""
        self._step(depth)
        spelled: list[str] = []
        for at in tokens:
            word, function = self._words[at], self.outline.around(at)
            if not word.isidentifier() or word in PLAIN_WORDS or self._words[at - 1] == "::":
                spelled.append(word)
            elif word in self._names(function.template):
                spelled += self.template_argument(self._first_call(function), word, depth + 1)
            else:
                spelled += self._local_name(at, depth + 1) or [word]
        return spelled

    def template_argument(self, call: Call, name: str, depth: int = 0) -> list[str]:
        outline = self.outline
        position = self._names(call.callee.template).index(name)
        _, declared, default = outline.parameter(outline.split(call.callee.template or range(0))[position])
        given = call.template[position] if position < len(call.template) else None
        kind = outline.texts(declared)
        if kind[0] in ("typename", "class") and "::" not in kind:
            if given is None and (deduced := self._deduced(call, name, depth)):
                return deduced
            return self.type(_required(given or default), depth)
        tokens = _required(given or default)
        if "bool" in kind:
            return ["true" if self.integer(tokens, depth) else "false"]
        is_number = all(map(INTEGER_WORD.fullmatch, kind[:-1]))
        return [str(self.integer(tokens, depth))] if is_number else self.type(tokens, depth)

    def _step(self, depth: int) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS or depth > _DEEPEST:
            raise ValueError("too far to follow")

    def _names(self, parameters: range | None) -> list[str]:
        return [self.outline.parameter(part)[0] for part in self.outline.split(parameters or range(0))]

    def _is_integer_type(self, tokens: range) -> bool:
        return bool(tokens) and all(map(INTEGER_WORD.fullmatch, self.outline.texts(tokens)))

    def _first_call(self, function: Declaration) -> Call:
        for call in self.calls(function, function.names[0]) if function.is_function else ():
            return call
        raise ValueError("never called")

    def _earlier(self, at: int) -> list[int]:
        """The places of the same name above in its function, the nearest first."""
        places = self.outline.places[self._words[at]]
        first = bisect_left(places, self.outline.around(at).tokens.start)
        return [
            one
            for one in reversed(places[first : bisect_left(places, at)])
            if self._words[one - 1] not in (".", "->", "::")
        ]

    def _initialiser(self, start: int) -> range:
        rest = self.outline.outermost(range(start, len(self.outline.tokens)))
        return range(start, next((at for at in rest if self._words[at] in (";", ",", ")", "}")), start))

    def _definition(self, at: int, part: Sequence[str] = ()) -> range:
        """The expression that a name was last set to. It may be that of a `part`, such as `.x` or `[0]`."""
        outline, words = self.outline, self._words
        name, function = words[at], outline.around(at)
        places = self._earlier(at)
        for is_template, listed in ((True, function.template), (False, function.parameters)):
            if name in (names := self._names(listed)):
                places = [one for one in places if one in (function.body or ())]
                if assigned := self._assigned(places, at, part):
                    return assigned
                call, position = self._first_call(function), names.index(name)
                passed = call.template if is_template else call.arguments
                default = outline.parameter(outline.split(listed or range(0))[position])[2]
                return _required(passed[position] if position < len(passed) else default)
        if assigned := self._assigned(places, at, part):
            return assigned
        for one in outline.declaring.get(name, ()):
            is_fixed = bool(one.head & {"const", "constexpr", "enum"})
            places = [
                place for place in reversed(outline.places[name]) if place in one.tokens or not is_fixed
            ]
            if assigned := self._assigned(places, at, part):
                return assigned
        raise ValueError("never set")

    def _assigned(self, places: Sequence[int], use: int, part: Sequence[str]) -> range | None:
        words = self._words
        for at in places:
            before, after = words[at - 1], words[at + 1]
            is_shifted = after in ("<", ">") and words[at + 2] in ("<=", ">=")
            is_exposed = words[at - 2 : at] in (["(", "&"], [",", "&"])
            if is_shifted or is_exposed or after in _CHANGES or before in ("++", "--"):
                raise ValueError("it changes")
            if part and words[at + 1 : at + len(part) + 2] == [*part, "="]:
                return self._initialiser(at + len(part) + 2)
            if after == "=" and use not in (value := self._initialiser(at + 2)):
                return value
            if after in ("(", "{") and (before.isidentifier() or before == ","):
                return range(at + 1, self.outline.inside(at + 1).stop + 1)
            if before == "dim3" and after in (";", ","):
                return range(at - 1, at)
        return None

    def _extent(self, tokens: range, axis: int, depth: int) -> Expression:
        self._step(depth)
        outline, words = self.outline, self._words
        name = words[tokens.start] if len(tokens) == 1 else ""
        if (
            name.isidentifier()
            and name != "dim3"
            and (outline.around(tokens.start), name) not in self._symbols
        ):
            value = self._definition(tokens.start, [".", "xyz"[axis]])
            is_of_axis = words[value.start - 3 : value.start] == [".", "xyz"[axis], "="]
            return self.formula(value, depth + 1) if is_of_axis else self._extent(value, axis, depth + 1)
        if tokens and words[tokens.start] == "dim3" and not (tokens := tokens[1:]):
            return 1
        if tokens and outline.partners.get(tokens.start) == tokens.stop - 1:
            parts = outline.split(outline.inside(tokens.start))
            if len(parts) == 1:
                return self._extent(parts[0], axis, depth + 1)
            return self.formula(parts[axis], depth + 1) if axis < len(parts) else 1
        return 1 if axis else self.formula(tokens, depth + 1)

    def _local_name(self, at: int, depth: int) -> list[str] | None:
        """What an alias or a constant of the function stands for. None for a name from outside it."""
        words = self._words
        for place in self._earlier(at):
            statement = self._statement_before(place)
            if words[place + 1] == "=":
                return self.type(self._initialiser(place + 2), depth)
            if words[statement.start] == "typedef" and words[place + 1] == ";":
                return self.type(statement[1:], depth)
        return None

    def _statement_before(self, at: int) -> range:
        start, function = at, self.outline.around(at)
        for part in self.outline.split(function.parameters or range(0)):
            if at in part:
                return range(part.start, at)
        while start > function.tokens.start and self._words[start - 1] not in (";", "{", "}", "("):
            start -= 1
        return range(start, at)

    def _deduced(self, call: Call, name: str, depth: int) -> list[str] | None:
        """From a variable that is passed as a `name`, or as a pointer to one."""
        outline, words = self.outline, self._words
        for part, argument in zip(
            outline.split(call.callee.parameters or range(0)), call.arguments, strict=False
        ):
            own_name, declared, _ = outline.parameter(part)
            wanted = [word for word in outline.texts(declared) if word not in _QUALIFIERS | {own_name, "&"}]
            if wanted not in ([name], [name, "*"]) or len(argument) != 1:
                continue
            for place in self._earlier(argument.start)[-1:] if words[argument.start].isidentifier() else ():
                first, *others = outline.split(self._statement_before(place)) or [range(0)]
                base = [at for at in (first[:-1] if others else first) if words[at] not in _QUALIFIERS]
                while base and words[base[-1]] in ("*", "&"):
                    base.pop()
                if base and not {"auto", "=", "void"} & {words[at] for at in base}:
                    is_pointer = "*" in outline.texts(others[-1] if others else first)
                    type_ = self.type(range(base[0], base[-1] + 1), depth + 1)
                    return type_ + ["*"] * (is_pointer and wanted == [name])
        return None


def _required(tokens: range) -> range:
    if not tokens:
        raise ValueError("not given")
    return tokens


def _size_of(type_: Sequence[str]) -> int:
    if "*" in type_:
        return 8
    for name, size in _BYTES.items():
        if name in type_:
            return size
        if type_ and re.fullmatch(rf"{name}[1-4]", type_[-1]):
            return size * int(type_[-1][-1])
    raise ValueError("not a plain type")
