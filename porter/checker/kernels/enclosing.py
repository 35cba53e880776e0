"""Puts several sources into one unit, each in a namespace, where that can't change what any of them means.

Sources go together only if they open with the same directives and have the same headers beside them. The
rest of each text is kept as it is. Its macros are undone after it, and the compiler is made to refuse the
unit if one of its names hides a global one. A text in which anything else could matter stays alone.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from porter.checker.rewriter.declarations import ATTRIBUTES, KEYWORDS
from porter.program import MANY_KERNELS, Program

NAMESPACE = "porter_unit_"  # and a number

_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
_COMMENT = re.compile(rf"({_LITERAL})|//.*|/\*(?s:.*?)\*/")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*)", re.M)
_TOKEN = re.compile(rf"{_LITERAL}|\.?\d[\w.]*|\w+|::|\S")
# These reach beyond a namespace, tell where they stand, or would mislead the patterns above.
_TELLTALE = re.compile(
    r"\b(?:__COUNTER__|__FILE__|__BASE_FILE__|__INCLUDE_LEVEL__|__PRETTY_FUNCTION__|_Pragma|typeid|main"
    rf'|constructor|destructor|thread_local|{NAMESPACE}\w*)\b|\bextern\s*"|R"|%:|<%|\r|[\w/*]\\\n[\w/*]'
)
_CONTINUED_COMMENT = re.compile(r"//.*\\\n")
_LOOP_PRAGMA = re.compile(r"\s*(?:(?:no)?unroll|clang loop)\b")
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_ATTRIBUTES = ATTRIBUTES | {"__align__", "__maxnreg__"}
_QUALIFIER = re.compile(r"\w+_t|__(?:device|host|global|forceinline|noinline|inline)__|(?:__)?half|[*&]")
_SPACES = {"__device__", "__constant__", "__managed__", "__shared__"}
_TYPES = {"typedef", "using", "struct", "class", "union", "enum", "static_assert"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SYSTEM_INCLUDE = re.compile(r"#\s*include\s*<[^<>]+>")
_IMPLIED = {  # by nvcc, and by HIP's own header
    "cuda": ("#include <cuda_runtime.h>",),
    "hip": ("#include <stdint.h>", "#include <type_traits>"),
}


class Enclosed(NamedTuple):
    program: Program
    company: Hashable  # equal for those that may share a unit
    opening: str
    body: str  # with empty lines for the opening
    headers: Mapping[Path, bytes]
    macros: tuple[str, ...]
    names: tuple[str, ...]  # that it declares at file scope
    imports: tuple[str, ...]  # the namespaces that it uses, there or in a function

    def can_offer(self, expression: str) -> bool:
        """A kernel is named after its text, when the text's macros are undone."""
        return set(self.macros).isdisjoint(_TOKEN.findall(expression))


class _Unfit(Exception):
    pass


def enclosed(program: Program) -> Enclosed | None:
    """None if it must be built alone. `program.root` holds its files and no others."""
    unit = program.units[0]
    if len(program.units) > 1 or unit.include_dirs or unit.forced_includes:
        return None
    if unit.language not in ("cuda", "hip", "sycl") or unit.path.parent != program.root:
        return None
    files = sorted(path for path in program.root.rglob("*") if path.is_file() and path != unit.path)
    headers = {path.relative_to(program.root): path.read_bytes() for path in files if path.suffix != ".json"}
    if headers and unit.language == "cuda":  # a launch is inferred from what its namespace holds
        return None
    with suppress(_Unfit, IndexError, ValueError):
        opening, body = _split(unit.path.read_bytes())
        if unit.language == "hip" and len(headers) == 1:
            with suppress(_Unfit, IndexError, ValueError):
                return _enclosed(program, *_with_header(opening, body, *next(iter(headers.items()))), {})
        return _enclosed(program, opening, body, headers)
    return None


def _split(content: bytes) -> tuple[list[str], str]:
    """The directives up to the last #include, and the rest on its own lines. Comments are left out."""
    text = content.decode(errors="surrogateescape")
    code = _COMMENT.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
    _require_plain_directives(text, code)
    start = max((one.end() for one in _DIRECTIVE.finditer(code) if one[1] == "include"), default=0)
    opening, rest = code[:start], code[start:]
    if _TELLTALE.search(code) or _CONTINUED_COMMENT.search(text) or _DIRECTIVE.sub("", opening).strip():
        raise _Unfit
    if not (_closes_its_conditions(opening) and _closes_its_conditions(rest)):
        raise _Unfit
    return [one[0].strip() for one in _DIRECTIVE.finditer(opening)], "\n" * opening.count("\n") + rest


def _require_plain_directives(text: str, code: str) -> None:
    """A comment of several lines counts as one space, so it can lengthen a directive or undo one."""
    for found in (one for one in _COMMENT.finditer(text) if "\n" in one[0]):
        first, after = code.rfind("\n", 0, found.start()) + 1, code[found.end() :].partition("\n")[0]
        if "#" in code[first : found.start()] + after or code.endswith("\\\n", 0, first):
            raise _Unfit


def _with_header(opening: list[str], body: str, name: Path, header: bytes) -> tuple[list[str], str]:
    """A header that is included last can go into the namespace too, and then needn't be like the others'."""
    its_opening, its_body = _split(header)
    system = [*opening[:-1], *(line for line in its_opening if line != "#pragma once")]
    if opening[-1] != f'#include "{name}"' or not all(map(_SYSTEM_INCLUDE.fullmatch, system)):
        raise _Unfit
    if re.search(r"\b__LINE__\b", body):
        raise _Unfit
    return system, f"{its_body}\n{body}"


def _enclosed(program: Program, opening: list[str], body: str, headers: Mapping[Path, bytes]) -> Enclosed:
    unit = program.units[0]
    macros = tuple(dict.fromkeys(_changed_macros(body)))
    scope = _FileScope(_doubtful_macros("\n".join([*opening, body])))
    scope.read(_TOKEN.findall(_DIRECTIVE.sub("", body)))
    if all(map(_SYSTEM_INCLUDE.fullmatch, opening)):
        has_runtime = unit.language == "cuda" or opening[:1] == ["#include <hip/hip_runtime.h>"]
        implied = _IMPLIED.get(unit.language, ()) if has_runtime else ()
        opening = [line for line in dict.fromkeys(opening) if line not in implied]
    flags = program._replace(name="", root=Path(), units=(unit._replace(path=Path()),))
    company = flags, tuple(opening), tuple(headers.items())
    names, imports = tuple(scope.names), tuple(scope.imports)
    return Enclosed(program, company, "\n".join(opening), body, headers, macros, names, imports)


def joined(sources: Mapping[int, Enclosed], scratch: Path) -> Program:
    """An error that one source is to blame for names a file in the folder NAMESPACE + its number."""
    folder = Path(tempfile.mkdtemp(dir=scratch, prefix="batch-")).resolve()
    first = next(iter(sources.values()))
    files = dict(first.headers)
    lines, proofs = [first.opening], ["struct porter_no_name;"]
    for number, source in sources.items():
        home = f"{NAMESPACE}{number}"
        body = Path(home, "source" + source.program.units[0].path.suffix)
        if re.fullmatch(r"[\w.-]+", name := source.program.units[0].path.name):
            body = body.with_name(name)
        files[body] = f"{source.body}\n".encode(errors="surrogateescape")
        files[Path(home, "porter_names.h")] = "\n".join(_proof(number, source)).encode()
        lines += [f'#pragma push_macro("{name}")' for name in source.macros]
        lines += [f"namespace {home} {{", f'#include "{body}"', "}"]
        lines += [f'#pragma pop_macro("{name}")' for name in source.macros]
        proofs.append(f'#include "{home}/porter_names.h"')
    unit = first.program.units[0]
    main = Path("porter_batch" + unit.path.suffix)
    files[main] = "\n".join([*lines, *proofs, ""]).encode(errors="surrogateescape")
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    unit = unit._replace(path=folder / main, defines=(*unit.defines, MANY_KERNELS))
    return first.program._replace(name="batch", root=folder, units=(unit,))


def blamed(log: str) -> set[int]:
    """The sources that a compiler's errors stand in, or come from."""
    lines = (line for line in log.splitlines() if re.search(r"\berror\b|required from", line))
    return {int(first[1]) for line in lines if (first := re.search(rf"{NAMESPACE}(\d+)", line))}


def _proof(number: int, source: Enclosed) -> Iterator[str]:
    """Compiles only if none of its names is a macro, is declared globally, or comes with an import."""
    for name in source.names:
        yield from (f"#ifdef {name}", "#error", "#endif", f"typedef porter_no_name {name};")
    if source.imports:
        yield f"namespace porter_imports_{number} {{"
        yield from (f"using namespace {name};" for name in source.imports)
        yield from (f"typedef {name} porter_{at};" for at, name in enumerate(source.names))
        yield "}"
    yield ""


def _closes_its_conditions(code: str) -> bool:
    depth = 0
    for directive in _DIRECTIVE.finditer(code):
        depth += directive[1].startswith("if") - (directive[1] == "endif")
        if depth < (directive[1] in ("elif", "else")):
            return False
    return not depth


def _changed_macros(code: str) -> Iterator[str]:
    for word, rest in _DIRECTIVE.findall(code):
        if word in ("define", "undef"):
            yield _TOKEN.findall(rest)[0]
        elif word not in _CONDITIONALS and not (word == "pragma" and _LOOP_PRAGMA.match(rest)):
            raise _Unfit


def _doubtful_macros(code: str) -> set[str]:
    """Those that could declare a name. One with an unpaired bracket could do so from anywhere."""
    doubtful = set()
    for name, *words in (_TOKEN.findall(rest) for word, rest in _DIRECTIVE.findall(code) if word == "define"):
        if any(words.count(opener) != words.count(closer) for opener, closer in _CLOSERS.items()):
            raise _Unfit
        if not all(word in KEYWORDS or _QUALIFIER.fullmatch(word) for word in words):
            doubtful.add(name)
    return doubtful


class _FileScope:
    """Finds the names that a text declares. One too many only makes the proof fail. Raises _Unfit."""

    def __init__(self, doubtful_macros: set[str]) -> None:
        self.names: dict[str, None] = {}
        self.imports: list[str] = []
        self._doubtful_macros = doubtful_macros
        self._in_templates: set[str] = set()

    def read(self, tokens: Sequence[str]) -> None:
        head: list[str] = []  # with only the first of each pair of brackets
        start = at = 0
        while at < len(tokens):
            token = tokens[at]
            if token in _CLOSERS.values():
                raise _Unfit
            is_angle = token == "<" and "=" not in head
            end = _end_of_group(tokens, at) if token in _CLOSERS or is_angle else at
            inner, at = tokens[at + 1 : end], end + 1
            if token == "(" and head and head[-1] in _ATTRIBUTES - {"static_assert"}:
                head.pop()
                continue
            if token == "(" and "=" not in head and (head[-1] in (*KEYWORDS, *"(*&") or inner[:1] == ["*"]):
                raise _Unfit  # the name is between parentheses
            head.append(token)
            if token == "{" and "namespace" not in head:
                self._read_body(inner)
            if token == "{" and "enum" in head:
                starts = zip([",", *inner], inner, strict=False)
                self.names |= dict.fromkeys(word for before, word in starts if before == ",")
            is_namespace = token == "{" and "namespace" in head
            if is_namespace:
                self._read_namespace(head, inner)
            if is_namespace or token == ";" or (token == "{" and "(" in head and "=" not in head):
                self._declare(head)
                head, whole, start = [], tokens[start:at], at
                if "template" in whole or "auto" in whole:
                    body = whole[whole.index("{") :] if "{" in whole else ()
                    self._in_templates.update(word for word, after in pairwise(body) if after == "(")
        if head:
            raise _Unfit

    def _read_body(self, tokens: Sequence[str]) -> None:
        """For what a function declares or imports as if it stood at file scope."""
        for at, token in enumerate(tokens):
            if token == "using" and tokens[at + 1] == "namespace":
                self.imports.append("".join(tokens[at + 2 : tokens.index(";", at)]))
            elif token == "extern":
                declared = tokens[at : tokens.index(";", at) + 1]
                self.names |= dict.fromkeys(
                    word for word, after in pairwise(declared) if _is_name(word) and after in "([;,"
                )

    def _read_namespace(self, head: Sequence[str], tokens: Sequence[str]) -> None:
        inner = _FileScope(self._doubtful_macros)
        inner.read(tokens)
        if len(head) != 3 or inner.imports or "extern" in tokens:
            raise _Unfit

    def _declare(self, head: Sequence[str]) -> None:
        if head[:2] == ["using", "namespace"]:
            self.imports.append("".join(head[2:-1]))
            return
        declared = head[: head.index("=")] if "=" in head else head
        if "operator" in declared or self._doubtful_macros.intersection(declared):
            raise _Unfit
        if (head[0] == "using" and "=" not in head) or not self._is_inert(head, declared):
            raise _Unfit
        for before, word, after in zip(["", *declared], declared, [*declared[1:], "="], strict=False):
            if _is_name(word) and before != "::" and (after in "([{=;,:" or after == "final"):
                # A template finds a later overload only in the namespaces of its arguments' types.
                if after == "(" and word in self._in_templates:
                    raise _Unfit
                self.names[word] = None

    @staticmethod
    def _is_inert(head: Sequence[str], declared: Sequence[str]) -> bool:
        """Whether it takes no device memory, and runs nothing when the program starts."""
        words = set(declared)
        if "(" in words:
            return head[-1] == "{" or bool(words & {"__device__", "__global__", "template", *_TYPES})
        if words & _SPACES or ("," in head[len(declared) :] and "using" not in words):
            return False  # a later declarator's name would be missed
        if words & {"constexpr", "namespace", "typedef", "using"} or len(head) == 1:
            return True
        if words & _TYPES:
            return head[-2] == "{" or ("{" not in head and "=" not in head and head[-3] in _TYPES)
        is_plain = all(word in KEYWORDS or _QUALIFIER.fullmatch(word) for word in declared[:-1])
        has_call = any(one.isidentifier() and other == "(" for one, other in pairwise(head))
        return "const" in words and is_plain and not has_call


def _is_name(word: str) -> bool:
    return word.isidentifier() and word not in KEYWORDS and word not in _ATTRIBUTES


def _end_of_group(tokens: Sequence[str], start: int) -> int:
    """Raises IndexError if it has none."""
    awaited = [_CLOSERS.get(tokens[start], ">")]
    at = start
    while awaited:
        at += 1
        token = tokens[at]
        if token == awaited[-1]:
            awaited.pop()
        elif token in _CLOSERS or (token == "<" and awaited[-1] == ">"):
            awaited.append(_CLOSERS.get(token, ">"))
        elif token in _CLOSERS.values():
            raise _Unfit
    return at
