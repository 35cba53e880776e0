"""Says what was assumed of a kernel and what a check of it leaves out, and writes a spec to edit."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterator, Sequence

from porter.checker.kernels import contents, fitting
from porter.checker.kernels.choosing import Choice, guessed_switches
from porter.checker.kernels.fitting import Fit
from porter.checker.kernels.parameters import Parameter
from porter.checker.kernels.signatures import Kernel
from porter.checker.kernels.spec import VERSION, Argument, Scalar, as_key
from porter.checker.kernels.surveying import Obstacle

OPEN_GRID = "may write only part of its output; a spec can give the grid"  # ends a warning
OTHER_INSTANCES = "not checked; a spec can give the `template`"  # ends a warning
NOT_COMPARED = "which the reference lacks, so that is not compared"  # ends a warning
SOME_INPUTS = "so the match is for the inputs assumed only"  # ends a warning
HOST_LAUNCHES = "the file's host code launches it, and is not run, so a fault in those launches won't show"

_SPEC_HEAD = f"""\
# A launch spec for `porter check --spec`. These values are porter's guesses: correct them.
# What you leave out is inferred. A text such as "ceil_div(n, 256)" is an expression over sizes and
# whole-number arguments, with + - * / % << >> min max ceil_div.
#
# A size:      n = 1000, or {{ value = 1024, multiple_of = 16, min = 16, vary = false }}
# An argument: a value, or a table with any of
#   type            float16 to float64, bfloat16, int8 to int64, uint8 to uint64, bool
#   shape           of a buffer, as in ["rows", "columns"]
#   direction       "in", "inout", or "out" if the kernel must write every element
#   range           of random values, both ends included; or value = 0; or file = "x.npy"
#   special_values  that --thorough may try: "zero", "negative", "large", "tiny", "nan", "infinity"
#   sorted, offset  true sorts the random values; the kernel's pointer leads to element `offset`
version = {VERSION}
"""


def assumptions(fit: Fit) -> Iterator[str]:
    subject, spec = fit.recipe.subject, fit.recipe.spec
    given = subject.given
    if subject.template is not None and given.template is None:
        yield f"it is instantiated as {subject.expression}"
    if scalars := [
        f"{one.name} = {_scalar_text(fit, one)}"
        for one in subject.parameters
        if one.kind == "value" and not one.given.has_contents and one.name not in given.sizes
    ]:
        yield ", ".join(scalars)
    launch = [f"grid {fitting.describe_shape(fit.case.grid)}"] * (given.grid is None)
    launch += [f"block {fitting.describe_shape(fit.case.block)}"] * (given.block is None)
    if fit.case.shared_bytes and given.shared_bytes is None:
        launch.append(f"{fit.case.shared_bytes} bytes of dynamic shared memory")
    if launch:
        yield ", ".join(launch)
    for one in (one for one in subject.parameters if one.kind != "value" and not one.is_initialised):
        facts = [_counted(fit.counts[one.name], "element")] * (fit.recipe.stated_count(one) is None)
        argument = spec.arguments[one.name]
        if _direction(fit, one) == "out":
            facts += ["an output"] * (one.given.direction is None)
        elif not one.given.has_contents and argument.range:
            low, high = (fit.recipe.number(bound) for bound in argument.range)
            facts.append(f"{'sorted ' * argument.sorted}random values from {low} to {high}")
        elif not one.given.has_contents:
            facts.append("zeros at first")
        if facts:
            yield f"`{one.name}`: {', '.join(facts)}"


def shortfalls(choice: Choice, compared: Collection[str] | None = None) -> Iterator[str]:
    """What a match on this launch would not show. All buffers are `compared`, unless some are named."""
    fit = choice.fit
    for axis, most in fit.unbounded.items():
        yield (
            f"more blocks in {'xyz'[axis]} touch more memory ({most} were tried), so the "
            f"{fit.case.grid[axis]} here {OPEN_GRID}"
        )
    results = {one.name: numbers for one, numbers in fit.results()}
    for one in (one for one in fit.recipe.subject.buffers if compared is None or one.name in compared):
        written, count = fit.written.get(one.name), fit.counts[one.name] - fit.recipe.offset(one)
        if written and written.elements < count and one.given.direction is None:
            verb = "writes" if written.direction == "out" else "changes"
            yield f"it {verb} only {written.elements} of the {count} elements of `{one.name}`"
        elif not written and one.given.direction == "inout":
            yield f"it changes nothing in `{one.name}`"
        elif not fit.survey.touched[one.name].at_least and not written:
            yield f"it never touches `{one.name}` with these arguments"
        numbers = results.get(one.name)
        if numbers is not None and numbers.size and not numbers.any():
            yield f"it writes nothing but zeros to `{one.name}`"
    if not choice.is_steady:
        yield "its results change with the order of its threads: it races, or the launch is guessed wrongly"


def untried_flags(fit: Fit) -> Iterator[str]:
    for one in guessed_switches(fit.recipe):
        if one.sort != "other":
            yield f"the flag `{one.name}` is a guess, tried with one value only; --thorough tries another"


def unchecked_instances(expressions: Sequence[str]) -> str:
    verb = "are" if len(expressions) > 1 else "is"
    return f"{', '.join(expressions)}, which the file also uses, {verb} {OTHER_INSTANCES}"


def unwritten_outputs(fit: Fit) -> Iterator[str]:
    found = "" if fit.recipe.grid else ", the best grid that the search found"
    for one, written in fit.unfilled_outputs().items():
        yield (
            f"it writes {written} of the {fit.counts[one.name]} elements of `{one.name}` with "
            f"{fitting.describe_launch(fit.case.grid, fit.case.block)}{found}; "
            'correct the launch or the shape, or say "inout"'
        )


def spec_text(sections: Sequence[tuple[Kernel, Choice | Obstacle]]) -> str:
    parts = [
        _blank_section(kernel, outcome) if isinstance(outcome, Obstacle) else _section(outcome)
        for kernel, outcome in sections
    ]
    return "\n".join([_SPEC_HEAD, *("\n".join(lines) + "\n" for lines in parts)])


def _section(choice: Choice) -> Iterator[str]:
    fit = choice.fit
    subject, spec = fit.recipe.subject, fit.recipe.spec
    table = f"kernels.{as_key(subject.kernel.name)}"
    yield from (f"# Note: {note}." for note in shortfalls(choice))
    yield f"[{table}]"
    if subject.template is not None:
        yield f"template = {as_toml(subject.template)}"
    stated = spec.grid if fit.recipe.grid == fit.case.grid else None  # the host's may have been shrunk
    if stated or not spec.sizes:
        yield f"grid = {as_toml(stated or fitting.trimmed(fit.case.grid))}"
    else:
        yield f"# grid = {as_toml(fitting.trimmed(fit.case.grid))}  # left out, it is found for each size"
    yield f"block = {as_toml(spec.block)}"
    yield f"shared_bytes = {as_toml(spec.shared_bytes)}"
    yield "# tolerance = { float32 = 1e-4 }"
    if spec.sizes:
        yield f"\n[{table}.sizes]"
    for name, size in spec.sizes.items():
        table_of_size = {"value": size.value, "multiple_of": size.multiple_of}
        yield f"{as_key(name)} = {as_toml(size.value if size.multiple_of == 1 else table_of_size)}"
    for title, is_variable in (("arguments", False), ("variables", True)):
        group = [one for one in subject.parameters if (one.kind == "variable") == is_variable]
        yield from [f"\n[{table}.{title}]"] * bool(group)
        yield from (_argument_line(fit, one, spec.arguments[one.name]) for one in group)


def _argument_line(fit: Fit, parameter: Parameter, argument: Argument) -> str:
    key, element = as_key(parameter.name), parameter.element
    if parameter.is_initialised:
        return f"# {key} = 0  # left out, it has the source's value"
    value = argument.value and (argument.value if len(argument.value) > 1 else argument.value[0])
    if parameter.kind == "value":
        return f"{key} = {as_toml(bool(value) if parameter.sort == 'bool' else value)}"
    table: dict[str, object] = {}
    remark = ""
    if len(element.fields) == 1:
        table["type"] = "bool" if parameter.sort == "bool" else contents.type_name(element.fields[0][0])
    if parameter.kind == "buffer":
        count, sizes = fit.counts[parameter.name], fit.recipe.spec.sizes
        numbers = {name: fit.recipe.numbers[name] for name in sizes}
        product = fitting.natural_lengths(numbers, fit.case.grid, fit.case.block).get(count)
        # Where two sizes are equal, a length does not tell which of them it follows.
        if product and len(set(numbers.values())) == len(numbers):
            table["shape"] = product.split(" * ")
        elif not sizes:
            table["shape"] = [count]
        else:
            remark = f"  # {_counted(count, 'element')}; with no shape, that is found for each size"
        written = fit.written.get(parameter.name)
        is_partial = written and written.direction == "out" and written.elements < count
        table["direction"] = "inout" if is_partial else _direction(fit, parameter)
    if table.get("direction") != "out":
        if argument.range and not (element.has_floats and element.has_integers):
            special = [one for one in argument.special_values or () if contents.can_hold(element, one)]
            table |= {"range": argument.range, "special_values": special}
        table |= {"value": value} if argument.value else {}
        table |= {"sorted": True} if argument.sorted else {}
    return f"{key} = {as_toml(table)}{remark}"


def _blank_section(kernel: Kernel, obstacle: Obstacle) -> Iterator[str]:
    table = f"kernels.{as_key(kernel.name)}"
    yield from (f"# {line}" for line in f"To settle: {obstacle.cause}: {obstacle.detail}".splitlines())
    yield f"[{table}]"
    if kernel.template_parameters is not None:
        yield f"# template = {as_toml([one.name for one in kernel.template_parameters])}"
    yield from ("# grid = [1]", "# block = [256]", "# shared_bytes = 0", f"\n[{table}.arguments]")
    yield from (f"# {as_key(name)} =" for name in kernel.parameters)


def _direction(fit: Fit, parameter: Parameter) -> str:
    return fit.written[parameter.name].direction if parameter.name in fit.written else "in"


def _scalar_text(fit: Fit, parameter: Parameter) -> str:
    values: Sequence[Scalar] = fit.recipe.spec.arguments[parameter.name].value or ()
    listed = ", ".join(str(fit.recipe.number(value)) for value in values)
    return listed if len(values) == 1 else f"{{{listed}}}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {as_toml(one)}" for key, one in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else json.dumps(value)
