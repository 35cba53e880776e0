"""Makes a program of either side's kernels, by adding include/harness and a few lines."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from porter.checker import opencl
from porter.checker.building import Dialect
from porter.checker.compiler import EMULATOR, BuildError
from porter.checker.kernels import described
from porter.checker.kernels.enclosing import NAMESPACE
from porter.checker.kernels.signatures import find_kernels
from porter.checker.kernels.spec import is_template_argument
from porter.errors import PorterError
from porter.program import Program, Unit

_VERSION = 1
_INCLUDE = EMULATOR.parent
_STEM = "porter_harness_"
_SUFFIXES = {"hip": ".hip", "sycl": ".cpp"}
_INCLUDE_DEPTH = 4
_NAME = re.compile(r"[\w$:]+")

Harness = dict[str, Any]  # as JSON holds it


class Entry(NamedTuple):
    """A kernel of a harness. Its position there is its number."""

    name: str
    template: tuple[str, ...] | None
    variables: tuple[str, ...]

    @property
    def expression(self) -> str:
        return self.name if self.template is None else f"{self.name}<{', '.join(self.template)}>"


def harness_of(entries: Sequence[Entry]) -> Harness:
    kernels = [
        {
            "name": one.name,
            "template": None if one.template is None else list(one.template),
            "variables": list(one.variables),
        }
        for one in entries
    ]
    return {"version": _VERSION, "kernels": kernels}


def wrap(program: Program, harness: Harness, scratch: Path, first: int = 0) -> Program:
    """Its kernels are numbered from `first`. Raises PorterError if a record's `harness` is damaged."""
    entries = _entries(harness)
    folder = _new_folder(scratch)
    homes = _homes(program, entries)
    hosts = list(dict.fromkeys(homes)) or list(program.units[:1])
    units = []
    for unit in program.units:
        if unit in hosts:
            number = hosts.index(unit)
            offers = [_offer(first + at, entry) for at, entry in enumerate(entries) if homes[at] == unit]
            units.append(_written(_wrapper(unit, number, offers, len(hosts)), unit, number, folder))
        else:
            units.append(unit._replace(defines=(*unit.defines, "main=porter_unused_main")))
    return program._replace(root=folder / "run", units=tuple(units))


def wrap_enclosed(program: Program, entries: Mapping[int, Entry], scratch: Path) -> Program:
    """For what `enclosing.joined` makes. Template arguments must be read in their kernel's namespace."""
    folder, unit = _new_folder(scratch), program.units[0]
    functions = [
        f"namespace {NAMESPACE}{number} {{ inline void porter_offer(porter_harness::Session& porter_session) "
        f"{{ {_offer(number, entry, f'{NAMESPACE}{number}::')} }} }}"
        for number, entry in entries.items()
    ]
    offers = [f"{NAMESPACE}{number}::porter_offer(porter_session);" for number in entries]
    wrapped = _written(_wrapper(unit, 0, offers, 1, functions), unit, 0, folder)
    return program._replace(root=folder / "run", units=(wrapped,))


def runnable(program: Program, harness: Harness, scratch: Path, first: int = 0) -> Program:
    """OpenCL's kernels are launched as they are, and others through a harness."""
    if described.kernels_of(program):
        expressions = [""] * first + [entry.expression for entry in _entries(harness)]
        return described.wrap(program, expressions, _new_folder(scratch))
    kernels = opencl.kernels_of(program)
    return kernels if kernels.units else wrap(program, harness, scratch, first)


def _offer(number: int, entry: Entry, scope: str = "") -> str:
    given = str(number), f"&::{scope}{entry.expression}", *entry.variables
    return f"porter_session.offer({', '.join(given)});"


def _written(wrapper: str, unit: Unit, number: int, folder: Path) -> Unit:
    path = folder / f"{_STEM}{number}{_SUFFIXES.get(unit.language, '.cu')}"
    path.write_text(wrapper, errors="surrogateescape")
    return unit._replace(path=path, include_dirs=(*unit.include_dirs, _INCLUDE))


def _new_folder(scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch, prefix="harness-")).resolve()
    (folder / "run").mkdir()
    return folder


def _homes(program: Program, entries: Sequence[Entry]) -> list[Unit]:
    """The unit that defines each kernel. One that is missing is left for the compiler to report."""
    if ported := [unit for unit in program.units if unit.language == "sycl"]:
        return [_home_of_launcher(entry, ported) for entry in entries]
    units = [unit for unit in program.units if unit.language in ("cuda", "hip")] or program.units
    homes: dict[str, Unit] = {}
    if len(units) > 1:
        with suppress(BuildError):
            dialect: Dialect = "hip" if units[0].language == "hip" else "cuda"
            homes = {one.name: one.unit for one in reversed(find_kernels(program, dialect))}
    return [homes.get(entry.name, units[0]) for entry in entries]


def _home_of_launcher(entry: Entry, units: Sequence[Unit]) -> Unit:
    """The unit that defines it, or else one that includes a file which does."""
    definition = re.compile(rf"\b{re.escape(entry.name.rpartition(':')[2])}\s*\([^;{{}}]*\)\s*\{{".encode())

    def defines(path: Path, unit: Unit, depth: int) -> bool:
        text = path.read_bytes() if path.is_file() else b""
        names = map(os.fsdecode, re.findall(rb'#\s*include\s*["<](.+?)[">]', text))
        files = (folder / name for name in names for folder in (path.parent, *unit.include_dirs))
        return any(defines(one, unit, depth - 1) for one in files) if depth else bool(definition.search(text))

    homes = (unit for depth in range(_INCLUDE_DEPTH) for unit in units if defines(unit.path, unit, depth))
    return next(homes, units[0]) if len(units) > 1 else units[0]


def _wrapper(
    unit: Unit, number: int, offers: Sequence[str], unit_count: int, functions: Sequence[str] = ()
) -> str:
    if re.search(r'["\n]', str(unit.path)):
        raise PorterError(f"{unit.path}: a path with a quote or a line break can't be included; rename it")
    signature = "void porter_offer_{}(porter_harness::Session& porter_session)"
    macros = [re.split(r"[=(]", define)[0] for define in unit.defines]
    # SYCL's header comes first, as it must to be precompiled.
    lines = _hiding(macros, "sycl/sycl.hpp") * (unit.language == "sycl")
    lines += [
        "#ifndef __CUDACC_RTC__",
        *_shielded("case.h", "describe.h", "survey.h", only=macros),
        "#endif",
        "#define main porter_unused_main",
        f'#include "{unit.path}"',
        "#undef main",
        "#ifndef __CUDACC_RTC__",
        *[f"#define PORTER_HARNESS_{unit.language.upper()}"] * (unit.language in _SUFFIXES),
        *_shielded("harness.h"),
        *functions,
        signature.format(number) + " {",
        *(f"    {offer}" for offer in offers),
        "}",
    ]
    if number == 0:
        lines += [signature.format(other) + ";" for other in range(1, unit_count)]
        lines += [
            "int main(int porter_count, char** porter_words) {",
            "    porter_harness::Session porter_session(porter_count, porter_words);",
            *(f"    porter_offer_{other}(porter_session);" for other in range(unit_count)),
            "    return porter_session.finish();",
            "}",
        ]
    return "\n".join([*lines, "#endif\n"])


def _shielded(*headers: str, only: Sequence[str] | None = None) -> list[str]:
    """Includes the first header, safe from the user's macros, which may have names such as `count`."""
    words = sorted({word for name in headers for word in _words(name) if only is None or word in only})
    return _hiding(words, f"harness/{headers[0]}")


def _hiding(words: Sequence[str], header: str) -> list[str]:
    return [
        *(f'#pragma push_macro("{word}")\n#undef {word}' for word in words),
        f"#include <{header}>",
        *(f'#pragma pop_macro("{word}")' for word in words),
    ]


@cache
def _words(header: str) -> frozenset[str]:
    code = re.sub(r'".*?"|//.*|#.*', "", (_INCLUDE / "harness" / header).read_text())
    return frozenset(re.findall(r"\b(?!PORTER)[A-Za-z]\w*", code)) - {"printf", "strcmp", "free", "TIME_UTC"}


def _entries(harness: Harness) -> list[Entry]:
    def are_texts(given: object, is_right: Any) -> bool:
        return isinstance(given, list) and all(isinstance(one, str) and is_right(one) for one in given)

    if not isinstance(harness, dict) or harness.get("version") != _VERSION:
        raise PorterError(f"harness.version: expected {_VERSION}")
    if not isinstance(harness.get("kernels"), list):
        raise PorterError("harness.kernels: expected a list")
    entries = []
    for at, one in enumerate(harness["kernels"]):
        name, template, variables = (one.get(key) if isinstance(one, dict) else None for key in Entry._fields)
        for key, is_right in (
            ("name", are_texts([name], _NAME.fullmatch)),
            ("template", template is None or are_texts(template, is_template_argument)),
            ("variables", are_texts(variables, _NAME.fullmatch)),
        ):
            if not is_right:
                raise PorterError(f"harness.kernels[{at}].{key}: expected C++ names")
        arguments = None if template is None else tuple(template)
        entries.append(Entry(str(name), arguments, tuple(variables or ())))
    return entries
