"""Checks many kernels, each from a source of its own, with one compilation for all that can share one.

Each launch is a process of its own, so only a build can fail for a neighbour's sake. Such a batch is split.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from porter.checker import executors, reuse
from porter.checker.checking import check_programs, not_run
from porter.checker.compiler import BuildError
from porter.checker.executors import NoExecutor
from porter.checker.kernels import enclosing, signatures, wrapping
from porter.checker.kernels.checking import merge
from porter.checker.kernels.enclosing import NAMESPACE, Enclosed
from porter.checker.kernels.settling import BAD_SPEC, Launch, Settler, hindered
from porter.checker.kernels.spec import Spec
from porter.checker.kernels.surveying import Obstacle, Surveyor
from porter.checker.kernels.wrapping import Entry, harness_of
from porter.checker.options import Options
from porter.checker.running import runner_for, scratch_folder
from porter.errors import PorterError
from porter.program import Program
from porter.verdict import CheckResult


class Member(NamedTuple):
    original: Program  # whose root holds its files, and no others
    kernel: str
    spec: Spec | None


class _Home(NamedTuple):
    """The program that launches a member's original."""

    program: Program
    number: int  # that its cases name
    is_shared: bool


@contextmanager
def batch_of(members: Mapping[int, Member], options: Options, seed: int = 0) -> Iterator[Batch]:
    with scratch_folder() as scratch, reuse.reusing():
        yield Batch(members, options, seed, scratch)


class Batch:
    """Builds the originals and settles their launches. Its results are by the members' numbers."""

    def __init__(self, members: Mapping[int, Member], options: Options, seed: int, scratch: Path) -> None:
        self.launches: dict[int, Launch] = {}
        self._members = members
        self._options = options
        self._seed = seed
        self._scratch = scratch
        self._homes: dict[int, _Home] = {}
        for company in _companies({number: one.original for number, one in members.items()}):
            self._plan_together(company)
        for number in (number for number in members if number not in self.launches):
            self.launches[number] = self._plan_alone(number)

    def obstacle(self, number: int) -> CheckResult | None:
        plan = self.launches[number].plan
        if plan.obstacle is None:
            return None
        result = not_run(*plan.obstacle)
        return replace(result, verdict="inconclusive") if self.launches[number].entry else result

    def check(self, target: str, ports: Mapping[int, Program]) -> dict[int, CheckResult]:
        """Each port's root holds its files, and no others."""
        results = {number: result for number in ports if (result := self.obstacle(number))}
        sociable = {
            number: port
            for number, port in ports.items()
            if number not in results and self._homes[number].is_shared
        }
        for company in _companies(sociable):
            results |= self._check_together(target, company)
        for number in (number for number in ports if number not in results):
            results[number] = self._check_alone(target, number, ports[number])
        return results

    def _settler(self, number: int, found: Sequence[signatures.Kernel] | None = None) -> Settler:
        member = self._members[number]
        return Settler(member.original, member.spec, replace(self._options, kernels=(member.kernel,)), found)

    def _plan_alone(self, number: int) -> Launch:
        try:
            settler = self._settler(number)
            with settler.start(self._scratch):
                launch = settler.settle(self._seed)
            original = wrapping.runnable(self._members[number].original, launch.plan.harness, self._scratch)
        except Obstacle as obstacle:
            return hindered(obstacle.cause, obstacle.detail)
        except PorterError as error:
            return hindered(BAD_SPEC, str(error))
        self._homes[number] = _Home(original, 0, is_shared=False)
        return launch

    def _plan_together(self, sources: Mapping[int, Enclosed]) -> None:
        """Leaves out those that must be planned alone."""
        if len(sources) < 2:
            return
        try:
            self._try_to_plan(sources)
        except NoExecutor:
            return
        except (BuildError, Obstacle) as error:
            for part in _parts(sources, error.log if isinstance(error, BuildError) else ""):
                self._plan_together(part)

    def _try_to_plan(self, sources: Mapping[int, Enclosed]) -> None:
        program = enclosing.joined(sources, self._scratch)
        scopes = signatures.namespaces(program)
        settlers, entries = {}, {}
        for number, source in sources.items():
            found = signatures.kernels_among(scopes.get(f"{NAMESPACE}{number}", ()), source.program.units[0])
            try:
                settler = self._settler(number, found)
            except (Obstacle, PorterError):
                continue
            entry = settler.first_entry()
            if entry and not entry.variables and source.can_offer(entry.expression):
                settlers[number], entries[number] = settler, entry
        wrapped = wrapping.wrap_enclosed(program, entries, self._scratch)
        emulator = executors.choose("cuda", "cpu")[0]
        built = emulator.build(wrapped)
        if built.doubts:
            raise BuildError(built.doubts[0], "\n".join(f"error: {doubt}" for doubt in built.doubts))
        if (device := executors.choose("cuda", self._options.device, wrapped)[0]).name != emulator.name:
            device.build(wrapped)
        with runner_for(wrapped, Options(limits=self._options.limits)) as runner:
            surveyor = Surveyor(runner, emulator, built, self._scratch)
            described = surveyor.describe()
            for number, settler in settlers.items():
                settler.join(surveyor, number, described[number], self._scratch)
                self.launches[number] = settler.settle(self._seed)
                self._homes[number] = _Home(wrapped, number, is_shared=True)

    def _check_together(self, target: str, sources: Mapping[int, Enclosed]) -> dict[int, CheckResult]:
        """Leaves out what speaks against a port: that is only believed of the port alone."""
        sources = {at: one for at, one in sources.items() if one.can_offer(self._entry(at).expression)}
        if len(sources) < 2:
            return {}
        program = enclosing.joined(sources, self._scratch)
        entries = {number: self._entry(number) for number in sources}
        wrapped = wrapping.wrap_enclosed(program, entries, self._scratch)
        results: dict[int, CheckResult] = {}
        for number in sources:
            result = self._check(target, number, wrapped)
            if result.verdict == "not_run" and result.candidate.exit_code is None:
                for part in _parts(sources, result.detail or ""):
                    results |= self._check_together(target, part)
                return results
            if result.verdict == "match" or (result.cause or "").startswith("the original"):
                results[number] = result
        return results

    def _check_alone(self, target: str, number: int, port: Program) -> CheckResult:
        harness, first = harness_of([self._entry(number)]), self._homes[number].number
        try:
            wrapped = wrapping.runnable(port, harness, self._scratch, first)
        except PorterError as error:
            return replace(not_run("the candidate is damaged", str(error)), candidate_builds=False)
        return self._check(target, number, wrapped)

    def _check(self, target: str, number: int, port: Program) -> CheckResult:
        plan, original = self.launches[number].plan, self._homes[number].program
        result = check_programs(original, port, target=target, options=self._options, trials=plan.trials)
        return merge([plan], {plan.kernel: result})

    def _entry(self, number: int) -> Entry:
        entry = self.launches[number].entry
        assert entry
        return entry


def _companies(programs: Mapping[int, Program]) -> list[dict[int, Enclosed]]:
    companies: dict[Hashable, dict[int, Enclosed]] = {}
    for number, program in programs.items():
        if source := enclosing.enclosed(program):
            companies.setdefault(source.company, {})[number] = source
    return list(companies.values())


def _parts(sources: Mapping[int, Enclosed], log: str) -> list[dict[int, Enclosed]]:
    """Of a batch that failed: all but those to blame, or else its halves."""
    items, blamed = list(sources.items()), enclosing.blamed(log)
    if blamed & sources.keys():
        return [{number: source for number, source in items if number not in blamed}]
    return [dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])]
