"""What a record holds, once it is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from porter.checker.options import NO_PROBE, Probe, Trial
from porter.checker.running import Run
from porter.checker.staging import Inputs
from porter.program import Program
from porter.runners.hipcc import Compiled

FORMAT = "porter-record"
VERSION = 1
INDEX = "record.json"
SNAPSHOTS = "snapshots"
BLOBS = "blobs/"

Role = Literal["original", "candidate"]


class Recorded:
    """The runs of one executor. As a `sources.Source`, it can run only in the ways that were recorded."""

    def __init__(self, runs: Mapping[tuple[Trial, Probe], Run]) -> None:
        self._runs = runs

    def run(self, trial: Trial, probe: Probe = NO_PROBE, wanted: Collection[int] = ()) -> Run | None:
        return self._runs.get((trial, probe))

    @property
    def first(self) -> Run:
        return next(iter(self._runs.values()))


@dataclass(frozen=True)
class RecordedPlan:
    """A program has one, and a file of kernels has one for each kernel."""

    kernel: str
    trials: tuple[Trial, ...]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]
    skipped: dict[str, str]
    obstacle: tuple[str, str] | None
    left_out: tuple[str, ...]  # the kernels that were not asked for


@dataclass(frozen=True)
class RecordedProgram:
    build: Program  # only its names and flags: the sources are not in the record
    compiled: Compiled | None
    inputs: Inputs
    lacks_data: bool
    harness: dict[str, Any] | None  # for kernels without a program
    plans: Sequence[RecordedPlan]
    sources: Sequence[Recorded]


@dataclass(frozen=True)
class Record:
    path: Path
    side: Role
    target: str
    arguments: tuple[str, ...]
    stdin: bytes
    variables: tuple[str, ...]  # their names alone
    thorough: bool
    max_launches: int | None
    programs: Sequence[RecordedProgram]
    notes: tuple[str, ...]
