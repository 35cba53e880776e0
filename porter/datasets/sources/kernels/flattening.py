"""One text for a translation unit: its own headers in place, and only the branches that nvcc would compile.

A condition on the GPU, the toolkit or a system header stays as it is written, with all its branches.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from porter.errors import PorterError
from porter.frontends import conditions
from porter.frontends.code import Code, Directive
from porter.frontends.tree import File, Include

_PREDEFINED = {
    **dict.fromkeys(
        "__CUDACC__ __NVCC__ __linux__ __linux __unix__ __x86_64__ __LP64__ __STDC__".split(), "1"
    ),
    "__cplusplus": "201703",
    "__GNUC__": "12",
}
_LEFT_OPEN = re.compile(
    r"__CUDA_ARCH\w*|__CUDACC_VER\w*|(CUDA|CUDART|CUB|THRUST)_VERSION|__(has|cpp|SIZEOF)_\w+|__WORDSIZE"
    r"|_*(BYTE_ORDER|ORDER_\w+_ENDIAN)_*|(U?(INT\w*|L?LONG|SHRT|CHAR)|SIZE|FLT|DBL|RAND)_(MAX|MIN|BIT)"
    r"|M_(PI\w*|E|SQRT\w+|LN\d+)|INFINITY|NAN|NULL"
)
_NOTICE = re.compile(r"copyright|licen[cs]e|spdx-", re.I)
_STACKING = re.compile(r'\s*(push|pop)_macro\s*\(\s*"(\w+)"')
_LONGEST_TEXT = 16 << 20
_DEEPEST_INCLUDE = 100
_MOST_SUBSTITUTIONS = 200  # in one condition


@dataclass
class Flattened:
    """Offsets and texts are those of UTF-8 read as Latin-1, as in `Source`."""

    text: str = ""
    notices: dict[str, str] = field(default_factory=dict)  # each file's opening comment on its copyright
    starts: list[int] = field(default_factory=list)
    paths: list[str | None] = field(default_factory=list)  # None for the build's own macros
    seams: list[int] = field(default_factory=list)  # where each linked unit starts

    def unit_at(self, offset: int) -> int:
        return bisect_right(self.seams, offset)

    def path_at(self, offset: int) -> str | None:
        return self.paths[bisect_right(self.starts, offset) - 1]


@dataclass
class _Conditional:
    is_reached: bool
    is_active: bool = False
    is_settled: bool = False  # a branch so far is certainly taken
    is_written: bool = False  # a branch so far may or may not be


class _Undefined:
    def __init__(self, unknown: set[str]) -> None:
        self._unknown = unknown

    def __contains__(self, name: object) -> bool:
        return name not in self._unknown and not _LEFT_OPEN.fullmatch(str(name))


def flatten(files: Sequence[File], defines: Sequence[str] = (), linked: Sequence[File] = ()) -> Flattened:
    """`files` are the forced includes, and then the unit. Units that are `linked` share its headers."""
    flattener = _Flattener()
    for define in defines:
        flattener.define(define)
    for file in files:
        flattener.read(file)
    for file in linked:
        flattener.read_as_linked(file)
    return flattener.finish()


def as_directive(define: str) -> str:
    name, has_value, value = define.partition("=")
    return f"#define {name} {value if has_value else 1}".rstrip() + "\n"


def stacked_macro(code: Code, directive: Directive) -> tuple[str, str] | None:
    """For `#pragma push_macro` and `pop_macro`: which of the two, and the macro's name."""
    found = _STACKING.match(code.source.text, directive.operand) if directive.keyword == "pragma" else None
    return (found[1], found[2]) if found else None


class _Flattener:
    def __init__(self) -> None:
        self._result = Flattened()
        self._pieces: list[str] = []
        self._length = 0
        self._macros: dict[str, str] = dict(_PREDEFINED)
        self._unknown: set[str] = set()  # macros that are set under an open condition
        self._undefined = _Undefined(self._unknown)
        self._spelled_headers: dict[str, Include] = {}
        self._pushed: dict[str, list[tuple[str | None, bool]]] = {}  # a value, and whether it is unknown
        self._read_once: set[str] = set()
        self._reading: list[str] = []
        self._conditionals: list[_Conditional] = []

    def finish(self) -> Flattened:
        self._result.text = "".join(self._pieces)
        return self._result

    def define(self, define: str) -> None:
        name, has_value, value = define.partition("=")
        self._macros[name.partition("(")[0]] = value if has_value else "1"
        self._write(None, as_directive(define).encode(errors="replace").decode("latin-1"))

    def read_as_linked(self, file: File) -> None:
        self._result.seams.append(self._length)
        self._read_once.update(path for path in self._result.paths if path)
        self.read(file)

    def read(self, file: File) -> None:
        if file.path in self._read_once or self._reading.count(file.path) > 1:
            return
        if len(self._reading) > _DEEPEST_INCLUDE:
            raise PorterError(f"includes nest deeper than {_DEEPEST_INCLUDE}")
        self._reading.append(file.path)
        code, text = file.code, file.code.source.text
        includes = {include.directive: include for include in file.includes}
        outer = len(self._conditionals)
        done = self._set_notice_aside(file)
        for directive in code.directives:
            was_active = self._is_active
            if was_active:
                self._write(file.path, text[done : directive.start])
            done = directive.end + 1
            line: str | None = text[directive.start : done]
            if directive.keyword in ("if", "ifdef", "ifndef"):
                self._conditionals.append(_Conditional(was_active))
                line = self._branch(code, directive)
            elif directive.keyword in ("elif", "else", "endif"):
                line = self._branch(code, directive) if len(self._conditionals) > outer else None
            elif not was_active or not self._apply(file, directive, includes.get(directive)):
                line = None
            if line is not None:
                self._write(file.path, line)
            elif was_active:
                self._drop_indentation()
        if len(self._conditionals) > outer:
            raise code.source.error(len(text), "an #if is never closed")
        self._write(file.path, text[done:] + "\n\n\n")
        self._reading.pop()

    @property
    def _is_active(self) -> bool:
        return not self._conditionals or self._conditionals[-1].is_active

    def _write(self, path: str | None, text: str) -> None:
        if not self._result.paths or self._result.paths[-1] != path:
            self._result.starts.append(self._length)
            self._result.paths.append(path)
        self._pieces.append(text)
        self._length += len(text)
        if self._length > _LONGEST_TEXT:
            raise PorterError(f"with its headers, it is longer than {_LONGEST_TEXT >> 20} MiB")

    def _drop_indentation(self) -> None:
        last = self._pieces.pop()
        self._pieces.append(last.rstrip(" \t"))
        self._length -= len(last) - len(self._pieces[-1])

    def _set_notice_aside(self, file: File) -> int:
        """Where the rest of the file starts."""
        masked, text = file.code.text, file.code.source.text
        start = end = 0
        for line in re.finditer(r"[ \t]*\n", masked[: len(masked) - len(masked.lstrip())]):
            if text[line.start() : line.end()].strip():
                if _NOTICE.search(text, start, line.end()):
                    end = line.end()
            else:
                start = line.end()
        if end:
            self._result.notices[file.path] = text[:end].strip()
        return end

    def _branch(self, code: Code, directive: Directive) -> str | None:
        """The line to write for it, if any."""
        conditional = self._conditionals[-1]
        line = code.source.text[directive.start : directive.end] + "\n"
        if directive.keyword == "endif":
            return line if self._conditionals.pop().is_written else None
        holds = conditional.is_reached and not conditional.is_settled and self._holds(code, directive)
        conditional.is_active = holds is not False
        if holds is None:
            was_written, conditional.is_written = conditional.is_written, True
            return line if was_written else line.replace("elif", "if", directive.keyword == "elif")
        conditional.is_settled |= holds
        return "#else\n" if holds and conditional.is_written else None

    def _holds(self, code: Code, directive: Directive) -> bool | None:
        if directive.keyword == "else":
            return True
        prefix = {"ifdef": "defined ", "ifndef": "!defined "}.get(directive.keyword, "")
        condition = prefix + code.text[directive.operand : directive.end]
        for _ in range(_MOST_SUBSTITUTIONS):
            tested = re.sub(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))", self._is_defined, condition)
            name = next((word for word in re.findall(r"\w+", tested) if word in self._macros), None)
            if name is None:
                return conditions.evaluate(tested, conditions.Macros({}, self._undefined))
            before, after = re.split(rf"\b{re.escape(name)}\b", tested, maxsplit=1)
            condition = f"{before} {self._macros[name]} {after}"
        return None

    def _is_defined(self, test: re.Match[str]) -> str:
        name = test[1] or test[2]
        return " 1 " if name in self._macros else " 0 " if name in self._undefined else f" {name} "

    def _stack(self, action: str, name: str) -> None:
        is_open = any(conditional.is_written for conditional in self._conditionals)
        pushed = self._pushed.setdefault(name, [])
        if action == "push":
            pushed.append((self._macros.get(name), is_open or name in self._unknown))
        elif pushed:
            value, is_unknown = pushed.pop()
            self._macros.pop(name, None)
            self._unknown.discard(name)
            if is_open or is_unknown:
                self._unknown.add(name)
            elif value is not None:
                self._macros[name] = value

    def _apply(self, file: File, directive: Directive, include: Include | None) -> bool:
        """Whether the directive stays in the text."""
        code = file.code
        name = code.after(directive.operand).text
        if directive.keyword == "include":
            include = include or self._spelled_headers.get(name)
            if include and include.targets:
                self.read(include.targets[0])
                return False
        elif directive.keyword == "pragma" and name == "once":
            self._read_once.add(file.path)
            return False
        elif stacked := stacked_macro(code, directive):
            self._stack(*stacked)
        elif directive.keyword in ("define", "undef"):
            self._macros.pop(name, None)
            self._unknown.discard(name)
            if any(conditional.is_written for conditional in self._conditionals):
                self._unknown.add(name)
            elif macro := code.macros.get(directive.operand):
                # No condition with a call can be read, so one that names such a macro stays open.
                self._macros[name] = code[macro.body] if macro.parameters is None else "?"
            if include:
                self._spelled_headers[name] = include
        return True
