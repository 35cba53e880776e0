"""Fills in what a spec leaves out, but for the grid and the buffers' lengths, which a survey finds."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from porter.checker.kernels import contents, hints
from porter.checker.kernels.expressions import Expression
from porter.checker.kernels.parameters import Parameter
from porter.checker.kernels.signatures import Kernel
from porter.checker.kernels.spec import SPECIAL_VALUES, Argument, KernelSpec, Scalar, Size

# The first suits most kernels. The others serve where it gives NaN, infinity or nothing but zeros.
FLOAT_RANGES = ((-2.0, 2.0), (0.05, 0.95), (1.05, 4.0), (0.97, 1.03))

# By how many sizes or axes a kernel has. Sizes that differ, and that fill no block, show the most faults.
_UNEVEN_SIZES = ((1000,), (67, 45), (37, 29, 43), (7, 5, 9, 6, 4, 3))
_ROUND_SIZES = ((1024,), (64, 128), (64, 32, 128), (8, 8, 8, 8, 4, 4))
_STRIDED_SIZE, _ROUND_STRIDED_SIZE = 5000, 8192  # more than a few blocks take in one turn of a loop
_BLOCKS = ((256,), (16, 16), (8, 8, 4))
_MOST_THREADS = 1024
_SHARED_BYTES = 32 << 10
_PLAIN_INTEGER = 100  # bounds an index in a kernel with no size

_STEP = re.compile(r"inc[a-z]?|stride(_?[hwxy])?|dilation(_?[hw])?|step|groups?|pad(ding)?(_?[hwxy])?", re.I)
_PITCH = re.compile(r"ld_?\w{1,3}|\w*(pitch|stride)\w*", re.I)
_START = re.compile(r"(\w+_)?(offset|start|begin|first|base)(_\w+)?", re.I)
_SMALL = re.compile(
    r"\w*(radius|iter|steps|repeat|shift|bits|seed|mode|axis|kernel_?(size|[hw])|ksize)\w*", re.I
)
_OFFSETS = re.compile(r"\w*(row_?ptr|col_?ptr|indptr|offsets|row_?start)\w*", re.I)
_CHOICE = re.compile(r"\w*(mode|axis)\w*", re.I)
_EPSILON = re.compile(r"eps(ilon)?|tol(erance)?", re.I)


class Style(NamedTuple):
    """One way to guess. A kernel that fails with one may work with the next."""

    has_round_sizes: bool = False
    has_small_integers: bool = False
    float_range: tuple[float, float] = FLOAT_RANGES[0]
    has_gaps: bool = False  # offsets, steps and pitches that a port can't ignore unnoticed


STYLES = (
    Style(),
    Style(has_round_sizes=True),
    Style(has_round_sizes=True, has_small_integers=True),
    Style(has_small_integers=True),
    Style(has_small_integers=True, float_range=FLOAT_RANGES[2]),  # for floats that serve as indices
)


def mentioned_templates(kernel: Kernel) -> list[tuple[str, ...]]:
    """The instantiations in the unit that don't plainly depend on another template's parameters."""
    own_names = {one.name for one in kernel.template_parameters or ()}
    return [*dict.fromkeys(one for one in kernel.instantiations() if own_names.isdisjoint(one))]


def other_values(parameter: Parameter, value: int) -> list[int]:
    """For a flag or a small integer that was guessed. As a step or a width, 0 could loop for ever."""
    if parameter.sort != "other":
        return [int(not value)]
    may_be_zero = _START.fullmatch(parameter.name) or _CHOICE.fullmatch(parameter.name)
    return [one for one in dict.fromkeys((0 if may_be_zero else 1, 1, 2, value + 1)) if one != value]


def guess_templates(kernel: Kernel) -> Iterator[tuple[str, ...]]:
    """The likeliest first. The compiler says which of them it takes."""
    parameters = kernel.template_parameters or []
    yield from mentioned_templates(kernel)[:2]
    needed = [one for one in parameters if not one.default]
    if all(one.kind in ("typename", "bool") for one in needed):
        for name in ("float", "int"):
            yield tuple(name if one.kind == "typename" else "true" for one in needed)


def complete(
    kernel: Kernel, template: Sequence[str], parameters: Sequence[Parameter], spec: KernelSpec, style: Style
) -> KernelSpec:
    """The result has every parameter and variable among its `arguments`."""
    reader = hints.Reader(kernel, template)
    launch = reader.launch([one.name for one in parameters if one.is_integer])
    if spec.frees_sizes:
        kept = {name: value for name, value in launch.values.items() if _is_setting(name, value)}
        launch = launch if kept == launch.values else launch._replace(values=kept, grid=None)
    rank = max(hints.axes(kernel, "threadIdx") | hints.axes(kernel, "blockIdx"), default=0) + 1
    values, sizes = _integers(parameters, spec, launch, style, rank, hints.strides_over_grid(kernel))
    limit: Expression = _PLAIN_INTEGER - 1
    if names := [*sizes] or [name for name, value in values.items() if isinstance(value, int) and value > 1]:
        limit = f"{_extreme('min', names)} - 1"
    guesser = _Contents(kernel, style, limit)
    arguments = {
        one.name: Argument(value=(values[one.name],))
        if one.name in values and not one.given.has_contents
        else guesser.argument(one, position)
        for position, one in enumerate(parameters)
    }
    block = spec.block or launch.block or _block(kernel, reader)
    is_hosts_block = block == launch.block  # the host's other figures go with its own block only
    shared_bytes = spec.shared_bytes
    if shared_bytes is None and hints.has_dynamic_shared(kernel):
        shared_bytes = (is_hosts_block and launch.shared_bytes) or _SHARED_BYTES
    grid = spec.grid or (launch.grid if is_hosts_block else None)
    return replace(
        spec, grid=grid, block=block, shared_bytes=shared_bytes or 0, sizes=sizes, arguments=arguments
    )


def _is_setting(name: str, value: object) -> bool:
    """As opposed to a size."""
    return bool(_SMALL.fullmatch(name)) or not isinstance(value, int) or value <= 4


def _integers(
    parameters: Sequence[Parameter],
    spec: KernelSpec,
    launch: hints.Launch,
    style: Style,
    rank: int,
    strides: bool,
) -> tuple[dict[str, Scalar], dict[str, Size]]:
    values: dict[str, Scalar] = {}
    unsized, pitches = [], []
    # Unequal, so that a port can't swap two unnoticed.
    steps = itertools.cycle((2, 3) if style.has_gaps else (1,))
    starts = itertools.cycle((3, 5) if style.has_gaps else (0,))
    for one in (one for one in parameters if one.is_integer):
        if one.given.has_contents:
            values |= {one.name: one.given.value[0]} if one.given.value else {}
        elif one.name in spec.sizes:
            values[one.name] = one.name
        elif one.name in launch.values:
            values[one.name] = launch.values[one.name]
        elif one.sort != "other":
            values[one.name] = int(one.sort == "bool")
        elif _STEP.fullmatch(one.name):
            values[one.name] = next(steps)
        elif _START.fullmatch(one.name):
            values[one.name] = next(starts)
        elif _SMALL.fullmatch(one.name) or one.element.size == 1:
            values[one.name] = 3
        elif _PITCH.fullmatch(one.name):
            pitches.append(one.name)
        else:
            unsized.append(one.name)
    table = _ROUND_SIZES if style.has_round_sizes else _UNEVEN_SIZES
    choices = table[min(max(len(unsized) + len(spec.sizes), rank), len(table)) - 1]
    if strides and len(choices) == 1:
        choices = (_ROUND_STRIDED_SIZE if style.has_round_sizes else _STRIDED_SIZE,)
    sizes = dict(spec.sizes)
    for at, name in enumerate(unsized):
        value = choices[min(at, len(choices) - 1)]
        sizes[name] = Size(
            value, multiple_of=min(value, 256 if rank == 1 else 32) if style.has_round_sizes else 1
        )
        values[name] = name
    for at, name in enumerate(pitches, 1):
        padding = f" + {at * (32 if style.has_round_sizes else 4)}" * style.has_gaps
        values[name] = _extreme("max", [*sizes]) + padding if sizes else _PLAIN_INTEGER
    return values, sizes


def _extreme(function: str, names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{function}({names[0]}, {_extreme(function, names[1:])})"


class _Contents:
    def __init__(self, kernel: Kernel, style: Style, last_index: Expression) -> None:
        self._style = style
        self._last_index = last_index
        self._indices = hints.index_sources(kernel)
        self._accumulators = hints.accumulators(kernel)
        self._mixes_bits = bool(kernel.words & {"^", "^=", "__popc", "__popcll", "__brev", "__clz"})

    def argument(self, parameter: Parameter, position: int) -> Argument:
        given, element = parameter.given, parameter.element
        name = parameter.name.rpartition("::")[2]
        if given.has_contents or given.direction == "out" or parameter.is_initialised:
            return given
        if parameter.kind == "value":
            number = 1e-5 if _EPSILON.fullmatch(name) else 0.75 + 0.125 * position
            number += (number == 1) / 16  # or a factor could be left out unnoticed
            codes = enumerate(code for code, _ in element.fields)
            fields = [number + at / 32 if contents.is_float(code) else 16 for at, code in codes]
            return replace(given, value=tuple(fields))
        if name in self._accumulators and not parameter.is_const:
            return replace(given, value=(0,))
        if element.has_floats:
            return self._random(given, self._style.float_range, SPECIAL_VALUES)
        if parameter.sort != "other":
            return self._random(given, (0, 1), ())
        if element.size == 1:
            least, most = contents.limits(element.fields[0][0])
            return self._random(given, (0 if name in self._indices else least, most), ("zero",))
        if name in self._indices or self._style.has_small_integers:
            given = replace(given, sorted=given.sorted or bool(_OFFSETS.fullmatch(name)))
            return self._random(given, (0, self._last_index), () if given.sorted else ("zero",))
        limits = [contents.limits(code) for code, _ in element.fields]  # one range serves all of a struct
        least, most = max(low for low, _ in limits), min(high for _, high in limits)
        bounds = (least, min(most, 2**63 - 1)) if self._mixes_bits else (max(least, -1000), min(most, 1000))
        return self._random(given, bounds, ("zero", "negative", "large"))

    @staticmethod
    def _random(given: Argument, bounds: tuple[Scalar, Scalar], special: tuple[str, ...]) -> Argument:
        allowed = special if given.special_values is None else given.special_values
        return replace(given, range=bounds, special_values=allowed)


def _block(kernel: Kernel, reader: hints.Reader) -> tuple[int, ...]:
    used = hints.axes(kernel, "threadIdx")
    if not used:
        return (1,)
    rank, bound = max(used) + 1, reader.thread_bound()
    if rank == 1 and bound:
        return (min(bound, _MOST_THREADS),)
    block = list(_BLOCKS[rank - 1])
    tiles = [extents for extents in reader.shared_extents() if len(extents) == rank]
    for axis in range(rank):
        # A tile may have a halo or padding, and a short array is more likely one value for each warp.
        fitting = [extents[axis] for extents in tiles if extents[axis] > (32 if rank == 1 else 1)]
        if fitting and min(fitting) <= _MOST_THREADS:
            block[axis] = 1 << (min(fitting).bit_length() - 1)
        block[axis] = (reader.block_stride(axis) or block[axis]) if axis in used else 1
    while math.prod(block) > min(bound or _MOST_THREADS, _MOST_THREADS):
        block[block.index(max(block))] //= 2
    return tuple(block)
