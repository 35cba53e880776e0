"""The one process that reads the sources and writes the dataset.

It decides what to keep, and forms batches, from the whole input in its order, whatever is finished. So
neither the number of workers nor an interruption has a say in which pairs there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from porter.datasets.job.progress import Meter
from porter.datasets.job.tasks import Done, Pool, Task
from porter.datasets.job.usage import Usage
from porter.datasets.pairing import batches
from porter.datasets.rows import Row, row_for_unusable, unit_id
from porter.datasets.similarity import Filter
from porter.datasets.store import Store
from porter.datasets.units import Unit, Unusable
from porter.errors import PorterError

_POLL_SECONDS = 0.25
_WAITING_A_WORKER = 2
_MOST_UNUSABLE_HELD = 2000


class Driver:
    def __init__(self, store: Store, sieve: Filter, pool: Pool, targets: Sequence[str], meter: Meter) -> None:
        self.usage = Usage(store.folder)
        self._store = store
        self._sieve = sieve
        self._pool = pool
        self._targets = tuple(targets)
        self._meter = meter
        self._unusable: list[Row] = []  # which go in with the next commit
        meter.pairs, meter.rejects = store.count("verified"), store.count("rejected")

    def run(self, pieces: Iterable[Unit | Unusable]) -> None:
        """After a failure of the machine, batches under way are still stored before it is raised."""
        tasks = self._tasks(pieces)
        waiting: list[Task] = []
        failure: PorterError | None = None
        while True:
            if failure is None:
                waiting = self._hand_out(waiting, tasks)
            if not self._pool.is_busy and (failure or not waiting):
                break
            for news in self._pool.collect(_POLL_SECONDS):
                if isinstance(news, Done):
                    self._keep(news)
                elif isinstance(news, Task):
                    waiting.insert(0, news)
                else:
                    failure = failure or news
            self._tick()
        if failure:
            raise failure
        self._commit([])
        self._meter.total = self._meter.seen
        self._meter.report(now=True)

    def _hand_out(self, waiting: list[Task], tasks: Iterator[Task]) -> list[Task]:
        """Returns those that no worker could take. It reads on only while they are few."""
        waiting = self._give(waiting)
        waiting += islice(tasks, max(0, _WAITING_A_WORKER * self._pool.size + 1 - len(waiting)))
        if not self._pool.is_busy:
            self._meter.start()
        if waiting and (ways := self._pool.idle // len(waiting)) > 1:  # too few batches are left to go round
            waiting = [
                task._replace(targets=task.targets[first::ways])
                for task in waiting
                for first in range(min(ways, len(task.targets)))
            ]
        return self._give(waiting)

    def _give(self, tasks: list[Task]) -> list[Task]:
        return [task._replace(targets=rest) for task in tasks if (rest := self._pool.give(task))]

    def _tasks(self, pieces: Iterable[Unit | Unusable]) -> Iterator[Task]:
        for batch in batches(self._admitted(pieces)):
            by_need: dict[tuple[str, ...], list[Unit]] = defaultdict(list)
            for unit in batch:
                identity = unit_id(unit)
                needed = tuple(name for name in self._targets if not self._store.is_finished(identity, name))
                self._meter.skip(len(self._targets) - len(needed))
                by_need[needed].append(unit)
            yield from (Task(tuple(units), needed) for needed, units in by_need.items() if needed)
        self._meter.total = self._meter.seen

    def _admitted(self, pieces: Iterable[Unit | Unusable]) -> Iterator[Unit]:
        for piece in pieces:
            self._meter.seen += len(self._targets)
            self._tick()
            if isinstance(piece, Unusable):
                self._set_aside(piece)
            elif dropped := self._sieve.admit(piece):
                self._set_aside(Unusable(piece.name, piece.origin, dropped.cause, dropped.detail))
            else:
                yield piece

    def _set_aside(self, piece: Unusable) -> None:
        row = row_for_unusable(piece)
        if self._store.is_finished(row.unit_id, row.target):
            self._meter.skip(len(self._targets))
            return
        self._meter.advance(len(self._targets), is_checked=False)
        self._unusable.append(row)
        if len(self._unusable) >= _MOST_UNUSABLE_HELD:
            self._commit([])

    def _keep(self, done: Done) -> None:
        self._commit(done.rows)
        self.usage.tick(self._pool.size)
        self.usage.charge(done.rows, done.cpu_seconds)
        self._meter.advance(len(done.rows), is_checked=True)
        for note in done.notes:
            self._meter.note(note)

    def _commit(self, rows: list[Row]) -> None:
        for row in self._store.commit([*self._unusable, *rows]):
            self._meter.pairs += row.tier == "verified"
            self._meter.rejects += row.tier == "rejected"
        self._unusable.clear()

    def _tick(self) -> None:
        self._meter.workers = self._pool.size
        self.usage.tick(self._meter.workers)
        self._meter.report()
