"""What each of CUDA's device functions becomes in OpenCL C, by the tables in mappings/opencl."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from porter.diagnostics import Diagnostic
from porter.ir import nodes as n
from porter.ir.module import Module
from porter.ir.reporting import Unsupported, diagnose
from porter.ir.types import VOID, Pointer, Scalar, Struct, Type
from porter.ir.walking import replace_children, rewrite_expressions, walk
from porter.mappings.opencl_device import Row, device_advice, device_table
from porter.targets.opencl import device_codes, device_helpers, formats

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}
_SINE_AND_COSINE = ("sincos", "sincosf", "__sincosf")


class Rendering(NamedTuple):
    """`{0}` is an argument, `{type}` the name of the result's type and `{type0}` that of the argument's."""

    template: str
    is_primary: bool  # it needs no parentheses as an operand
    helpers: frozenset[str] = frozenset()
    features: frozenset[str] = frozenset()
    warning: Diagnostic | None = None

    @property
    def is_unary(self) -> bool:
        """Whether it is a cast or a prefix operator, applied to a primary expression."""
        return _is_primary(re.sub(r"^[!*]?(\([^()]*\))?(?=[\w{])", "", self.template))


def adapt(module: Module) -> None:
    """Rewrites the calls whose arguments differ in OpenCL. `find` expects that to be done."""

    def adapted(node: n.Expression) -> n.Expression:
        if isinstance(node, n.Intrinsic):
            name = _table_name(node)
            if name == "printf":
                module.diagnostics += formats.adapt_printf(node)
            elif name == "__assert_fail":
                formats.adapt_assertion(node)
            elif name in _SINE_AND_COSINE and len(node.arguments) == 3:
                return n.Convert(VOID, _sine_assigned(node), place=node.place)
        return node

    def without_discarding(node: n.Expression | n.Statement) -> n.Expression | n.Statement:
        if isinstance(node, n.Convert) and not node.is_written and isinstance(node.operand, n.Assign):
            return node.operand if node.type == VOID else node
        return node

    for function in module.functions:
        formats.expose_literals(function)
        rewrite_expressions(function.body, adapted)
        for statement in walk(function.body):
            if isinstance(statement, n.Evaluate):
                replace_children(statement, without_discarding)


def find(node: n.Intrinsic) -> Rendering:
    """Raises `Unsupported` for a function that OpenCL can't provide."""
    name = _table_name(node)
    if name == "printf":
        formats.check_printf(node)
        return Rendering(f"printf({', '.join(f'{{{at}}}' for at in range(len(node.arguments)))})", True)
    row = next((row for row in device_table().get(name, ()) if _fits(row, node)), None)
    if row is None:
        raise _refusal(node)
    advice = [device_advice()[note] for note in row.notes if note in device_advice()]
    if not row.opencl:
        raise _refusal(node, *advice)
    values = _placeholders(node)
    if "atomic" in row.notes and values["SPACE"] not in ("global", "local"):
        raise _refusal(node, f"its operand is in {values['SPACE']} memory")
    template = re.sub("|".join(values), lambda word: values[word[0]], row.opencl)
    helpers, features = _needs(template)
    if not all(map(device_helpers.exists, helpers)):
        raise _refusal(node)
    features |= {note for note in row.notes if note != "atomic" and note not in device_advice()}
    warning = diagnose(device_codes.WEAKER, advice[0], node.place) if advice else None
    return Rendering(template, _is_primary(template), helpers, features, warning)


def _table_name(node: n.Intrinsic) -> str:
    name = node.name.removeprefix("__builtin_")
    return re.sub(r"_(block|system)$", "", name) if name.startswith("atomic") else name


def _sine_assigned(node: n.Intrinsic) -> n.Expression:
    """OpenCL's function returns the sine."""
    angle, sine, cosine = node.arguments
    target = sine.target if isinstance(sine, n.AddressOf) else n.Dereference(angle.type, sine)
    call = n.Intrinsic(angle.type, node.name, [angle, cosine], place=node.place)
    return n.Assign(angle.type, "=", target, call, place=node.place)


def _refusal(node: n.Intrinsic, *reasons: str) -> Unsupported:
    types = ", ".join(_spelled(argument.type) for argument in node.arguments)
    call = node.name if reasons else f"{node.name}({types})"
    message = ": ".join((f"`{call}` has no counterpart in OpenCL", *reasons))
    return Unsupported(device_codes.NO_COUNTERPART, message, node.place)


def _fits(row: Row, node: n.Intrinsic) -> bool:
    return len(row.arguments) <= len(node.arguments) and all(
        not {_spelled(argument.type), "any", "*any" * isinstance(argument.type, Pointer)}.isdisjoint(
            pattern.split("|")
        )
        for pattern, argument in zip(row.arguments, node.arguments, strict=False)
    )


def _placeholders(node: n.Intrinsic) -> dict[str, str]:
    types = [argument.type for argument in node.arguments]
    spaces = [type_.space or "private" for type_ in types if isinstance(type_, Pointer)]
    first, second, *_ = (*("local" if space == "shared" else space for space in spaces), "", "")
    operand = _spelled(types[0]).lstrip("*") if types else ""
    return {"TYPE": operand, "RESULT": _spelled(node.type), "SPACE": first, "OTHER": second}


def _spelled(type_: Type) -> str:
    """As the tables name it."""
    match type_:
        case Scalar(kind="bool"):
            return "bool"
        case Scalar(kind="float"):
            return "float" if type_.size == 4 else "double"
        case Scalar():
            return "u" * (type_.kind == "unsigned") + _INTEGERS[type_.size]
        case Pointer():
            return f"*{_spelled(type_.to)}"
        case Struct(builtin=str(name)):
            return name.lstrip("_").removeprefix("nv_").replace("longlong", "long")
        case Struct():
            return f"struct {type_.name}"
    return "void"


@cache
def _needs(template: str) -> tuple[frozenset[str], frozenset[str]]:
    helpers = device_helpers.mentioned(template)
    known = all(map(device_helpers.exists, helpers))
    return helpers, device_helpers.features(template) if known else frozenset()


@cache
def _is_primary(template: str) -> bool:
    """Whether it is a name or a call, perhaps with members after it."""
    depth, outside = 0, ""
    for character in template:
        depth -= character == ")"
        outside += character * (depth == 0)
        depth += character == "("
    return re.fullmatch(r"(\w+(\(\))?|\{\d\})(\.\w+)*", outside) is not None
