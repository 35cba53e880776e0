"""What runs in a Dask worker. Requests and answers are bytes, so that the scheduler needs no porter."""

from __future__ import annotations

import hashlib
import pickle
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import porter
from porter.datasets.job.processes import Abandoned
from porter.datasets.job.tasks import Task
from porter.datasets.job.worker import Worker
from porter.datasets.pairing import Settings
from porter.errors import PorterError

_IDLE_SECONDS = 30.0  # a cluster outlives a job, whose driver may have gone without a word
_CODE = (".py", ".tsv", ".h", ".hpp", ".cuh", ".cu", ".cpp", ".cl", ".metal")


class Request(NamedTuple):
    job: str
    settings: Settings
    work: Task | tuple[str, ...]  # or the targets to ask about


class _Resting(NamedTuple):
    job: str
    timer: threading.Timer


_resting: dict[Worker, _Resting] = {}
_lock = threading.Lock()


@cache
def own_version() -> str:
    """With a digest, since the number alone would not tell two states of a checkout apart."""
    root, digest = Path(porter.__file__).parent, hashlib.sha256()
    for path in sorted(root.rglob("[!.]*")):
        if path.suffix in _CODE:
            digest.update(path.relative_to(root).as_posix().encode() + b"\0" + path.read_bytes())
    return f"{porter.__version__} ({digest.hexdigest()[:8]})"


def answer(version: str, request: bytes) -> bytes | str:
    """The pickled outcome, or why this machine can't give one. Every version keeps this signature."""
    if version != own_version():
        return f"it has porter {own_version()}, and the driver has {version}"
    job, settings, work = pickle.loads(request)
    worker = _take(job) or Worker(settings)
    worker.is_abandoned = _cancellation()
    try:
        return pickle.dumps(worker.run(work) if isinstance(work, Task) else worker.lacks(work))
    except PorterError as failure:
        return str(failure)
    except Abandoned:
        return "its task was cancelled"
    finally:
        _rest(worker, job)


def _cancellation() -> Callable[[], bool]:
    """Dask can't stop a running task; it only marks it, as when the driver has gone."""
    from distributed import get_worker

    host = get_worker()
    key = host.get_current_task()

    def is_cancelled() -> bool:
        task = host.state.tasks.get(key)
        return task is None or task.state == "cancelled" or host.status.name in ("closing", "closed")

    return is_cancelled


def _take(job: str) -> Worker | None:
    with _lock:
        worker = next((worker for worker, resting in _resting.items() if resting.job == job), None)
        if worker:
            _resting.pop(worker).timer.cancel()
        return worker


def _rest(worker: Worker, job: str) -> None:
    def retire() -> None:
        with _lock:
            if _resting.get(worker) == resting:
                del _resting[worker]
                worker.close()

    resting = _Resting(job, threading.Timer(_IDLE_SECONDS, retire))
    resting.timer.daemon = True
    with _lock:
        _resting[worker] = resting
    resting.timer.start()
