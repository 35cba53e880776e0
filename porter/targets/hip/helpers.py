"""Assembles porter_hip.h from the declarations in include/port/hip that a port uses.

Those headers are plain C++ with one convention: a declaration starts in the first column, its comment
stands directly above it, and its other lines are indented. A *part* is every declaration of one name:
`shfl_sync` in namespace porter, `cg::reduce` in porter::cg, `::atomicMin` outside. A part needs the
earlier parts that its code names, so no list of dependencies has to be kept.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

NAME = "porter_hip.h"

_FOLDER = Path(__file__).parents[2] / "include" / "port" / "hip"
_PREAMBLE = """\
// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
"""
_ITEM = re.compile(
    r"""^namespace\ (?P<opened>\w+)\ \{$
      | ^(?P<closed>\})\ \ //\ namespace
      | ^(?P<declaration>(?://.*\n)*
            (?: \#if.*\n(?:.*\n)*?\#endif\n
              | (?:template\ <.*>\n)? \w.*\n
                (?:\n*(?:[ ].*|public:|private:|\#pragma.*)\n)* (?:\};?\n)? ))""",
    re.MULTILINE | re.VERBOSE,
)
_DECLARED = re.compile(
    r"""\b(?:struct|enum\ class|enum|using)\ (?:alignas\(\d+\)\ )?(\w+) | \bclass\ (\w+)\ [:{]
      | ^constexpr\ \w+\ (\w+) | \b(operator)\b | \((\w+)\)\( | \b(?!sizeof|defined)(\w+)\(""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(r"//.*|/\*.*?\*/")
_MENTION = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_MACRO = re.compile(r"\bPORTER_(\w+)")
_DEVICE_ONLY = re.compile(r"(?<!__host__ )__device__(?!.*\\\n)")
_PREFIXES: dict[tuple[str, ...], str] = {("porter",): "", ("porter", "cg"): "cg::", (): "::"}


class _Declaration(NamedTuple):
    part: str
    namespaces: tuple[str, ...]
    text: str
    includes: tuple[str, ...]


def header(used: Iterable[str]) -> str:
    """The text of porter_hip.h with these parts and all that they need. An unknown part is a KeyError."""
    declarations = _declarations()
    chosen = [declarations[index] for index in sorted(_closure(filter(None, used)))]
    includes = sorted({include for declaration in chosen for include in declaration.includes})
    sections = [_PREAMBLE + "".join(f"{line}\n" for line in includes if line not in _PREAMBLE)]
    on_device = [declaration for declaration in chosen if _DEVICE_ONLY.search(declaration.text)]
    sections += _in_namespaces(declaration for declaration in chosen if declaration not in on_device)
    if on_device:  # a host compiler may read this header too
        sections += ["#ifdef __HIPCC__\n", *_in_namespaces(on_device), "#endif  // __HIPCC__\n"]
    return "\n".join(sections)


def _in_namespaces(declarations: Iterable[_Declaration]) -> Iterator[str]:
    """Each scope opens once. A part needs only parts of its own scope, or of one that comes before it."""
    scopes = list(_PREFIXES)
    ordered = sorted(declarations, key=lambda declaration: scopes.index(declaration.namespaces))
    for namespaces, group in groupby(ordered, key=lambda declaration: declaration.namespaces):
        if namespaces:
            yield "".join(f"namespace {name} {{\n" for name in namespaces)
        yield from (declaration.text for declaration in group)
        if namespaces:
            yield "".join(f"}}  // namespace {name}\n" for name in reversed(namespaces))


@cache
def parts() -> dict[str, list[int]]:
    """The name of each part, with the positions of its declarations."""
    positions: dict[str, list[int]] = {}
    for index, declaration in enumerate(_declarations()):
        positions.setdefault(declaration.part, []).append(index)
    return positions


def _closure(used: Iterable[str]) -> set[int]:
    positions = parts()
    pending = [index for part in used for index in positions[part]]
    found: set[int] = set()
    while pending:
        index = pending.pop()
        if index in found:
            continue
        found.add(index)
        declaration = _declarations()[index]
        prefixes = ("", "cg::") if "cg" in declaration.namespaces else ("",)
        for name in set(_MENTION.findall(_COMMENT.sub("", declaration.text))):
            for prefix in prefixes:
                pending += (other for other in positions.get(prefix + name, ()) if other < index)
    return found


@cache
def _declarations() -> list[_Declaration]:
    """Every declaration, each file after those that it includes."""
    by_file: dict[str, list[_Declaration]] = {}

    def visit(name: str) -> None:
        if name not in by_file:
            text = (_FOLDER / name).read_text(encoding="utf-8")
            for included in re.findall(r'#include "(.*)"', text):
                visit(included)
            by_file[name] = list(_split(text))

    for path in sorted(_FOLDER.glob("*.h")):
        visit(path.name)
    return [declaration for declarations in by_file.values() for declaration in declarations]


def _split(text: str) -> Iterator[_Declaration]:
    includes = tuple(re.findall(r"#include <.*>", text))
    namespaces: tuple[str, ...] = ()
    for item in _ITEM.finditer(text):
        if item["opened"]:
            namespaces += (item["opened"],)
        elif item["closed"]:
            namespaces = namespaces[:-1]
        else:
            yield _Declaration(
                _part(item["declaration"], namespaces), namespaces, item["declaration"], includes
            )


def _part(text: str, namespaces: tuple[str, ...]) -> str:
    code = _COMMENT.sub("", text)
    if macro := _MACRO.search(code):
        return macro[1].lower()
    declared = _DECLARED.search(code)
    assert declared and declared.lastindex, text
    return _PREFIXES[namespaces] + declared[declared.lastindex]
