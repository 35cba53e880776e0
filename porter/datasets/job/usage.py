"""What a dataset's pairs cost, by target, summed over all the runs that built it."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from porter.datasets.rows import Row
from porter.datasets.store import durable, layout

_VERSION = 1
_LEAST_SHARE = 1e-6  # so that rows with no time of their own still divide their batch's


@dataclass
class Cost:
    pairs: int = 0  # those that these times paid for, so that a lost record can't raise a rate
    cpu_seconds: float = 0.0
    worker_seconds: float = 0.0  # wall time x workers


class Usage:
    """Only for the holder of the dataset's lock."""

    def __init__(self, folder: Path) -> None:
        self.costs: dict[str, Cost] = defaultdict(Cost)
        self._folder = folder
        self._path = folder / layout.PRIVATE / "usage.json"
        self._clock, self._own_cpu = time.monotonic(), time.process_time()
        self._worker_seconds = 0.0
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):  # no pair depends on it
            stored = json.loads(self._path.read_bytes())
            if stored["version"] == _VERSION:
                for target, cost in stored["targets"].items():
                    seconds = float(cost["cpu_seconds"]), float(cost["worker_seconds"])
                    self.costs[target] = Cost(int(cost["pairs"]), *seconds)

    def tick(self, workers: int) -> None:
        then, self._clock = self._clock, time.monotonic()
        self._worker_seconds += (self._clock - then) * workers

    def charge(self, rows: Sequence[Row], cpu_seconds: float) -> None:
        """A batch also bears the driver's time, and the wall time, since the batch before it."""
        then, self._own_cpu = self._own_cpu, time.process_time()
        cpu_seconds += self._own_cpu - then
        shares = [_LEAST_SHARE + sum(sum(check.timings.values()) for check in row.evidence) for row in rows]
        total = sum(shares)
        for row, share in zip(rows, shares, strict=True):
            cost = self.costs[row.target]
            cost.pairs += row.tier == "verified"
            cost.cpu_seconds += cpu_seconds * share / total
            cost.worker_seconds += self._worker_seconds * share / total
        self._worker_seconds = 0.0
        record = {"version": _VERSION, "targets": {name: asdict(cost) for name, cost in self.costs.items()}}
        with durable.explained(self._folder):
            durable.replace_files(self._folder, [(self._path, json.dumps(record).encode())])
