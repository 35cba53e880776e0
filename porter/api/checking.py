"""`porter.check`: pair each program with its port, and have the checker judge every pair."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from porter import checker, process
from porter.api import inputs, targets
from porter.api.inputs import StrPath
from porter.api.translation import SCHEMA, Translation, translate_programs
from porter.builds.build import Build
from porter.errors import PorterError
from porter.program import Program
from porter.verdict import CheckResult

_WORST_FIRST = (1, 2, 3, 0)  # exit statuses


@dataclass(frozen=True)
class Check:
    """With several programs, the verdict and its cause are those of the one that fared worst."""

    target: str
    results: dict[str, CheckResult]  # by the program's name
    translation: Translation | None  # set if the check made the candidate itself
    notes: tuple[str, ...]

    @property
    def program(self) -> str:
        return min(self.results, key=self._rank)

    @property
    def verdict(self) -> str:
        return self.results[self.program].verdict

    @property
    def cause(self) -> str | None:
        return self.results[self.program].cause or None

    @property
    def exit_status(self) -> int:
        refused = self.translation is not None and self.translation.refused
        return 1 if refused else self.results[self.program].exit_status

    def render(self) -> str:
        if len(self.results) == 1:
            return self.results[self.program].render()
        sections = [f"== {name} ==\n{result.render()}" for name, result in self.results.items()]
        matched = sum(result.verdict == "match" for result in self.results.values())
        return "\n\n".join([*sections, f"{self.verdict}: {matched} of {len(self.results)} programs match"])

    def to_json(self) -> dict[str, object]:
        records = {name: {"program": name, **result.to_json()} for name, result in self.results.items()}
        diagnostics = self.translation.diagnostics if self.translation else ()
        return {
            "schema": SCHEMA,
            "target": self.target,
            **records.pop(self.program),
            "other_programs": list(records.values()),
            "diagnostics": [diagnostic.to_json() for diagnostic in diagnostics],
            "notes": list(self.notes),
        }

    def _rank(self, name: str) -> tuple[bool, int]:
        result = self.results[name]
        return result.verdict != "mismatch", _WORST_FIRST.index(result.exit_status)


def check(
    original: StrPath,
    candidate: StrPath | None = None,
    *,
    to: str,
    arguments: Sequence[str] = (),
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    build_dir: StrPath | None = None,
    timeout: float | None = None,
    memory: int | None = None,
) -> Check:
    """Run the CUDA at `original` and its port at `candidate`, and compare them.

    Without a candidate, `original` is first translated into a temporary folder. `timeout` (seconds) and
    `memory` (bytes) limit each run. Raises PorterError for bad options or unreadable input.
    """
    target = targets.find(to)
    limits = run_limits(timeout, memory)
    inputs.require_lists(arguments=arguments)
    source = inputs.given(original, include_dirs, defines, build_dir)
    with process.interruptible(), tempfile.TemporaryDirectory(prefix="porter-port-") as scratch:
        build = source.find_programs()
        translation = None
        if candidate is None:
            translation = translate_programs(source.path, build.programs, target, Path(scratch))
            translation = translation._replace(output=None)
        place = Path(scratch) if candidate is None else inputs.as_path(candidate)
        ported = source._replace(path=place, build_dir=None).find_programs(target.dialect)
        results = check_builds(build, ported, target, arguments, limits)
    return Check(
        target.name, results, translation, (*build.notes, *ported.notes, *_macro_notes(build, ported))
    )


def run_limits(timeout: float | None, memory: int | None) -> process.Limits:
    if not process.SUPPORTED:
        raise PorterError(process.USE_WSL)
    for name, value in (("timeout", timeout), ("memory", memory)):
        if value is not None and not 0 < value < math.inf:
            raise PorterError(f"the {name} limit must be a positive number, not {value}")
    default = process.Limits()
    return default._replace(seconds=timeout or default.seconds, memory_bytes=memory or default.memory_bytes)


def check_builds(
    build: Build, ported: Build, target: targets.Target, arguments: Sequence[str], limits: process.Limits
) -> dict[str, CheckResult]:
    return {
        original.name: checker.check_programs(
            original,
            candidate,
            target=target.name,
            options=checker.Options(tuple(map(str, arguments)), limits),
        )
        for original, candidate in _pairs(build, ported)
    }


def _macro_notes(build: Build, ported: Build) -> Iterator[str]:
    """A port remembers the macros it was made with, which the user may have left out of the check."""
    for pair in _pairs(build, ported):
        first, second = ({define for unit in program.units for define in unit.defines} for program in pair)
        if first != second:
            macros = ", ".join(sorted(first ^ second))
            yield f"{pair[0].name}: only one side is built with {macros}; -D sets a macro for both"


def _pairs(build: Build, ported: Build) -> list[tuple[Program, Program]]:
    candidates = {program.name: program for program in ported.programs}
    if len(build.programs) == len(candidates) == 1:
        pairs = [(build.programs[0], ported.programs[0])]
    elif missing := [program.name for program in build.programs if program.name not in candidates]:
        raise PorterError(
            f"{ported.programs[0].root}: no port of {', '.join(missing)} here, only {', '.join(candidates)}; "
            "name the two files or folders of one program"
        )
    else:
        pairs = [(program, candidates[program.name]) for program in build.programs]
    if ported.origin == "sources":
        return [(original, _with_flags_of(original, candidate)) for original, candidate in pairs]
    return pairs


def _with_flags_of(original: Program, candidate: Program) -> Program:
    """A candidate with no build of its own is built like the original."""
    by_stem = {unit.path.name.partition(".")[0]: unit for unit in original.units}
    units = []
    for unit in candidate.units:
        model = by_stem.get(unit.path.name.partition(".")[0], original.units[0])
        units.append(unit._replace(defines=model.defines, standard=model.standard))
    return original._replace(name=candidate.name, root=candidate.root, units=tuple(units))
