"""Workers on this machine. Each has a thread of the driver's, which only waits for its process."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from porter.datasets.job.tasks import Done, Task
from porter.datasets.job.worker import Worker
from porter.datasets.pairing import Settings
from porter.errors import PorterError


class LocalPool:
    def __init__(self, workers: Sequence[Worker], threads: ThreadPoolExecutor) -> None:
        self.size = len(workers)
        self._threads = threads
        self._idle = list(workers)
        self._busy: dict[Future[Done], Worker] = {}

    @property
    def idle(self) -> int:
        return len(self._idle)

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    def give(self, task: Task) -> tuple[str, ...]:
        if not self._idle:
            return task.targets
        worker = self._idle.pop()
        self._busy[self._threads.submit(worker.run, task)] = worker
        return ()

    def collect(self, seconds: float) -> Iterator[Done | PorterError]:
        for future in wait(self._busy, seconds, FIRST_COMPLETED).done:
            self._idle.append(self._busy.pop(future))
            try:
                yield future.result()
            except PorterError as failure:
                yield failure


@contextmanager
def open_pool(count: int, targets: Sequence[str], settings: Settings) -> Iterator[LocalPool]:
    """Raises PorterError if this machine can't check one of the targets."""
    stopping = threading.Event()
    workers = [Worker(settings, stopping.is_set) for _ in range(count)]
    threads = ThreadPoolExecutor(count, "porter-worker")
    try:
        if lacks := threads.submit(workers[-1].lacks, targets).result():
            raise PorterError(
                "; ".join(f"{name} can't be checked here: {why}" for name, why in lacks.items())
            )
        yield LocalPool(workers, threads)
    finally:
        stopping.set()
        threads.shutdown()
        for worker in workers:
            worker.close()
