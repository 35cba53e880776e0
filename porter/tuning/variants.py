"""A variant of a program, and the sources that it stands for. The user's files are only ever read."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from porter.api.checking import with_defines
from porter.checker.kernels.cases import Case, Shape
from porter.checker.kernels.fitting import describe_shape
from porter.frontends.code import Code
from porter.frontends.tree import Extent, Tree
from porter.program import Program
from porter.tuning.knobs import Knob

Fault = Literal["refused", "unbuilt", "wrong", "unproven", "other_work"]

_MOST_SHARED_BYTES = 48 << 10


class Rejected(Exception):
    def __init__(self, fault: Fault, reason: str) -> None:
        super().__init__(reason)
        self.fault, self.reason = fault, reason


class Edit(NamedTuple):
    path: Path
    start: int
    end: int
    text: str


class Launch(NamedTuple):
    """How to launch a kernel that has no program, at any size."""

    block: Shape
    reach: tuple[Fraction, ...] = (Fraction(1),) * 3  # of a block along each axis, against an original one's

    def applied_to(self, case: Case) -> Case:
        grid = tuple(math.ceil(count / reach) for count, reach in zip(case.grid, self.reach, strict=True))
        shared = max(case.shared_bytes, case.shared_bytes * math.prod(self.block) // math.prod(case.block))
        shared = shared if shared <= _MOST_SHARED_BYTES else case.shared_bytes
        return case._replace(grid=grid, block=self.block, shared_bytes=shared)


class Rewrite(NamedTuple):
    """A model's kernels."""

    model: str
    number: int  # of the answer
    functions: tuple[str, ...]
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Variant:
    values: frozenset[tuple[Knob, int]] = frozenset()
    launches: frozenset[tuple[str, Launch]] = frozenset()  # by kernel
    rewrite: Rewrite | None = None

    def with_value(self, knob: Knob, value: int) -> Variant:
        values = {**dict(self.values), knob: value}
        return replace(self, values=frozenset(one for one in values.items() if one[0].value != one[1]))

    def with_launch(self, kernel: str, launch: Launch) -> Variant:
        return replace(self, launches=frozenset({**dict(self.launches), kernel: launch}.items()))

    @property
    def source_only(self) -> Variant:
        return replace(self, launches=frozenset())

    @property
    def unaided(self) -> Variant:
        return replace(self, rewrite=None)

    @property
    def label(self) -> str:
        parts = sorted(
            f"{knob.name}{f' at {knob.place}' * bool(knob.axes)} = {value}" for knob, value in self.values
        )
        parts += [f"{kernel}: block {describe_shape(one.block)}" for kernel, one in sorted(self.launches)]
        if self.rewrite:
            parts.append(f"answer {self.rewrite.number} of {self.rewrite.model}")
        return ", ".join(parts)


PLAIN = Variant()


class Sources:
    """The files of one program."""

    def __init__(self, path: Path, program: Program) -> None:
        self.path = path
        self.program = program
        self.codes: Sequence[Code] = [file.code for file in Tree(path, [program], Extent(())).files.values()]

    def program_of(self, variant: Variant) -> Program:
        defines = sorted(f"{knob.name}={value}" for knob, value in variant.values if not knob.sites)
        return with_defines(self.program, defines)

    def texts(self, variant: Variant) -> dict[str, bytes]:
        """Of the files that it changes, by their real paths. Raises Rejected."""
        edits = defaultdict(set)
        for edit in _edits(variant):
            edits[edit.path].add(edit)
        return {
            os.path.realpath(code.source.path): _spliced(code.source.text, sorted(edits[code.source.path]))
            for code in self.codes
            if code.source.path in edits
        }

    def copy(self, variant: Variant, folder: Path) -> Program:
        """For the checker, which reads from the disk. The copy still runs among the original's data."""

        def copied(path: Path) -> Path:
            return folder / os.path.realpath(path.parent).lstrip("/") / path.name

        texts = self.texts(variant)
        for source in (code.source for code in self.codes):
            copied(source.path).parent.mkdir(parents=True, exist_ok=True)
            text = texts.get(os.path.realpath(source.path), source.text.encode("latin-1"))
            copied(source.path).write_bytes(text)
        program = self.program_of(variant)
        units = (
            unit._replace(
                path=copied(unit.path),
                include_dirs=(*(copied(one / "_").parent for one in unit.include_dirs), *unit.include_dirs),
                forced_includes=tuple(
                    copied(one) if copied(one).exists() else one for one in unit.forced_includes
                ),
            )
            for unit in program.units
        )
        return program._replace(units=tuple(units))


def _edits(variant: Variant) -> Iterator[Edit]:
    rewritten = variant.rewrite.edits if variant.rewrite else ()
    yield from rewritten
    for knob, value in variant.values:
        for path, start, end, form in knob.sites:
            if not any(one.path == path and one.start <= start < one.end for one in rewritten):
                yield Edit(path, start, end, form.format(value=value, less=value - 1))


def _spliced(text: str, edits: Sequence[Edit]) -> bytes:
    pieces, done = [], 0
    for _, start, end, new in edits:
        if start < done:
            raise Rejected("refused", "two of its changes claim the same text")
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]]).encode("latin-1")


def with_values(variant: Variant, values: Mapping[Knob, int]) -> Variant:
    for knob, value in values.items():
        variant = variant.with_value(knob, value)
    return variant
