"""Fixes a kernel's launch: infers what its spec leaves out, writes it all down, and plans from that."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from porter.checker.kernels import cases, fitting, wording
from porter.checker.kernels.fitting import Fit
from porter.checker.kernels.parameters import Parameter
from porter.checker.kernels.planning import WHOLE_PROGRAM, Plan, Planner
from porter.checker.kernels.spec import VERSION, Size, as_key, parse
from porter.checker.kernels.surveying import Described, Obstacle, Survey, Surveying, Surveyor
from porter.checker.kernels.wording import as_toml
from porter.checker.kernels.wrapping import Entry, harness_of
from porter.checker.options import NO_PROBE, Probe
from porter.errors import PorterError

BAD_SPEC = "the spec does not fit the kernel"
WEAK_SPEC = "the spec tests too little"
ONLY_ZEROS = "the original writes only zeros"

_MOST_BYTES = 64 << 20
_WIDEST_TOLERANCE = 0.05


class Launch(NamedTuple):
    plan: Plan
    entry: Entry | None = None  # None if the original doesn't build, or no instantiation is known
    spec: str | None = None  # complete; None if the plan has an obstacle


def hindered(cause: str, detail: str) -> Launch:
    return Launch(Plan(WHOLE_PROGRAM, harness_of(()), obstacle=(cause, detail)))


class Settler(Planner):
    """For a program's first selected kernel."""

    def first_entry(self) -> Entry | None:
        """What a build would try first."""
        kernel = self.kernels[0]
        return None if kernel in self._obstacles else next(iter(self._choices(kernel)), None)

    def join(self, surveyor: Surveyor, number: int, described: list[Described], folder: Path) -> None:
        """In place of `start`, where a harness that others share has its first entry under `number`."""
        entry = self.first_entry()
        assert entry
        self._entries, self._harness = {self.kernels[0]: entry}, harness_of([entry])
        self._first_number, self._described = number, {number: described}
        self._surveyor, self._folder = surveyor, folder

    def settle(self, seed: int) -> Launch:
        """`seed` serves if the spec has none."""
        kernel = self.kernels[0]
        entry = self._entries.get(kernel)
        self._surveyor = _Remembering(self._surveyor)
        given, place = self._spec_of(kernel)
        self._specs[kernel] = replace(given, seed=seed if given.seed is None else given.seed), place
        try:
            choice = self.choose(kernel)
            if isinstance(choice, Obstacle):
                raise choice
            self._require_worth(choice.fit)
            text = "\n".join(_lines(choice.fit)) + "\n"
            self._specs[kernel] = parse(text, place.origin).kernels[kernel.name], place
            planned = self.plan(kernel)
        except (Obstacle, PorterError) as error:
            why = (error.cause, error.detail) if isinstance(error, Obstacle) else (BAD_SPEC, str(error))
            return Launch(Plan(kernel.label, self._harness, obstacle=why), entry)
        # The verdict is that of the settled spec, which has a grid.
        guessed = (one.replace(wording.OPEN_GRID, "are a guess") for one in wording.shortfalls(choice))
        warnings = tuple(dict.fromkeys((*guessed, *planned.warnings)))
        planned = replace(planned, warnings=warnings, left_out=self.left_out)
        return Launch(planned, entry, None if planned.obstacle else text)

    def _require_worth(self, fit: Fit) -> None:
        """A match on such a launch would show little."""
        results = [numbers for _, numbers in fit.results() if numbers.size]
        if results and not any(numbers.any() for numbers in results):
            raise Obstacle(ONLY_ZEROS, "give its inputs other values in a spec")
        for name, limit in fit.recipe.spec.tolerance.items():
            if limit > _WIDEST_TOLERANCE:
                detail = f"its tolerance for {name} is {limit:g}, and may be {_WIDEST_TOLERANCE:g} at most"
                raise Obstacle(WEAK_SPEC, detail)
        subject = fit.recipe.subject
        if "blockIdx" in subject.kernel.words or "threadIdx" in subject.kernel.words:
            if math.prod((*fit.case.grid, *fit.case.block)) == 1:
                raise Obstacle(WEAK_SPEC, "it launches one thread of a kernel that is written for many")
            if len(subject.buffers) > 1 and all(fit.counts[one.name] == 1 for one in subject.buffers):
                raise Obstacle(WEAK_SPEC, "each buffer has one element")
        if not fitting.is_steady(self._surveyor, fit):
            detail = "its results change with the order of its threads, or with what shared memory holds"
            raise Obstacle("the original races", detail)


class _Remembering:
    """The settled spec mostly leads to the same cases again."""

    takes_launch: ClassVar[bool] = True

    def __init__(self, surveyor: Surveying) -> None:
        self._surveyor = surveyor
        self._latest: dict[tuple[cases.Case, bool, Probe], Survey] = {}

    def survey(self, case: cases.Case, *, from_start: bool = False, probe: Probe = NO_PROBE) -> Survey:
        if sum(len(item.data) for item in case.items) > _MOST_BYTES:
            detail = f"its buffers take over {_MOST_BYTES >> 20} MiB; give smaller sizes in a spec"
            raise Obstacle("the launch is too large", detail, is_final=True)
        key = case, from_start, probe
        if key not in self._latest:
            self._latest = dict([*self._latest.items()][-7:])
            self._latest[key] = self._surveyor.survey(case, from_start=from_start, probe=probe)
        return self._latest[key]


def _lines(fit: Fit) -> Iterator[str]:
    subject, spec = fit.recipe.subject, fit.recipe.spec
    table = f"kernels.{as_key(subject.kernel.name)}"
    grid = spec.grid if fit.recipe.grid == fit.case.grid else None
    keys = {
        "template": subject.template,
        "grid": grid or fitting.trimmed(fit.case.grid),
        "block": spec.block,
        "shared_bytes": spec.shared_bytes,
        "seed": spec.seed,
        "tolerance": dict(spec.tolerance) or None,
    }
    # What a search has found suits these sizes only.
    may_vary = grid is not None and all(one.given.shape for one in subject.buffers)
    parameters = [one for one in subject.parameters if one.given.has_contents or not one.is_initialised]
    sections: dict[str, dict[str, object]] = {
        "": {key: value for key, value in keys.items() if value is not None},
        ".sizes": {name: _size(replace(one, vary=one.vary and may_vary)) for name, one in spec.sizes.items()},
        ".arguments": {one.name: _argument(fit, one) for one in parameters if one.kind != "variable"},
        ".variables": {one.name: _argument(fit, one) for one in parameters if one.kind == "variable"},
    }
    yield f"version = {VERSION}"
    for title, section in sections.items():
        yield from [f"\n[{table}{title}]"] * bool(section)
        yield from (f"{as_key(key)} = {as_toml(value)}" for key, value in section.items())


def _size(size: Size) -> object:
    unusual = {key: value for key, value in vars(size).items() if value != getattr(Size, key, None)}
    return unusual if len(unusual) > 1 else size.value


def _argument(fit: Fit, parameter: Parameter) -> object:
    argument, given, element = fit.recipe.spec.arguments[parameter.name], parameter.given, parameter.element
    table: dict[str, object] = {"type": given.type} if given.type else {}
    if parameter.kind == "buffer":
        count, written = fit.counts[parameter.name], fit.written.get(parameter.name)
        is_filled = written == (count - fit.recipe.offset(parameter), "out")
        table["shape"] = given.shape or [count]
        table["direction"] = given.direction or ("out" if is_filled else "inout" if written else "in")
        table |= {"offset": given.offset} if given.offset else {}
    if table.get("direction") == "out":
        return table
    if argument.value:
        table["value"] = argument.value if len(argument.value) > 1 else argument.value[0]
    # One range can't say what is guessed for a struct of floats and indices.
    elif argument.range and (given.range or not (element.has_floats and element.has_integers)):
        table["range"] = argument.range
        table |= {"special_values": argument.special_values} if argument.special_values else {}
        table |= {"sorted": True} if argument.sorted else {}
    return table["value"] if [*table] == ["value"] else table
