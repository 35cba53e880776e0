"""Tries a recipe on the original, to find the grid and lengths that it leaves open, and what is written."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from porter.checker.kernels import contents, hints
from porter.checker.kernels.cases import Case, Shape
from porter.checker.kernels.parameters import Parameter
from porter.checker.kernels.recipes import Recipe
from porter.checker.kernels.surveying import Obstacle, Survey, Surveying
from porter.checker.options import Probe
from porter.checker.values import Bytes

_ROOM = 1 << 14  # elements; a multiple of it fills whole pages, so that the reach of two surveys compares
_LARGEST_GUESS = 128 << 20  # bytes in a buffer
_SEARCHED_THREADS = 1 << 18
_MOST_BLOCKS = (1 << 30, 65535, 65535)
_SLOW_SECONDS = 1.0  # of CPU time; a survey that takes longer is repeated as little as can be
_FEWEST_BLOCKS = (4, 2, 2)  # along each axis of a grid that nothing bounds, by the number of axes
_STRIDING_BLOCKS = 3  # along each axis, for a kernel that spreads its work over any grid

OUT_OF_BOUNDS = "the original goes out of bounds"


class Written(NamedTuple):
    elements: int
    direction: str  # "out" if nothing that is written depends on what the buffer held


@dataclass(frozen=True)
class Fit:
    recipe: Recipe
    case: Case
    counts: Mapping[str, int]  # of elements
    written: Mapping[str, Written]  # only what is written to
    survey: Survey
    unbounded: Mapping[int, int] = field(default_factory=dict)  # the most blocks tried along such an axis

    def unfilled_outputs(self) -> dict[Parameter, int]:
        """The buffers said to be `out` that are written only in part, with how many elements are."""
        written = {
            one: self.written[one.name].elements if one.name in self.written else 0
            for one in self.recipe.subject.buffers
            if one.given.direction == "out"
        }
        return {
            one: count
            for one, count in written.items()
            if count < self.counts[one.name] - self.recipe.offset(one)
        }

    def results(self) -> Iterator[tuple[Parameter, NDArray[np.float64]]]:
        """The numbers that the launch changed."""
        for one, item in zip(self.recipe.subject.parameters, self.case.items, strict=True):
            if one.name in self.written and one.element.fields and item.data:
                after = self.survey.touched[one.name].after
                changed = changed_fields(one, np.frombuffer(item.data, np.uint8), after)
                yield one, contents.numbers_in(one.element, after)[changed]


class Fitter:
    """For one recipe. Its methods raise Obstacle."""

    def __init__(self, surveyor: Surveying, recipe: Recipe, model: Fit | None = None) -> None:
        """`model` is a fit of the same kernel, whose outputs and launch this one is to follow."""
        self._surveyor = surveyor
        self._recipe = recipe
        self._model = model if model and model.recipe.numbers == recipe.numbers else None
        self._subject = recipe.subject
        stated = {one.name: recipe.stated_count(one) for one in self._subject.parameters}
        self._open = [one for one in self._subject.buffers if stated[one.name] is None]
        self._counts = {name: count or _ROOM for name, count in stated.items()}
        for one in self._open:
            if self._model:
                self._counts[one.name] = self._model.counts[one.name]
            elif recipe.spec.arguments[one.name].sorted:
                self._counts[one.name] = max(self._sizes(), default=_ROOM) + 1
        self._outputs = (
            {name for name, one in model.written.items() if one.direction == "out"} if model else set()
        )
        # The buffers of a known length that a launch must fill, with how many elements it writes to each.
        self._targets = {
            one: self._counts[one.name]
            for one in self._subject.buffers
            if one.given.direction == "out" and one not in self._open
        }
        self._is_first = model is None
        self._unbounded: dict[int, int] = dict(self._model.unbounded) if self._model else {}
        self._seconds = 0.0

    def fit(self) -> Fit:
        grid = self._model.case.grid if self._model else self.grid()
        survey = self._survey_within_bounds(grid)
        if self._is_first:
            self._find_outputs(grid, survey)
        if self._open and not self._model:
            survey = self._tighten(grid, self._survey_within_bounds(grid) if self._outputs else survey)
        self._refuse_underruns(self._surveyor.survey(self._case(grid), from_start=True))
        case = self._case(grid)
        written = {}
        for one, item in zip(self._subject.parameters, case.items, strict=True):
            if one.kind != "value" and (count := self._count_written(one, item.data, survey)):
                is_output = one.name in self._outputs or one.given.direction == "out"
                written[one.name] = Written(count, "out" if is_output else "inout")
        sizes = {name: self._recipe.numbers[name] for name in self._recipe.spec.sizes}
        natural = natural_lengths(sizes, grid, self._recipe.block)
        # A grid that writes exactly what the sizes span is the one that a kernel without a guard expects.
        is_spanned = written and all(natural.get(one.elements) for one in written.values())
        return Fit(
            self._recipe, case, dict(self._counts), written, survey, {} if is_spanned else self._unbounded
        )

    def grid(self) -> Shape:
        if not self._surveyor.takes_launch:
            return 1, 1, 1
        grid = self._recipe.grid or self._find_grid()
        may_shrink = not self._subject.given.grid and hints.reads_grid(self._subject.kernel)
        return self._shrink(grid) if may_shrink else grid

    def _sizes(self) -> list[int]:
        numbers = self._recipe.numbers
        return [numbers[name] for name in self._recipe.spec.sizes] or [n for n in numbers.values() if n > 1]

    def _data(self, parameter: Parameter) -> Bytes:
        count = self._counts[parameter.name]
        if parameter.name in self._outputs:
            return contents.marks(parameter.element, count, 0)
        return self._recipe.fill(parameter, count)

    def _case(self, grid: Shape, replacing: Mapping[str, Bytes] | None = None) -> Case:
        data = {one.name: self._data(one) for one in self._subject.parameters}
        return self._recipe.case(grid, data | dict(replacing or {}))

    def _overruns(self, survey: Survey) -> dict[Parameter, int]:
        """With how many elements each is known to need."""
        needed = {
            one: -(-survey.touched[one.name].at_least // one.element.size) for one in self._subject.buffers
        }
        return {one: count for one, count in needed.items() if count > self._counts[one.name]}

    def _survey_within_bounds(self, grid: Shape) -> Survey:
        """Lengthens the open buffers until the launch stays in them."""
        while True:
            survey = self._surveyor.survey(self._case(grid))
            self._seconds = survey.run.finished.cpu_seconds
            overruns = self._overruns(survey)
            growing = {one: needed for one, needed in overruns.items() if one in self._open}
            for one, needed in (growing or overruns).items():
                count = self._counts[one.name]
                if one not in growing:
                    detail = f"`{one.name}` has {count} elements, and the kernel reaches element {needed - 1}"
                    raise Obstacle(
                        OUT_OF_BOUNDS, f"{detail} with {describe_launch(grid, self._recipe.block)}"
                    )
                if needed * one.element.size > _LARGEST_GUESS:
                    detail = (
                        f"it reaches element {needed - 1} of `{one.name}`; give its shape or smaller sizes"
                    )
                    raise Obstacle("the kernel needs a launch spec", detail)
                self._counts[one.name] = -(-(needed + needed // 2) // _ROOM) * _ROOM
            if not overruns:
                return survey

    def _refuse_underruns(self, survey: Survey) -> None:
        for name, touched in survey.touched.items():
            if touched.is_underrun:
                detail = f"the kernel reaches before the start of `{name}`; if it should, give it an `offset`"
                raise Obstacle(OUT_OF_BOUNDS, detail)

    def _count_written(self, parameter: Parameter, before: bytes | Bytes, survey: Survey) -> int:
        after = survey.touched[parameter.name].after
        if not len(before):  # a variable that starts with the source's value
            return -(-survey.touched[parameter.name].at_least // parameter.element.size)
        return int(changed_fields(parameter, np.frombuffer(before, np.uint8), after).any(axis=1).sum())

    def _find_outputs(self, grid: Shape, first: Survey) -> None:
        """A buffer is an output if other values in it lead to the same results."""
        for one in self._subject.buffers:
            before, after = self._data(one), first.touched[one.name].after
            changed = changed_fields(one, before, after)
            if changed.any() and one.given.direction == "in":
                detail = f'the kernel writes to `{one.name}`, whose direction is "in"'
                raise Obstacle("the spec does not fit the kernel", detail, is_final=True)
            other = self._recipe.fill(one, self._counts[one.name], 1)
            is_open = one.given.direction is None and not one.given.has_contents
            if not (one.given.direction == "out" or (is_open and changed.any())):
                continue
            try:
                again = self._surveyor.survey(self._case(grid, {one.name: other})).touched[one.name].after
            except Obstacle:
                again = ~after
            changed |= changed_fields(one, other, again)
            is_read = (changed & changed_fields(one, after, again)).any()
            if is_read and one.given.direction == "out":
                detail = (
                    f'the kernel reads `{one.name}`, whose direction is "out"; say "inout", with its values'
                )
                raise Obstacle("the spec does not fit the kernel", detail, is_final=True)
            if not is_read and is_open and (changed & changed_fields(one, before, other)).any():
                self._outputs.add(one.name)

    def _find_grid(self) -> Shape:
        used = sorted(hints.axes(self._subject.kernel, "blockIdx"))
        block = self._recipe.block
        # A survey can't see a value being written over its like, so the search starts by covering these.
        writable = [
            self._counts[one.name]
            for one in self._subject.buffers
            if not one.is_const and one not in self._open
        ]
        grid = [1, 1, 1]
        for axis in used:
            if self._targets and len(used) == 1:
                grid[axis] = -(-max(self._targets.values()) // math.prod(block))
            elif spans := self._sizes() + (writable if len(used) == 1 else []):
                grid[axis] = min(-(-max(spans) // block[axis]), _MOST_BLOCKS[axis])
        for axis in used:
            grid[axis] = self._find_extent(grid, axis, _FEWEST_BLOCKS[len(used) - 1])
        return tuple(grid)

    def _find_extent(self, grid: list[int], axis: int, fewest: int) -> int:
        """Enough blocks that more would touch nothing new, or would go out of bounds."""
        footprints: dict[int, dict[str, tuple[int, int]] | None] = {}

        def footprint(extent: int) -> dict[str, tuple[int, int]] | None:
            if extent not in footprints:
                footprints[extent] = self._footprint((*grid[:axis], extent, *grid[axis + 1 :]))
            return footprints[extent]

        def fails(extent: int) -> bool:
            return footprint(extent) is None

        def fewest_like(extent: int, too_few: int) -> int:
            return first_above(lambda one: footprint(one) == footprint(extent), too_few, extent)

        start = extent = grid[axis]
        if (first := footprint(start)) is None:
            return max(1, first_above(fails, 0, start) - 1)
        if self._targets and all(first[one.name][0] >= count for one, count in self._targets.items()):
            return start
        threads = math.prod(self._recipe.block) * math.prod(grid) // start
        most = min(max(4 * start, _SEARCHED_THREADS // threads), _MOST_BLOCKS[axis])
        can_be_bounded = hints.has_guards(self._subject.kernel) or self._open != self._subject.buffers
        smaller = start
        while (larger := min(4 * extent, most)) > extent and self._seconds < _SLOW_SECONDS:
            if fails(larger):
                return fewest_like(first_above(fails, extent, larger) - 1, extent - 1)
            if footprint(larger) == footprint(extent) and any(
                count for count, _ in (footprint(larger) or {}).values()
            ):
                return fewest_like(extent, smaller)
            smaller, extent = extent, larger
            if not can_be_bounded:
                break
        self._unbounded[axis] = extent
        return start if start >= fewest or fails(fewest) else fewest

    def _shrink(self, grid: Shape) -> Shape:
        """A grid that covers the work would never send a loop over it round a second time."""
        for axis in (axis for axis, extent in enumerate(grid) if extent > 1):
            smaller = (*grid[:axis], min(grid[axis] - 1, _STRIDING_BLOCKS), *grid[axis + 1 :])
            with suppress(Obstacle):
                grid = smaller if self._does_the_same_work(smaller, grid) else grid
        return grid

    def _does_the_same_work(self, smaller: Shape, grid: Shape) -> bool:
        whole, part = self._footprint(grid), self._footprint(smaller)
        if whole is None or part is None:
            return False
        if not hints.strides_over_grid(self._subject.kernel):
            # A footprint shows reads only by the page, so without that sign the results must agree too.
            ours, theirs = (self._survey_within_bounds(one).touched for one in (grid, smaller))
            return whole == part and all(
                np.array_equal(ours[name].after, theirs[name].after) for name in ours
            )
        # Such as partial sums, of which each block writes its own.
        per_block = {
            one.name
            for one in self._open
            if part[one.name][0] * math.prod(grid) == whole[one.name][0] * math.prod(smaller) > 0
        }
        others = whole.keys() - per_block
        return bool(others) and all(whole[name] == part[name] for name in others)

    def _footprint(self, grid: Shape) -> dict[str, tuple[int, int]] | None:
        """How much of each buffer is written, and how far it is touched. None if the launch fails."""
        counts = dict(self._counts)
        try:
            survey = self._survey_within_bounds(grid)
        except Obstacle as obstacle:
            if obstacle.is_final:
                raise
            self._counts = counts
            return None
        return {
            one.name: (self._count_written(one, self._data(one), survey), survey.touched[one.name].at_most)
            for one in self._subject.parameters
            if one.kind != "value"
        }

    def _tighten(self, grid: Shape, survey: Survey) -> Survey:
        """Cuts each open buffer to what is touched: a survey gives the page, and bisection the element."""
        searches: dict[Parameter, _Length] = {}
        natural = natural_lengths(self._recipe.numbers, grid, self._recipe.block)
        for one in (one for one in self._open if not self._recipe.spec.arguments[one.name].sorted):
            touched, size = survey.touched[one.name], one.element.size
            rows = np.flatnonzero(changed_fields(one, self._data(one), touched.after).any(axis=1))
            end = int(rows[-1]) + 1 if len(rows) else 0
            least = max(1, -(-touched.at_least // size), end, self._recipe.offset(one))
            most = max(least, min(self._counts[one.name], -(-touched.at_most // size)))
            searches[one] = _Length(least, most, [end] * bool(end))
        written = {one for one, search in searches.items() if search.likely}
        known = sorted({*natural, *(end for search in searches.values() for end in search.likely)})
        for search in searches.values():
            search.likely += [length - less for length in known for less in (0, 1)]
        while any(search.least < search.most for search in searches.values()):
            self._counts |= {one.name: search.next() for one, search in searches.items()}
            try:
                tried = self._surveyor.survey(self._case(grid))
                overruns = [*self._overruns(tried)]
                overruns += [
                    one for one in searches if self._counts[one.name] * one.element.size % tried.alignment
                ]
            except Obstacle:
                overruns = [*searches]
            for one, search in searches.items():
                search.learn(self._counts[one.name], is_enough=one not in overruns)
            if self._seconds > _SLOW_SECONDS:
                break
        for one, search in searches.items():
            # Random indices may just miss the last elements of an input.
            rounded = [length for length in known if search.most <= length <= 1.05 * search.most]
            self._counts[one.name] = rounded[0] if rounded and one not in written else search.most
        return self._survey_within_bounds(grid)


@dataclass
class _Length:
    """A bisection that first tries the likely answers."""

    least: int
    most: int  # known to be enough
    likely: list[int]

    def next(self) -> int:
        return next(
            (one for one in self.likely if self.least <= one < self.most), (self.least + self.most) // 2
        )

    def learn(self, length: int, *, is_enough: bool) -> None:
        if is_enough:
            self.most = length
        else:
            self.least = min(length + 1, self.most)


def natural_lengths(numbers: Mapping[str, int], grid: Shape, block: Shape) -> dict[int, str]:
    """Products of the sizes, each with its expression, and then the launch's own figures."""
    lengths: dict[int, str] = {}
    names = [name for name, value in numbers.items() if value > 1][:8]
    products = [chosen for count in range(1, 5) for chosen in itertools.combinations(names, count)]
    for factors in [*products, *((name,) * power for power in (2, 3) for name in names)]:
        lengths.setdefault(math.prod(numbers[name] for name in factors), " * ".join(factors))
    for length in (1, math.prod(grid), math.prod(grid) * math.prod(block)):
        lengths.setdefault(length, "")
    return lengths


def is_steady(surveyor: Surveying, fit: Fit) -> bool:
    """Whether the results stay when threads run in reverse and shared memory starts with other values."""
    try:
        other = surveyor.survey(fit.case, probe=Probe(order=1, poison_fresh=True))
    except Obstacle:
        return False
    for one in fit.recipe.subject.parameters:
        if one.name in fit.written and one.element.fields:
            ours, theirs = (
                contents.numbers_in(one.element, s.touched[one.name].after) for s in (fit.survey, other)
            )
            if any(word.startswith("atomic") for word in fit.recipe.subject.kernel.words):
                ours, theirs = np.sort(ours, axis=0), np.sort(theirs, axis=0)
            slack = 0.02 * one.element.has_floats
            if not np.allclose(ours, theirs, slack, slack, equal_nan=True):
                return False
    return True


def describe_launch(grid: Shape, block: Shape) -> str:
    return f"grid {describe_shape(grid)} and block {describe_shape(block)}"


def describe_shape(shape: Shape) -> str:
    return " x ".join(map(str, trimmed(shape)))


def trimmed(shape: Shape) -> Shape:
    return shape[:1] if shape[1:] == (1, 1) else shape[:2] if shape[2] == 1 else shape


def changed_fields(parameter: Parameter, before: Bytes, after: Bytes) -> NDArray[np.bool_]:
    """A row for each element, and a column for each field. Padding does not count."""
    element = parameter.element
    if not element.fields:
        return np.asarray((before != after).reshape(-1, element.size).any(axis=1, keepdims=True))
    count = len(before) // element.size
    columns = []
    for code, at in element.fields:
        one, other = (
            np.ndarray(count, f"u{code[1:]}", side, at, (element.size,)) for side in (before, after)
        )
        columns.append(one != other)
    return np.stack(columns, axis=1)


def first_above(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The least number above `low` for which it holds, as it does for `high`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
