"""Turns a task into rows, in a process that is replaced when it dies. The same locally and on a cluster.

A batch that fails twice is halved until the unit to blame stands alone. That unit becomes a reject only if
a kernel known to be harmless then gets through, since otherwise the fault is the machine's.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from porter.datasets.job.processes import Abandoned, WorkerProcess
from porter.datasets.job.serving import Call, Fault
from porter.datasets.job.tasks import Done, Task
from porter.datasets.pairing import Settings, make_rows, reject, why_unable
from porter.datasets.rows import Row
from porter.datasets.units import Origin, Unit
from porter.errors import PorterError

_Value = TypeVar("_Value")
_TRIES_OF_A_BATCH = 2
_TRIES_ALONE = 3
_CALLS_A_PROCESS = 200  # so that what a process gathers, in memory and in its scratch folder, has a bound
_CPU_SECONDS_A_CALL = 300.0
_CPU_SECONDS_A_ROW = 10.0
_LEAST_FREE_BYTES = 64 << 20


class Worker:
    """For one thread at a time. Methods raise PorterError if the machine fails, and Abandoned."""

    def __init__(self, settings: Settings, is_abandoned: Callable[[], bool] = lambda: False) -> None:
        self.is_abandoned = is_abandoned
        self._settings = settings
        self._process: WorkerProcess | None = None
        self._cpu_seconds = 0.0  # not yet reported
        self._notes: list[str] = []

    def lacks(self, targets: Sequence[str]) -> dict[str, str]:
        """For each target that this machine can't check, the reason."""
        outcome = self._try(partial(_lacks, targets, self._settings), _TRIES_OF_A_BATCH)
        if isinstance(outcome, Fault):
            raise PorterError(f"a worker can't start: {outcome.detail}")
        return outcome

    def run(self, task: Task) -> Done:
        rows = self._rows(task.units, task.targets, _TRIES_OF_A_BATCH)
        done = Done(rows, self._cpu_seconds, tuple(dict.fromkeys(self._notes)))
        self._cpu_seconds, self._notes = 0.0, []
        return done

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _rows(self, units: Sequence[Unit], targets: Sequence[str], tries: int = 1) -> list[Row]:
        is_alone = len(units) == len(targets) == 1
        outcome = self._make(units, targets, _TRIES_ALONE if is_alone else tries)
        if not isinstance(outcome, Fault):
            return outcome
        if half := len(units) // 2:
            return self._rows(units[:half], targets) + self._rows(units[half:], targets)
        if not is_alone:
            return [row for target in targets for row in self._rows(units, [target])]
        if isinstance(trial := self._make([_harmless_unit()], targets, 1), Fault):
            raise PorterError(f"workers fail for {targets[0]} even on the simplest kernel: {trial.detail}")
        return [reject(units[0], targets[0], self._settings, outcome.cause, outcome.detail)]

    def _make(self, units: Sequence[Unit], targets: Sequence[str], tries: int) -> list[Row] | Fault:
        work = partial(make_rows, list(units), list(targets), self._settings)
        limit = _CPU_SECONDS_A_CALL + _CPU_SECONDS_A_ROW * len(units) * len(targets)
        return self._try(work, tries, 0 if loads_model(self._settings) else limit)

    def _try(self, function: Callable[[], _Value], tries: int, cpu_limit: float = 0) -> _Value | Fault:
        for _ in range(tries):
            try:
                outcome = self._call(Call(function, cpu_limit))
            except OSError as error:
                raise PorterError(f"a worker can't start: {error}") from error
            if isinstance(outcome, PorterError):
                raise outcome
            if not isinstance(outcome, Fault):
                return cast(_Value, outcome)
            self.close()  # an exception may have left it in any state
            first_line = outcome.detail.partition("\n")[0]
            self._notes.append(f"a worker was replaced, and its work tried again ({first_line})")
        return cast(Fault, outcome)

    def _call(self, call: Call) -> object:
        if self.is_abandoned():
            raise Abandoned
        if self._process is None or self._process.has_ended or self._process.calls >= _CALLS_A_PROCESS:
            self.close()
            self._process = WorkerProcess()
        process = self._process
        before = process.cpu_seconds
        _require_room(process.scratch.parent)
        outcome = process.call(call, self.is_abandoned)
        self._cpu_seconds += process.cpu_seconds - before
        _require_room(process.scratch.parent)
        return outcome


def loads_model(settings: Settings) -> bool:
    return settings.base_url is None and settings.asks_model


def _require_room(folder: Path) -> None:
    """On a full disk tools fail in all manner of ways, which would pass for faults of the units."""
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise PorterError(f"{folder}: the disk is full; make room, or set TMPDIR to another folder")


def _lacks(targets: Sequence[str], settings: Settings) -> dict[str, str]:
    return {target: reason for target in targets if (reason := why_unable(target, settings))}


def _harmless_unit() -> Unit:
    path = Path(__file__).with_name("trial.cu")
    files = {path.name: path.read_text()}
    return Unit("kernel", "twice", files, (path.name,), Origin("porter", path.name), "trial")
