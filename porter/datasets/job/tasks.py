"""What passes between the driver and its workers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

from porter.datasets.units import Unit
from porter.errors import PorterError

if TYPE_CHECKING:
    from porter.datasets.rows import Row


class Task(NamedTuple):
    units: tuple[Unit, ...]
    targets: tuple[str, ...]


class Done(NamedTuple):
    rows: list[Row]
    cpu_seconds: float  # of the worker and all its children, failed attempts included
    notes: tuple[str, ...] = ()


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many tasks it can run at once, for now."""

    @property
    def idle(self) -> int: ...

    @property
    def is_busy(self) -> bool: ...

    def give(self, task: Task) -> tuple[str, ...]:
        """Starts what idle workers can do of `task`, and returns the targets that are left."""

    def collect(self, seconds: float) -> Iterator[Done | Task | PorterError]:
        """Waits up to `seconds` for news: a result, a task to give again, or a reason to stop the job."""
