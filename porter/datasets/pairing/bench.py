"""Checks ports against units, for building and verifying alike, from the texts that rows hold."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from porter.api import bare_ports, targets
from porter.checker import compiler, executors, gpu, isolation
from porter.checker.checking import check_programs, not_run
from porter.checker.compiler import BuildError
from porter.checker.kernels import spec
from porter.checker.kernels.batching import Batch, Member, batch_of
from porter.checker.running import scratch_folder
from porter.datasets import texts
from porter.datasets.pairing.settings import MachineFailure, Settings, require_room
from porter.datasets.texts import PortTexts
from porter.datasets.units import Unit
from porter.errors import PorterError
from porter.program import Program
from porter.runners import hipcc
from porter.verdict import CheckResult

MALFORMED = "the row is malformed"

_KERNEL_SECONDS = 30.0  # for a run, unless a limit is given
_TIMED_LAUNCHES = {"PORTER_TIMED_LAUNCHES": "2"}


@contextmanager
def bench_for(units: Sequence[Unit], settings: Settings, *, is_trusted: bool = True) -> Iterator[Bench]:
    """Raises MachineFailure if the code needs isolation, as a model's does, and there is none."""
    is_unread = not is_trusted or any(unit.origin.generator for unit in units)
    with _isolating(is_unread), scratch_folder() as scratch, ExitStack() as resources:
        yield Bench(units, settings, scratch, resources)


class Bench:
    """A unit is known by its position."""

    def __init__(
        self, units: Sequence[Unit], settings: Settings, scratch: Path, resources: ExitStack
    ) -> None:
        self.units = units
        self.originals: dict[int, Program] = {}
        self._scratch = scratch
        self._options = settings.options()
        self._malformed: dict[int, CheckResult] = {}
        members = {}
        for number, unit in enumerate(units):
            try:
                original = texts.original_in(self.new_folder(), unit)
                if unit.kind == "kernel":
                    members[number] = Member(original, unit.name, _spec_of(unit))
                self.originals[number] = original
            except PorterError as error:
                self._malformed[number] = not_run(MALFORMED, str(error))
        limits = self._options.limits._replace(seconds=settings.timeout or _KERNEL_SECONDS)
        for_kernels = replace(self._options, limits=limits, max_launches=None, environment=_TIMED_LAUNCHES)
        self._batch: Batch = resources.enter_context(batch_of(members, for_kernels, settings.seed))

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def obstacle(self, number: int) -> CheckResult | None:
        """What keeps every port of the unit from being run."""
        if number not in self._batch.launches:
            return self._malformed.get(number)
        if result := self._batch.obstacle(number):
            require_room(result.cause, result.detail)
        return result

    def spec(self, number: int) -> str | None:
        """With all that was inferred."""
        launch = self._batch.launches.get(number)
        return (launch and launch.spec) or self.units[number].spec

    def expression(self, number: int) -> str:
        """The instantiation of a kernel that is launched."""
        entry = self._batch.launches[number].entry
        return entry.expression if entry else self.units[number].name

    def check(self, target: str, ports: Mapping[int, PortTexts]) -> dict[int, CheckResult]:
        results = {number: result for number in ports if (result := self.obstacle(number))}
        together = {}
        for number, port in ports.items():
            if number in results:
                continue
            try:
                program = self._program(number, port, target)
            except PorterError as error:
                results[number] = replace(not_run(MALFORMED, str(error)), candidate_builds=False)
                continue
            if self.units[number].kind == "kernel" and port.model is None:
                together[number] = program
                continue
            with _isolating(port.model is not None):
                results[number] = self._check_apart(target, number, program, port)
        results |= self._batch.check(target, together)
        for result in results.values():
            require_room(result.cause, result.detail, result.candidate.stderr, result.original.stderr)
        return results

    def compiler_of(self, target: str, number: int, port: PortTexts) -> str | None:
        """The target's compiler, if it is here and takes the port. Nothing is run."""
        cxx = compiler.find()
        try:
            with _isolating(port.model is not None):
                program = self._program(number, port, target)
                if target == "hip" or cxx is None:
                    compiled = hipcc.compile_program(program)
                    require_room(compiled and compiled.log)
                    return compiled.compiler if compiled and compiled.ok else None
                executor = executors.RUNTIMES[target](cxx, self._options.device, None)
                return executor.compiler if executor.compile(program) else None
        except BuildError as error:
            require_room(error.log)
        except gpu.Unusable:
            pass
        return None

    def _program(self, number: int, port: PortTexts, target: str) -> Program:
        program = texts.port_in(self.new_folder(), port, self.units[number], target)
        if self.units[number].kind == "kernel" and bare_ports.is_needed(targets.find(target)):
            return program._replace(name=self.expression(number))  # its one instantiation, however spelled
        return program

    def _check_apart(self, target: str, number: int, program: Program, port: PortTexts) -> CheckResult:
        unit = self.units[number]
        if unit.kind == "kernel":
            return self._batch.check(target, {number: program})[number]
        options = replace(self._options, arguments=unit.arguments, same_launches=port.model is not None)
        try:
            return check_programs(self.originals[number], program, target=target, options=options)
        except PorterError as error:
            return not_run("it can't be checked", str(error))


def _spec_of(unit: Unit) -> spec.Spec | None:
    return None if unit.spec is None else spec.parse(unit.spec, "the spec")


@contextmanager
def _isolating(is_needed: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if is_needed:
            if not (sandbox := isolation.find()).isolates:
                raise MachineFailure(
                    f"code that nobody has read is only built and run in isolation, and {sandbox.obstacle}"
                )
            stack.enter_context(isolation.required())
        yield
