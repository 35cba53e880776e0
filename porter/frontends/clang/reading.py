"""From a program's units to one module: all that its kernels reach."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from typing import NamedTuple

from porter.diagnostics import Diagnostic, Kind
from porter.errors import PorterError
from porter.frontends.clang import codes, constant_evaluation, errors, names, parsing, variables
from porter.frontends.clang import kernels as table
from porter.frontends.clang.codes import Refusal
from porter.frontends.clang.cursors import Cursor
from porter.frontends.clang.kinds import Decl
from porter.frontends.clang.merging import merge_copies
from porter.frontends.clang.native import call
from porter.frontends.clang.units import Linker, UnitReader
from porter.ir import nodes
from porter.ir.module import Kernel, Module
from porter.ir.reporting import diagnose
from porter.ir.types import Place
from porter.ir.walking import Node, deep_recursion, walk
from porter.port import ParsedFile
from porter.program import Program, Unit


class Reading(NamedTuple):
    module: Module
    uninstantiated: tuple[tuple[str, Place], ...] = ()  # the kernel templates that nothing uses
    parsed: tuple[ParsedFile, ...] = ()


def read_program(program: Program, *, kernels: Sequence[str] = (), kernels_only: bool = False) -> Reading:
    """`kernels` names the only ones to keep, as `NAME` or `NAME<arguments>`.

    With those or `kernels_only`, errors in host code don't count. Raises PorterError for an unknown name.
    """
    requests = [_request(text) for text in kernels]
    units = [unit for unit in program.units if unit.language == "cuda"]
    with ExitStack() as stack:
        stack.enter_context(deep_recursion())
        linker = parse_units(stack, program)
        appended = [table.requesting_text(unit, requests) for unit in linker.units]
        if any(appended):
            linker = _parse(stack, program, units, appended)
        module = Module(program.name)
        _add_kernels(module, linker, requests)
        if not requests:
            _add_variables(module, linker, needs_all=not kernels_only)
        _add_reached(module, linker)
        _add_host_uses(module, linker, has_host=not (requests or kernels_only))
        read = [function.place for function in module.functions]
        for unit in linker.units:
            module.files += [file.path for file in unit.sources.users_files]
            for file in unit.sources.users_files:
                module.diagnostics += constant_evaluation.warnings(file)
            module.diagnostics += errors.remaining(unit, read, not (requests or kernels_only), not requests)
        module.files = list(dict.fromkeys(module.files))
        module.diagnostics = list(dict.fromkeys(module.diagnostics))
        if len(units) > 1:
            merge_copies(module)
        _sort(module)
        parsed = tuple(file for unit in linker.units for file in unit.sources.parsed_files())
        return Reading(module, () if requests else _uninstantiated(module, linker), parsed)


def _request(text: str) -> table.Request:
    request = table.Request.parse(text)
    if request is None:
        raise PorterError(f"`{text}` is not the name of a kernel; write NAME or NAME<arguments>")
    return request


def parse_units(stack: ExitStack, program: Program) -> Linker:
    """The trees are valid until `stack` is closed."""
    units = [unit for unit in program.units if unit.language == "cuda"]
    return _parse(stack, program, units, [""] * len(units))


def _parse(stack: ExitStack, program: Program, units: list[Unit], appended: list[str]) -> Linker:
    def parse(unit: Unit, text: str) -> parsing.Parsed:
        parsed = context.copy().run(parsing.parse, program, unit, text)
        stack.callback(parsed.close)
        return parsed

    context = copy_context()  # which holds the texts that stand in for files
    linker = Linker()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for unit, parsed in zip(units, pool.map(parse, units, appended), strict=True):
            linker.units.append(UnitReader(linker, unit, parsed))
    return linker


def _add_kernels(module: Module, linker: Linker, requests: list[table.Request]) -> None:
    chosen: list[tuple[UnitReader, Cursor]] = []
    if not requests:
        chosen = [(unit, definition) for unit in linker.units for definition in table.definitions(unit)]
    for index, request in enumerate(requests):
        found = [(unit, one) for unit in linker.units for one in table.requested(unit, index, request)]
        if not found:
            raise PorterError(_why_missing(linker, request))
        chosen += found
    for unit, definition in {(unit, one.key): (unit, one) for unit, one in chosen}.values():
        kernel = table.read_kernel(unit, definition)
        linker.kernels[unit.path, definition.first_declaration.key] = kernel
        module.kernels.append(kernel)


def _why_missing(linker: Linker, request: table.Request) -> str:
    known = [one for unit in linker.units for one in (*table.definitions(unit), *table.templates(unit))]
    if not any(request.names(one) and one.kind == Decl.FUNCTION_TEMPLATE for one in known):
        listed = ", ".join(sorted(set(map(names.qualified_name, known)))) or "none"
        return f"there is no kernel `{request.name}{request.arguments}`; the program has {listed}"
    if not request.arguments:
        return (
            f"`{request.name}` is a template that nothing instantiates; name it as {request.name}<arguments>"
        )
    reasons = [error.message for unit in linker.units for error in unit.errors]
    return f"`{request.name}{request.arguments}` can't be instantiated" + (
        f": {reasons[-1]}" if reasons else ""
    )


def _add_variables(module: Module, linker: Linker, needs_all: bool) -> None:
    """Host code may copy to a variable that no kernel uses."""
    for unit in linker.units if needs_all else ():
        for declaration in unit.declarations:
            if declaration.kind != Decl.VARIABLE or not variables.is_on_device(declaration):
                continue
            if call.isCursorDefinition(declaration) and not variables.is_shared(declaration):
                try:
                    module.globals.append(unit.read_global(declaration))
                except Refusal as refusal:
                    place = refusal.place or unit.sources.place(declaration)
                    module.diagnostics.append(diagnose(refusal.kind, refusal.message, place))


def _add_reached(module: Module, linker: Linker) -> None:
    seen: set[object] = set(module.globals)
    # Each tree with the user's code that led to it, if it is the library's.
    pending: list[tuple[Node, Place | None]] = [(one.value, None) for one in module.globals if one.value]

    def reach(function: nodes.Function, origin: Place | None) -> None:
        if function not in seen:
            seen.add(function)
            module.functions.append(function)
            linker.unread.pop(function, lambda: None)()
            pending.append((function.body, origin if function.is_library else None))

    for kernel in module.kernels:
        reach(kernel.function, None)
    while pending:
        root, origin = pending.pop()
        for node in walk(root):
            if isinstance(node, nodes.Call | nodes.FunctionAddress):
                reach(node.function, origin or node.place)
            elif isinstance(node, nodes.Construct):
                reach(node.constructor, origin or node.place)
            elif isinstance(node, nodes.Refused) and origin:
                node.diagnostic = _moved(node.diagnostic, origin)
            elif (
                isinstance(node, nodes.Use)
                and (used := linker.globals.get(node.variable))
                and used not in seen
            ):
                seen.add(used)
                module.globals.append(used)
                pending += [(used.value, origin)] if used.value else []


def _moved(found: Diagnostic, place: Place) -> Diagnostic:
    kind = Kind(found.code, found.severity, found.help)
    return diagnose(kind, f"{found.message} (in the library's {found.path.name})", place)


def _add_host_uses(module: Module, linker: Linker, has_host: bool) -> None:
    functions = (one for unit in linker.units for one in unit.declarations if one.kind == Decl.FUNCTION)
    is_host_known = has_host and any(one.name == "main" for one in functions)
    for variable in module.globals:
        if variable.host_name is not None:
            is_fixed = variable.variable.const and variable.value is not None
            is_hidden = any(unit.may_hide(variable.variable.name) for unit in linker.units)
            variable.is_used_by_host = is_hidden if is_host_known else not is_fixed
    for unit in linker.units:
        for target, place in table.host_uses(unit):
            owner, definition = (unit, target) if target.definition else linker.find(target) or (unit, target)
            kernel: Kernel | None = linker.kernels.get((owner.path, definition.first_declaration.key))
            if kernel and place and place not in kernel.launch_sites:
                kernel.launch_sites.append(place)
            elif used := owner.known_global(definition):
                used.is_used_by_host = True
                if has_host and used.host_name is None and not definition.is_local:
                    message = f"host code uses an instance of `{target.name}` that has no name outside it"
                    module.diagnostics.append(diagnose(codes.CONSTRUCT, message, place))


def _uninstantiated(module: Module, linker: Linker) -> tuple[tuple[str, Place], ...]:
    instantiated = {kernel.source_name for kernel in module.kernels}
    found = {
        (name, place): None
        for unit in linker.units
        for template in table.templates(unit)
        if (name := names.qualified_name(template)) not in instantiated
        and (place := unit.sources.point(template.location))
    }
    return tuple(found)


def _sort(module: Module) -> None:
    """Headers before the units that include them, and the library before both."""
    units = {unit for kernel in module.kernels for unit in kernel.units}
    ranks = {path: rank for rank, path in enumerate(sorted(module.files, key=lambda path: path in units))}

    def position(place: Place | None) -> tuple[int, int]:
        return (ranks[place.path], place.start) if place and place.path in ranks else (-1, 0)

    module.kernels.sort(key=lambda kernel: position(kernel.function.place))
    module.functions.sort(key=lambda function: position(function.place))
    module.globals.sort(key=lambda variable: position(variable.variable.place))
