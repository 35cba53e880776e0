"""Workers on a Dask cluster.

Each worker is asked which targets it can check, as soon as it is seen. The driver then places every task
itself, one for each thread, since Dask would wait for ever on a task whose able workers have all gone.
"""

from __future__ import annotations

import logging
import pickle
import queue
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from porter.datasets.job import remote
from porter.datasets.job.tasks import Done, Task
from porter.datasets.pairing import Settings
from porter.errors import PorterError

_CENSUS_SECONDS = 1.0
_CONNECT_SECONDS = 10.0
_MOST_LOSSES = 5  # of workers, over one batch
_REASONS_SHOWN = 3


@dataclass
class _Member:
    threads: int
    busy: int = 0
    lacks: dict[str, str] | None = None  # by target, why it can't be checked there; None until it has said

    def can(self, target: str) -> bool:
        return self.lacks is not None and target not in self.lacks


class _Sent(NamedTuple):
    address: str
    task: Task | None  # None for the question


class ClusterPool:
    def __init__(
        self,
        client: Any,
        targets: Sequence[str],
        settings: Settings,
        patience: float,
        note: Callable[[str], None],
    ) -> None:
        self._client = client
        self._address: str = client.scheduler.address
        self._targets = tuple(targets)
        self._settings = settings
        self._patience = patience
        self._note = note
        self._job = uuid.uuid4().hex
        self._version = remote.own_version()
        self._members: dict[str, _Member] = {}
        self._sent: dict[Any, _Sent] = {}
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._losses: Counter[int] = Counter()
        self._next_census = 0.0
        self._stranded_since: dict[str, float] = {}  # targets with work to do, and no worker for it

    @property
    def size(self) -> int:
        return sum(member.threads for member in self._useful())

    @property
    def idle(self) -> int:
        return sum(member.threads - member.busy for member in self._useful())

    @property
    def is_busy(self) -> bool:
        return any(sent.task for sent in self._sent.values())

    def await_workers(self) -> None:
        while [target for target in self._targets if self._is_stranded(target)]:
            for news in self.collect(0.2):
                if isinstance(news, PorterError):
                    raise news

    def give(self, task: Task) -> tuple[str, ...]:
        left = task.targets
        # Workers that can do less choose first, which leaves those with a rare device free for it.
        for address, member in sorted(self._members.items(), key=lambda item: -len(item[1].lacks or ())):
            if member.busy < member.threads and (taken := tuple(filter(member.can, left))):
                self._send(address, task._replace(targets=taken))
                left = tuple(target for target in left if target not in taken)
        for target in left:
            self._is_stranded(target)
        return left

    def collect(self, seconds: float) -> Iterator[Done | Task | PorterError]:
        if time.monotonic() >= self._next_census:
            yield from self._take_census()
        with suppress(queue.Empty):
            while True:
                future, seconds = self._ended.get(timeout=seconds), 0
                if future in self._sent:
                    yield from self._receive(future)
        for target, since in list(self._stranded_since.items()):
            if not self._is_stranded(target) or self._is_asking():
                continue
            if time.monotonic() - since >= self._patience:
                yield PorterError(self._explain_lack(target))
            else:
                self._note(f"waiting up to {self._patience:g} s for a worker that can check {target}")

    def _useful(self) -> list[_Member]:
        return [member for member in self._members.values() if any(map(member.can, self._targets))]

    def _is_stranded(self, target: str) -> bool:
        if any(member.can(target) for member in self._members.values()):
            self._stranded_since.pop(target, None)
            return False
        self._stranded_since.setdefault(target, time.monotonic())
        return True

    def _is_asking(self) -> bool:
        return any(member.lacks is None for member in self._members.values())

    def _explain_lack(self, target: str) -> str:
        reasons = {one.lacks[target]: address for address, one in self._members.items() if one.lacks}
        shown = [f"{address}: {reason}" for reason, address in reasons.items()][:_REASONS_SHOWN]
        return (
            f"no worker of {self._address} can check {target}, and none came in {self._patience:g} s "
            f"(--wait): {'; '.join(shown) or 'it has no workers'}"
        )

    def _send(self, address: str, task: Task | None) -> None:
        def call(version: str, request: bytes) -> object:  # nested, so that it is pickled whole
            try:
                from porter.datasets.job.remote import answer
            except ImportError as error:
                return f"it lacks porter {version}: {error}"
            return answer(version, request)

        request = pickle.dumps(remote.Request(self._job, self._settings, task or self._targets))
        with self._reaching_scheduler():
            key = f"porter-{uuid.uuid4().hex}"
            future = self._client.submit(call, self._version, request, key=key, workers=[address])
        self._sent[future] = _Sent(address, task)
        self._members[address].busy += 1
        future.add_done_callback(self._ended.put)

    def _take_census(self) -> Iterator[Task | PorterError]:
        with self._reaching_scheduler():
            present: dict[str, int] = self._client.nthreads()
        for address in self._members.keys() - present.keys():
            self._note(f"the worker {address} has gone; others will do its work")
            for future in [future for future, sent in self._sent.items() if sent.address == address]:
                yield from self._take_back(future)
            del self._members[address]
        for address in sorted(present.keys() - self._members.keys()):
            self._members[address] = _Member(present[address])
            self._send(address, None)
        self._next_census = time.monotonic() + _CENSUS_SECONDS

    def _receive(self, future: Any) -> Iterator[Done | Task | PorterError]:
        address, task = self._sent[future]
        member = self._members[address]
        try:
            # A result that went with its worker would be waited for without end.
            answer = future.result(timeout=_CONNECT_SECONDS)
        except Exception as error:  # Dask has many ways to say that a worker was lost
            if task:
                self._note(f"a batch was lost on {address} ({type(error).__name__}), and is tried again")
                yield from self._take_back(future)
                return
            answer = f"{type(error).__name__}: {error}"
        del self._sent[future]
        member.busy -= 1
        future.release()
        if isinstance(answer, str):
            member.lacks = dict.fromkeys(self._targets, answer)
            self._note(f"the worker {address} is left out: {answer}")
            yield from [task] if task else []
        elif task:
            self._losses.pop(id(task.units), None)
            yield pickle.loads(answer)
        else:
            member.lacks = pickle.loads(answer)
            for target, reason in (member.lacks or {}).items():
                self._note(f"the worker {address} gets no work for {target}: {reason}")

    def _take_back(self, future: Any) -> Iterator[Task | PorterError]:
        address, task = self._sent.pop(future)
        self._members[address].busy -= 1
        future.release()
        if task is None:
            return
        yield task
        self._losses[id(task.units)] += 1
        if self._losses[id(task.units)] >= _MOST_LOSSES:
            yield PorterError(
                f"the batch that starts with {task.units[0].name} was lost with its worker "
                f"{_MOST_LOSSES} times; see the workers' logs"
            )

    @contextmanager
    def _reaching_scheduler(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError("the connection was closed")
            yield
        except Exception as error:
            raise PorterError(f"lost the Dask scheduler at {self._address}: {error}") from error


@contextmanager
def open_pool(
    address: str, targets: Sequence[str], settings: Settings, patience: float, note: Callable[[str], None]
) -> Iterator[ClusterPool]:
    """Once each target has a worker. Raises PorterError if that takes over `patience` seconds."""
    try:
        import distributed
    except ImportError as error:
        raise PorterError("--scheduler needs Dask: pip install distributed") from error
    host, _, port = address.rpartition("://")[2].rpartition(":")
    if not host or not port.isdecimal():  # Dask would guess, or start a cluster of its own
        raise PorterError(f"--scheduler {address!r}: give a host and a port, as in tcp://127.0.0.1:8786")
    with _without_dasks_log():
        try:
            client = distributed.Client(
                address, timeout=max(1.0, min(patience, _CONNECT_SECONDS)), set_as_default=False
            )
        except Exception as error:
            raise PorterError(f"can't reach a Dask scheduler at {address}: {error}") from error
        try:
            pool = ClusterPool(client, targets, settings, patience, note)
            pool.await_workers()
            yield pool
        finally:
            with suppress(Exception):
                client.close(timeout=2)


@contextmanager
def _without_dasks_log() -> Iterator[None]:
    """Its client logs a traceback for each loss, which is told of here in a line."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
