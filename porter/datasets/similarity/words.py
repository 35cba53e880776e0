"""Source text as the words that matter to similarity. Any text will do: it need not compile."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from porter.frontends import conditions

LITERAL, TYPE = "0", "<type>"

_SPLICE = re.compile(r"\\[ \t]*\n")
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|(?P<newline>\n)"""
    r"""|(?:u8|[uUL])?(?:R"(?P<mark>[^\s()]{0,16})\(.*?(?:\)(?P=mark)"|\Z)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?)"""
    r"""|\.?\d(?:[eEpP][+-]|'?\w|\.)*|\w+"""
    r"""|<<=|>>=|\+\+|--|->|<<|>>|&&|\|\||::|\#\#|[-+*/%&|^<>=!]=|\S""",
    re.DOTALL,
)
_LITERAL = re.compile(r"""\.?\d|\w{0,3}["']|(?:true|false|nullptr|NULL)$""")
# Conversions of 16-bit floats stand where another element type has a cast.
_TYPE = re.compile(
    r"void|auto|bool|char|short|int|long|float|double|signed|unsigned|size_t|ptrdiff_t|u?int\d+_t"
    r"|u(?:char|short|int|long)|(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]"
    r"|(?:__)?half2?|(?:__)?nv_bfloat162?|__(?:half|bfloat16)2float|__float2(?:half|bfloat16)(?:_rn)?"
)
_QUALIFIERS = frozenset(
    "const constexpr volatile static extern inline register mutable noexcept typename __restrict__ "
    "__restrict __forceinline__ __inline__ __noinline__ __host__ __grid_constant__".split()
)
_ATTRIBUTES = frozenset("__launch_bounds__ __attribute__ __align__ alignas __declspec _Pragma".split())
_MATHS = (
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sincos sinpi cospi exp exp2 exp10 "
    "expm1 log log2 log10 log1p pow sqrt rsqrt cbrt rcbrt hypot erf erfc erfinv lgamma tgamma floor ceil "
    "round rint trunc nearbyint fmod modf frexp ldexp remainder fma fdim copysign normcdf"
)
_TYPELESS_NAMES = {f"{name}f": name for name in _MATHS.split()} | {
    spelling: name for name in ("abs", "min", "max") for spelling in (f"f{name}", f"f{name}f", f"ll{name}")
}
ASSEMBLY = frozenset(("asm", "__asm", "__asm__"))
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PREDEFINED = {"__CUDACC__": "1", "__NVCC__": "1", "__CUDA_ARCH__": "800", "__cplusplus": "201703"}

# Bounds on text that nests or multiplies without end.
_DEEPEST_NESTING = 40
_MOST_EXPANDED_WORDS = 200_000


class _Macro(NamedTuple):
    parameters: list[str] | None
    body: list[str]


def words_of(
    files: Mapping[str, str], main: str, defines: Sequence[str] = (), *, every_branch: bool = False
) -> list[str]:
    """One file with those that it includes, after macros. Literals and built-in types are all alike."""
    preprocessor = _Preprocessor(files, every_branch)
    for name, value in (_PREDEFINED | dict(define.partition("=")[::2] for define in defines)).items():
        preprocessor.macros[name] = _Macro(None, [found.group() for found in _TOKEN.finditer(value or "1")])
    return list(_simplified(preprocessor.read(main, 0)))


def is_name(word: str) -> bool:
    return word.isidentifier()


def closing(words: Sequence[str], start: int) -> int:
    """The index of the bracket that closes the one at `start`, or the end if none does."""
    opener, depth = words[start], 0
    closer = _CLOSERS[opener]
    for index in range(start, len(words)):
        depth += (words[index] == opener) - (words[index] == closer)
        if not depth:
            return index
    return len(words)


def split_at_commas(words: Sequence[str]) -> list[list[str]]:
    pieces: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word in _CLOSERS) - (word in (")", "]", "}"))
        if word == "," and not depth:
            pieces.append([])
        else:
            pieces[-1].append(word)
    return pieces


class _Undefined:
    def __init__(self, macros: Mapping[str, _Macro]) -> None:
        self._macros = macros

    def __contains__(self, name: object) -> bool:
        return name not in self._macros


class _Preprocessor:
    def __init__(self, files: Mapping[str, str], every_branch: bool) -> None:
        self.macros: dict[str, _Macro] = {}
        self._files, self._every_branch = files, every_branch
        self._included: set[str] = set()
        self._budget = _MOST_EXPANDED_WORDS

    def read(self, path: str, depth: int) -> list[str]:
        self._included.add(path)
        result: list[str] = []
        code: list[str] = []
        branches: list[str] = []  # of each open #if: "taken", "waiting" for a branch that holds, or "done"
        for line in _lines(self._files.get(path, "")):
            words = [found.group() for found in line]
            is_active = not branches or branches[-1] == "taken"
            if words[0] != "#":
                code += words if is_active else ()
                continue
            result += self._expanded(code, frozenset())
            code = []
            keyword, operands = "".join(words[1:2]), words[2:]
            if keyword in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                if not self._every_branch:
                    self._branch(branches, keyword, operands)
            elif is_active and operands:
                if keyword == "define":
                    self._define(operands, len(line) > 3 and line[2].end() == line[3].start())
                elif keyword == "undef":
                    self.macros.pop(operands[0], None)
                elif keyword == "include" and depth < _DEEPEST_NESTING:
                    header = self._find("".join(operands)[1:-1], path)
                    result += self.read(header, depth + 1) if header and header not in self._included else ()
        return result + self._expanded(code, frozenset())

    def _branch(self, branches: list[str], keyword: str, operands: list[str]) -> None:
        if keyword.startswith("if"):
            branches.append("waiting" if not branches or branches[-1] == "taken" else "done")
        if not branches:
            return
        if keyword == "endif":
            branches.pop()
        elif branches[-1] != "waiting":
            branches[-1] = "done"
        elif keyword == "else" or self._holds(keyword, operands):
            branches[-1] = "taken"

    def _holds(self, keyword: str, operands: list[str]) -> bool:
        if keyword in ("ifdef", "ifndef"):
            return ("".join(operands[:1]) in self.macros) == (keyword == "ifdef")
        values = {}
        for name in self.macros.keys() & operands:
            values[name] = 1
            with suppress(ValueError):
                values[name] = int("".join(self._expanded([name], frozenset())).strip("()"), 0)
        macros = conditions.Macros(values, _Undefined(self.macros))
        return conditions.evaluate(" ".join(operands), macros) is not False

    def _define(self, words: list[str], touches_next: bool) -> None:
        if touches_next and words[1] == "(":
            end = closing(words, 1)
            parameters = [
                "__VA_ARGS__" if "." in piece else "".join(piece) for piece in split_at_commas(words[2:end])
            ]
            self.macros[words[0]] = _Macro(parameters, words[end + 1 :])
        else:
            self.macros[words[0]] = _Macro(None, words[1:])

    def _find(self, name: str, includer: str) -> str | None:
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
        if beside in self._files:
            return beside
        return min((path for path in self._files if f"/{path}".endswith(f"/{name}")), default=None)

    def _expanded(self, words: list[str], under_way: frozenset[str]) -> list[str]:
        if len(under_way) > _DEEPEST_NESTING or self.macros.keys().isdisjoint(words):
            return words
        result: list[str] = []
        index = 0
        while index < len(words):
            word = words[index]
            index += 1
            macro = None if word in under_way or self._budget < 0 else self.macros.get(word)
            if macro is None or (macro.parameters is not None and words[index : index + 1] != ["("]):
                result.append(word)
                continue
            body = macro.body
            if macro.parameters is not None:
                end = closing(words, index)
                # The nameless entry counts towards the depth, and hides no macro.
                arguments = self._expanded(words[index + 1 : end], under_way | {str(len(under_way))})
                body, index = _substituted(macro.parameters, body, split_at_commas(arguments)), end + 1
            self._budget -= len(body) + 1
            result += self._expanded(body, under_way | {word})
        return result


def _substituted(parameters: list[str], body: list[str], arguments: list[list[str]]) -> list[str]:
    values = dict(zip(parameters, arguments, strict=False))
    values["__VA_ARGS__"] = [
        word for argument in arguments[len(parameters) - 1 :] for word in (",", *argument)
    ][1:]
    result: list[str] = []
    for before, word in zip(["", *body], body, strict=False):
        value = ['""'] if before == "#" else [] if word in ("#", "##") else values.get(word, [word])
        if before == "##" and result and value and result[-1] != ",":
            result[-1] += value[0]
            value = value[1:]
        result += value
    return result


def _lines(text: str) -> Iterator[list[re.Match[str]]]:
    text = _SPLICE.sub("", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    line: list[re.Match[str]] = []
    for found in _TOKEN.finditer(text + "\n"):
        if found.lastgroup not in ("comment", "newline"):
            line.append(found)
        elif line and found.lastgroup == "newline":
            yield line
            line = []
    if line:
        yield line


def _simplified(words: list[str]) -> Iterator[str]:
    last, in_assembly, resume = "", False, 0
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else ""
        if index < resume or word in _QUALIFIERS:
            continue
        if word in _ATTRIBUTES and following == "(":
            resume = closing(words, index + 1) + 1
            continue
        if word == "std" and following == "::":
            resume = index + 2
            continue
        in_assembly = word in ASSEMBLY or (in_assembly and word != ";")
        if _LITERAL.match(word):
            word = "".join(word.split()) if in_assembly and word[0] == '"' else LITERAL
        elif _TYPE.fullmatch(word):
            word = TYPE
        elif following == "(":
            word = _TYPELESS_NAMES.get(word, word)
        if word != last or word not in (TYPE, LITERAL):
            yield word
        last = word
