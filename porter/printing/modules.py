"""A whole module: constants, types, tables and functions, each before its first use."""

from __future__ import annotations

from typing import NamedTuple

from porter.diagnostics import Diagnostic
from porter.ir import nodes as n
from porter.ir.module import Module
from porter.ir.reporting import Unsupported
from porter.ir.types import Array, Struct
from porter.ir.walking import reachable
from porter.printing import codes
from porter.printing.comments import comment_lines
from porter.printing.declarations import Declarations
from porter.printing.dialect import Dialect, Form
from porter.printing.expressions import Expressions
from porter.printing.shifts import doubtful_shifts
from porter.printing.statements import Statements, error_directive
from porter.printing.wrapping import wrapped


class PrintedModule(NamedTuple):
    text: str
    helpers: tuple[str, ...]  # those that the dialect's forms asked for
    features: set[str]  # what it takes to compile the text
    diagnostics: tuple[Diagnostic, ...]  # the module's too
    declarations: Declarations  # to name further types as the text does


def print_module(module: Module, dialect: Dialect) -> PrintedModule:
    """Adds to each kernel's `features` what its text needs."""
    declarations = Declarations(dialect)
    expressions = Expressions(declarations)
    statements = Statements(declarations, expressions)
    kernels = {kernel.function: kernel for kernel in module.kernels}
    functions: list[list[str]] = []
    features: dict[n.Function, set[str]] = {}
    for function in module.functions:
        features[function] = declarations.features = set()
        form = dialect.kernel(kernels[function]) if function in kernels else Form(dialect.function)
        declarations.helpers.update(dict.fromkeys(form.helpers))
        expressions.diagnostics += doubtful_shifts(function)
        functions.append(statements.function(function, form.template))
    for kernel in module.kernels if any(features.values()) else ():
        kernel.features.update(*(features[function] for function in reachable(kernel.function)))
    declarations.features = set().union(*(kernel.features for kernel in module.kernels), *features.values())
    tables = _tables(module, statements, expressions)
    errors = [error_directive(found) for found in module.diagnostics if found.severity == "error"]
    sections = [errors, *declarations.sections(), *tables, *functions]
    text = "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"
    diagnostics = tuple(dict.fromkeys((*module.diagnostics, *expressions.diagnostics)))
    return PrintedModule(text, tuple(declarations.helpers), declarations.features, diagnostics, declarations)


def _tables(module: Module, statements: Statements, expressions: Expressions) -> list[list[str]]:
    """The variables that no pass has turned into parameters."""
    tables = []
    for entry in module.globals:
        variable = entry.variable
        if variable not in expressions.variables:
            continue
        is_aggregate = isinstance(variable.type, Array | Struct)
        value = entry.value or (
            n.Aggregate(variable.type, []) if is_aggregate else n.Literal(variable.type, 0)
        )
        try:
            if variable.space != "constant":
                raise Unsupported(
                    codes.NO_SPELLING, f"`{variable.name}` can't lie outside kernels", variable.place
                )
            line = wrapped(f"{statements.declaration(variable, value)};", 0)
        except Unsupported as problem:
            line = statements.refusal(problem, variable.place)
        tables.append([*comment_lines(filter(None, entry.comments), 0), line])
    return tables
