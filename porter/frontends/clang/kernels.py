"""The kernel table: which kernels a unit has, where host code names them, and which the user asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter.frontends.clang import functions, names, statements, variables
from porter.frontends.clang.codes import Refusal
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Attr, Decl, Expr
from porter.frontends.clang.native import call
from porter.frontends.clang.units import UnitReader
from porter.ir.module import Kernel
from porter.ir.types import Place

_REQUEST = "porter_requested_"


class Request(NamedTuple):
    """A kernel that the user has named, such as `reduce<float, 256>`."""

    name: str
    arguments: str  # with their brackets, or empty

    @staticmethod
    def parse(text: str) -> Request | None:
        match = re.fullmatch(r"\s*(?:::)?((?:\w+::)*\w+)\s*(<[^;{}#\n]*>)?\s*", text)
        return Request(match[1], match[2] or "") if match else None

    def names(self, declaration: Cursor) -> bool:
        return f"::{names.qualified_name(declaration)}".endswith(f"::{self.name}")


def is_kernel(declaration: Cursor) -> bool:
    return declaration.kind == Decl.FUNCTION and declaration.has(Attr.GLOBAL)


def definitions(unit: UnitReader) -> list[Cursor]:
    """Plain kernels, and every instantiation that the unit causes."""
    found = {one.key: one for one in unit.declarations if is_kernel(one) and call.isCursorDefinition(one)}
    return list(found.values())


def templates(unit: UnitReader) -> list[Cursor]:
    candidates = (one for one in unit.declarations if one.kind == Decl.FUNCTION_TEMPLATE)
    return [one for one in candidates if one.has(Attr.GLOBAL) and call.isCursorDefinition(one)]


def requesting_text(unit: UnitReader, requests: Sequence[Request]) -> str:
    """Host functions that make clang instantiate what is asked for."""
    lines = []
    for index, request in enumerate(requests):
        matching = {
            names.qualified_name(one) for one in templates(unit) if request.arguments and request.names(one)
        }
        for count, name in enumerate(sorted(matching)):
            lines.append(
                f"void {_REQUEST}{index}_{count}() {{ auto* kernel = &{name}{request.arguments}; }}\n"
            )
    return "".join(lines)


def requested(unit: UnitReader, index: int, request: Request) -> list[Cursor]:
    matching = [definition for definition in definitions(unit) if request.names(definition)]
    if not request.arguments:
        return matching
    askers = (one for one in unit.declarations if one.name.startswith(f"{_REQUEST}{index}_"))
    keys = {use.referenced.definition.key for asker in askers for use in asker.descendants((Expr.NAME,))}
    if exact := [definition for definition in matching if definition.key in keys]:
        return exact
    start = re.sub(r"\s", "", request.arguments[1:-1]) + ","  # the rest were deduced from a launch
    return [
        one
        for one in matching
        if re.sub(r"\s", "", ",".join(names.template_arguments(one)) + ",").startswith(start)
    ]


def read_kernel(unit: UnitReader, definition: Cursor) -> Kernel:
    try:
        function = unit.function(definition)
    except Refusal as refusal:
        function = functions.describe(unit, definition)
        function.body.statements = [statements.refused(refusal, unit.sources.point(definition.location))]
    bounds = definition.annotation("launch_bounds")
    most = bounds.operands[0].evaluate() if bounds and bounds.operands else None
    return Kernel(
        function,
        names.qualified_name(definition),
        names.host_template_arguments(definition),
        tuple(map(names.host_spelling, definition.type.canonical.parameters)),
        [unit.path],
        function.place,
        max_threads=most if isinstance(most, int) and most > 0 else None,
    )


def host_uses(unit: UnitReader) -> Iterator[tuple[Cursor, Place | None]]:
    """The kernels and device variables that host code names, each with the place."""
    for declaration in unit.declarations:
        is_device_only = declaration.has(Attr.GLOBAL) or (
            variables.is_on_device(declaration) and not declaration.has(Attr.HOST)
        )
        if is_device_only or declaration.name.startswith(_REQUEST):
            continue
        for use in declaration.descendants((Expr.NAME,)):
            target = use.referenced
            if is_kernel(target) or (target.is_variable and variables.is_on_device(target)):
                yield target, unit.sources.place(use)
