"""Runs a built program on the emulator, in a scratch folder and within limits."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from porter import process
from porter.checker import staging, trace
from porter.checker.building import CUDA_ARCH, Built, Dialect
from porter.verdict import Side

# Most snapshots have the same hash on both sides, so the bytes of large ones are fetched only when needed.
_FIRST_DATA_BYTES, _WANTED_DATA_BYTES = 64 << 20, 4 << 30
_PASSED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "QEMU_LD_PREFIX")

_FAILURE = re.compile(
    r"\bFAIL(?:ED|URE|S)?\b|(?i:^\W*(?:fail(?:ed|ure)?|mismatch|incorrect)\b"
    r"|\b(?:tests?|verification|validation|check|comparison|results?)"
    r"\W+(?:has |is |are )?(?:fail(?:ed)?|incorrect)\b"
    r"|\b(?:do not|does not|don't|doesn't) match\b)"
)
_NO_FAILURES = re.compile(
    r"(?i)\b(?:0|no|zero)\s+(?:\w+\s+)?fail|(?:fail|mismatch|incorrect)[\w ]*\W+0(?![\w.])|as expected"
)


class Executor(NamedTuple):
    dialect: Dialect
    wave_size: int

    def side(self, compiler: str | None) -> Side:
        setting = f"sm_{CUDA_ARCH // 10}" if self.dialect == "cuda" else f"{self.wave_size} lanes"
        return Side(
            f"{self.dialect}-emulator", f"{self.dialect.upper()} emulated on the CPU, {setting}", compiler
        )


class Probe(NamedTuple):
    """Ways to run the original differently, to learn what its results depend on."""

    reverse_order: bool = False
    vary_clocks_and_properties: bool = False
    reported_wave_size: int | None = None


NO_PROBE = Probe()


@dataclass(frozen=True)
class Run:
    executor: Executor
    built: Built
    finished: process.Finished
    trace: trace.Trace
    files: dict[str, Path]  # those that it wrote

    @property
    def stdout(self) -> str:
        return self.finished.stdout.decode(errors="backslashreplace")

    @property
    def stderr(self) -> str:
        return self.finished.stderr.decode(errors="backslashreplace")

    def side(self, compiler: str) -> Side:
        ran = replace(self.executor.side(compiler), exit_code=self.finished.exit_code)
        return replace(ran, stdout=self.stdout, stderr=self.stderr, launches=len(self.trace.launches))

    @property
    def crash(self) -> str | None:
        if self.trace.fault:
            return str(self.trace.fault)
        return self.finished.signal and f"ended by {self.finished.signal}"

    @property
    def reported_failure(self) -> str | None:
        """The first line in which the program says that its own test failed."""
        for line in (self.stdout + "\n" + self.stderr).splitlines():
            if _FAILURE.search(line) and not _NO_FAILURES.search(line):
                return line.strip()[:200]
        return None


@dataclass(frozen=True)
class Runner:
    """Gives every run of one check the same arguments, files and limits."""

    scratch: Path
    inputs: staging.Inputs
    arguments: Sequence[str]
    limits: process.Limits

    def run(
        self, executor: Executor, built: Built, probe: Probe = NO_PROBE, wanted: Collection[int] = ()
    ) -> Run:
        """`wanted` holds the hashes of the snapshots whose bytes are needed."""
        assert built.executable is not None
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        stage = staging.Stage(folder / "files", self.inputs)
        (folder / "wanted").write_text(" ".join(map(str, wanted)))
        (stage.working_folder / ".program").symlink_to(built.executable)
        environment = {name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ} | {
            "HOME": str(stage.working_folder),
            "OMP_NUM_THREADS": "1",
            "MALLOC_PERTURB_": "255",  # fills fresh host memory with zeros, so that runs repeat
            "PORTER_TRACE": str(folder),
            "PORTER_DATA_BUDGET": str(_WANTED_DATA_BYTES if wanted else _FIRST_DATA_BYTES),
            "PORTER_WAVE_SIZE": str(executor.wave_size),
            "PORTER_REPORTED_WAVE_SIZE": str(probe.reported_wave_size or executor.wave_size),
            "PORTER_REVERSE_ORDER": str(int(probe.reverse_order)),
            "PORTER_PROBING": str(int(probe.vary_clocks_and_properties)),
        }
        command = ["./.program", *self.arguments]
        finished = process.run(command, cwd=stage.working_folder, env=environment, limits=self.limits)
        return Run(executor, built, finished, trace.read(folder), stage.written_files())
