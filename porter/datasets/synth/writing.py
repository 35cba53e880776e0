"""From a finished draft to its source and its launch spec."""

from __future__ import annotations

import json
import math
import re
import textwrap

from porter.checker.kernels import spec
from porter.checker.kernels.expressions import Expression
from porter.datasets.synth.draft import Draft, Parameter
from porter.datasets.synth.graphs import Graphs

_WIDTH = 100


def finish(draft: Draft, graphs: Graphs, body: str) -> tuple[str, str, str]:
    """The kernel's name, source and spec."""
    last = [step for step in graphs.after or graphs.before if step.isidentifier() and step != "accumulate"][
        -1:
    ]
    name = draft.top("_".join([draft.stem, *last]))
    code = re.sub(r"//.*", "", body)
    used = set(re.findall(r"\w+", code))
    parameters = _ordered(draft, [one for one in draft.parameters if one.name in used])
    for one in draft.parameters:
        if one.name not in used and isinstance(one.spec, str):
            _spell_out(draft, one.name, one.spec)
    constants = {key: value for key, value in draft.constants.items() if key in used}
    arguments = list(constants.values()) if draft.chance(0.12) else []

    restrict = draft.pick("", " __restrict__")
    declared = [_declaration(one, restrict) for one in parameters]
    threads = math.prod(map(draft.number, draft.block))
    bounds = f"__launch_bounds__({threads}) " if draft.chance(0.2) else ""
    lines = [_comment(draft, graphs)]
    if arguments:
        lines.append(f"template <{', '.join(f'int {key}' for key in constants)}>")
    lines.append(_listed(f"__global__ void {bounds}{name}(", declared, ") {"))
    if constants and not arguments:
        keyword = draft.pick("constexpr", "const")
        lines += [f"{keyword} int {key} = {value};" for key, value in constants.items()]
    lines += [body.strip(), "}"]
    if arguments:
        opening = f"template __global__ void {name}<{', '.join(map(str, arguments))}>("
        lines += ["", _listed(opening, [one.rsplit(" ", 1)[0] for one in declared], ");")]

    text = draft.element.retype("\n\n".join([*map(str.strip, draft.helpers.values()), "\n".join(lines)]))
    includes = "#include <cuda_fp16.h>\n" if "__half" in text else ""
    source = _indented(f"{includes}\n{text}".strip(), draft.pick(4, 4, 2))
    return name, source, _spec(draft, name, parameters, arguments)


def _spell_out(draft: Draft, name: str, formula: str) -> None:
    """A derived size that the kernel doesn't take is no argument, so the spec can't name it."""

    def spelled(extent: Expression) -> Expression:
        if extent == name or isinstance(extent, int):
            return formula if extent == name else extent
        return re.sub(rf"\b{name}\b", f"({formula})", extent)

    draft.grid = tuple(map(spelled, draft.grid))
    for one in draft.parameters:
        if isinstance(one.spec, dict):
            one.spec["shape"] = list(map(spelled, one.spec["shape"]))


def _ordered(draft: Draft, parameters: list[Parameter]) -> list[Parameter]:
    groups = draft.pick("iosn", "oisn", "nsio", "ions")  # inputs, outputs, scalars, sizes

    def rank(one: Parameter) -> int:
        if one.is_pointer:
            return groups.index("o" if one.is_written else "i")
        return groups.index("n" if one.name in draft.numbers else "s")

    return sorted(parameters, key=rank)


def _declaration(parameter: Parameter, restrict: str) -> str:
    if not parameter.is_pointer:
        return f"{parameter.type} {parameter.name}"
    return f"{'' if parameter.is_written else 'const '}{parameter.type}*{restrict} {parameter.name}"


def _comment(draft: Draft, graphs: Graphs) -> str:
    sentences = [draft.summary]
    for opening, steps in (("Fused on the input", graphs.before), ("Fused on the result", graphs.after)):
        if steps:
            sentences.append(f"{opening}: {', '.join(steps)}.")
    shown = [" x ".join(map(str, extents)) for extents in (draft.grid, draft.block)]
    shared = f", with {draft.shared_bytes} bytes of shared memory" if draft.shared_bytes else ""
    sentences.append(f"Launch a grid of {shown[0]}, and blocks of {shown[1]}{shared}.")
    return "\n".join(f"// {line}" for one in sentences for line in textwrap.wrap(one, _WIDTH - 3))


def _listed(opening: str, items: list[str], closing: str) -> str:
    if len(line := f"{opening}{', '.join(items)}{closing}") <= _WIDTH - 10:
        return line
    unbroken = ", ".join(item.replace(" ", "\0") for item in items)
    wrapped = textwrap.wrap(unbroken + closing.replace(" ", "\0"), _WIDTH - 24, break_long_words=False)
    return "\n".join([opening, *wrapped]).replace("\0", " ")


def _indented(text: str, width: int) -> str:
    """By the nesting of brackets, since pieces come from several templates."""
    lines: list[str] = []
    braces = parentheses = 0
    for line in map(str.strip, text.splitlines()):
        if line.startswith("}") and not lines[-1]:
            lines.pop()
        if not line and (not lines[-1] or lines[-1].endswith("{")):
            continue
        depth = braces - line.startswith("}") + 2 * (parentheses > 0)
        lines.append(" " * width * depth + line if line else "")
        code = line.partition("//")[0]
        braces += code.count("{") - code.count("}")
        parentheses += code.count("(") - code.count(")")
    return "\n".join(lines) + "\n"


def _spec(draft: Draft, name: str, parameters: list[Parameter], template: list[int]) -> str:
    launch = {
        "template": template or None,
        "grid": draft.grid,
        "block": draft.block,
        "shared_bytes": draft.shared_bytes,
    }
    arguments = {one.name: one.spec for one in parameters}
    lines = [f"version = {spec.VERSION}"]
    for key, table in (("", launch), (".sizes", draft.size_specs), (".arguments", arguments)):
        lines += ["", f"[kernels.{name}{key}]"]
        lines += [f"{field} = {_toml(value)}" for field, value in table.items() if value is not None]
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(one)}" for key, one in value.items()) + " }"
    return json.dumps(value)
