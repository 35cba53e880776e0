"""Joins what the compiler says of a kernel's parameters with what the spec says, if the two agree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from porter.checker.kernels import contents
from porter.checker.kernels.cases import Kind
from porter.checker.kernels.contents import Element
from porter.checker.kernels.signatures import Kernel
from porter.checker.kernels.spec import TYPES, Argument, KernelSpec, Place
from porter.checker.kernels.surveying import Described, Obstacle

_NEEDS_SPEC = "the kernel needs a launch spec"
_NEEDS_PROGRAM = "the kernel needs a program"


@dataclass(frozen=True, eq=False)
class Parameter:
    """Or a device variable."""

    name: str
    kind: Kind
    element: Element
    count: int | None  # of elements, unless it is a buffer
    sort: str  # bool, enum or other
    is_const: bool
    is_initialised: bool
    given: Argument
    place: Place

    @property
    def is_integer(self) -> bool:
        """A whole number that expressions may name."""
        return self.kind == "value" and len(self.element.fields) == 1 and self.element.has_integers


def bind(kernel: Kernel, described: Sequence[Described], spec: KernelSpec, place: Place) -> list[Parameter]:
    """Raises PorterError if the spec contradicts the kernel, and Obstacle if more must be said."""
    if len(described) != len(kernel.parameters) + len(kernel.variables):
        raise Obstacle(_NEEDS_PROGRAM, "its parameters are a pack")
    (place / "arguments").refuse_unknown(spec.arguments, kernel.parameters, "parameter")
    variables = {one.name: one for one in kernel.variables}
    (place / "variables").refuse_unknown(spec.variables, variables, "device variable in this kernel")
    parameters = []
    for name, seen in zip([*kernel.parameters, *variables], described, strict=True):
        is_variable = seen.role == "variable"
        given = (spec.variables if is_variable else spec.arguments).get(name, Argument())
        here = place / ("variables" if is_variable else "arguments") / name
        kind: Kind = "variable" if is_variable else "buffer" if "buffer" in seen.role else "value"
        element = _element(seen, given, here)
        parameters.append(
            Parameter(
                name,
                kind,
                element,
                None if kind == "buffer" else seen.size // element.size,
                "bool" if given.type == "bool" else seen.sort,
                seen.role == "const_buffer",
                is_variable and variables[name].is_initialised,
                given,
                here,
            )
        )
        _validate(parameters[-1])
    for cause, needs in ((_NEEDS_PROGRAM, _beyond_a_spec(parameters)), (_NEEDS_SPEC, _unsaid(parameters))):
        if detail := "; ".join(needs):
            raise Obstacle(cause, detail)
    return parameters


def _element(seen: Described, given: Argument, place: Place) -> Element:
    natural = Element.of_layout(seen.layout) if seen.layout else Element(seen.size or 1, ())
    if any(code not in TYPES.values() and code[0] != "p" for code in natural.codes):
        natural = Element(natural.size, ())  # such as __int128
    named, key = given.type, "type"
    if given.array is not None and given.array.dtype.name in TYPES:
        held = given.array.dtype.name
        if held == "uint16" and "b2" in (*natural.codes, TYPES.get(named or "")):
            held = "bfloat16"  # which NumPy lacks
        if named not in (None, held):
            (place / "type").refuse(f"the array holds {held}")
        named, key = held, "type" if named else ""
    if named is None:
        return natural
    element = Element.of_type(named)
    here = place / key if key else place
    # Bytes are how kernels take memory of any type.
    if natural.fields and natural.codes != element.codes and (natural.size > 1 or seen.role == "value"):
        kinds = " and ".join(sorted(contents.type_name(code) for code in natural.codes if code[0] != "p"))
        here.refuse(f"the kernel takes {kinds or 'pointers'} here, not {named}")
    if "buffer" not in seen.role and seen.size % element.size:
        here.refuse(f"{named} does not fill its {seen.size} bytes")
    return element


def _validate(parameter: Parameter) -> None:
    given, place, element = parameter.given, parameter.place, parameter.element
    if parameter.kind != "buffer":
        for key in ("shape", "direction", "offset"):
            if getattr(given, key):
                (place / key).refuse("only a pointer has this")
    elif parameter.is_const and given.direction in ("out", "inout"):
        (place / "direction").refuse("the kernel takes it as const")
    if given.direction == "out" and (given.has_contents or given.sorted or given.special_values):
        (place / "direction").refuse('an output has no values to start with; say "inout"')
    if given.array is not None:
        size = given.array.nbytes
        if size % element.size or (given.array.dtype.names and given.array.itemsize != element.size):
            place.refuse(f"the array's elements don't fit the kernel's, which have {element.size} bytes")
        if (
            given.array.dtype.kind == "c"
            and element.fields
            and element.codes != {f"f{given.array.itemsize // 2}"}
        ):
            place.refuse(f"the kernel does not take {given.array.dtype} here")
        if parameter.count and size != parameter.count * element.size:
            place.refuse(f"the array has {size} bytes, and the kernel takes {parameter.count * element.size}")
    if given.value and element.fields and parameter.count:
        allowed = sorted({1, len(element.fields), len(element.fields) * parameter.count})
        if len(given.value) not in allowed:
            place.refuse(f"expected {' or '.join(map(str, allowed))} values, not {len(given.value)}")


def _beyond_a_spec(parameters: Sequence[Parameter]) -> Iterator[str]:
    for one in parameters:
        if "p8" in one.element.codes and not (one.is_initialised and not one.given.has_contents):
            yield f"`{one.name}` holds pointers, which only a program can set up"


def _unsaid(parameters: Sequence[Parameter]) -> Iterator[str]:
    for one in parameters:
        if not one.element.fields and one.given.array is None and not one.is_initialised:
            yield f"porter can't see what `{one.name}` holds: give its `type`, or its bytes in a `file`"
