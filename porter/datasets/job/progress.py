"""How far a job has come. A step is one piece of a source for one target."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from porter.datasets.job.processes import Abandoned, WorkerProcess
from porter.datasets.job.serving import Call

_REPORT_SECONDS = 0.5
_SECONDS_BEFORE_COUNTING = 3.0  # a short job needs no total
_MOST_NOTES = 100


@dataclass(frozen=True)
class Progress:
    done: int
    total: int | None  # None until the sources are counted
    pairs: int  # these two are of the whole dataset
    rejects: int
    workers: int
    seconds_left: float | None
    notes: tuple[str, ...]  # those since the last report

    def render(self) -> str:
        steps = f"{self.done}/{self.total} ({self.done * 100 // self.total}%)" if self.total else self.done
        left = "time left not yet known" if self.seconds_left is None else f"{span(self.seconds_left)} left"
        return f"{steps} done, {left}; pairs: {self.pairs}, rejects: {self.rejects}, workers: {self.workers}"


class Meter:
    def __init__(self, listener: Callable[[Progress], None] | None) -> None:
        self.total: int | None = None
        self.seen = self.pairs = self.rejects = self.workers = 0
        self.notes: list[str] = []
        self._listener = listener
        self._told = self._done = self._worked = 0
        self._started = self._last_result = time.monotonic()
        self._has_results = False
        self._next_report = 0.0

    def expect(self, pieces: int | None, targets: int) -> None:
        self.total = None if pieces is None else pieces * targets

    def start(self) -> None:
        """The speed is measured from the first batch on."""
        if not self._has_results:
            self._started = time.monotonic()

    def skip(self, steps: int) -> None:
        """For steps that an earlier run did, which say nothing of the speed."""
        self._done += steps

    def advance(self, steps: int, *, is_checked: bool) -> None:
        self._done += steps
        self._worked += steps
        if is_checked:
            self._has_results, self._last_result = True, time.monotonic()

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(text)
            self.report(now=True)

    def report(self, *, now: bool = False) -> None:
        if not self._listener or not (now or time.monotonic() >= self._next_report):
            return
        self._next_report = time.monotonic() + _REPORT_SECONDS
        total = None if self.total is None else max(self.total, self.seen)
        notes, self._told = tuple(self.notes[self._told :]), len(self.notes)
        counts = self.pairs, self.rejects, self.workers
        self._listener(Progress(self._done, total, *counts, self._seconds_left(total), notes))

    def _seconds_left(self, total: int | None) -> float | None:
        if total == self._done:
            return 0.0
        if total is None or not self._has_results or not self.workers:
            return None
        a_step = (self._last_result - self._started) / self._worked
        return max(a_step, a_step * (total - self._done) - (time.monotonic() - self._last_result))


class Counting(threading.Thread):
    """Reads the sources once more, in a process of its own, so that the job needn't wait for a total."""

    def __init__(self, read: Callable[[], Iterable[object]], found: Callable[[int], None]) -> None:
        super().__init__(name="porter-counting")
        self._read = read
        self._found = found
        self._is_unwanted = threading.Event()

    def run(self) -> None:
        if self._is_unwanted.wait(_SECONDS_BEFORE_COUNTING):
            return
        with suppress(Abandoned, OSError), closing(WorkerProcess()) as process:
            count = process.call(Call(partial(_count, self._read), 0), self._is_unwanted.is_set)
            if isinstance(count, int):
                self._found(count)

    def close(self) -> None:
        self._is_unwanted.set()
        self.join()


def _count(read: Callable[[], Iterable[object]]) -> int:
    return sum(1 for _ in read())


def span(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{minutes} min" if minutes < 100 else f"{minutes // 60} h {minutes % 60:02} min"
