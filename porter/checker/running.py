"""Runs a built program in a scratch folder and within limits."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from porter import process
from porter.checker import staging, trace
from porter.checker.building import Built
from porter.checker.executors import Executor
from porter.checker.options import NO_PROBE, Options, Probe, Trial
from porter.program import Program
from porter.verdict import Side

# Most snapshots have the same hash on both sides, so the bytes of large ones are fetched only when needed.
_FIRST_DATA_BYTES, _WANTED_DATA_BYTES = 64 << 20, 4 << 30
_PASSED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "QEMU_LD_PREFIX")


@dataclass(frozen=True)
class Run:
    """All that is known of a run. It refers to no executor or program, so a record can stand in for one."""

    side: Side
    wave_size: int
    is_emulated: bool
    kernels: tuple[str, ...]  # that the program defines
    doubts: tuple[str, ...]  # about its build
    finished: process.Finished
    trace: trace.Trace
    files: dict[str, Path]  # that it wrote

    @property
    def crash(self) -> str | None:
        if self.trace.fault:
            return str(self.trace.fault)
        return self.finished.signal and f"ended by {self.finished.signal}"


@dataclass(frozen=True)
class Runner:
    """Gives every run of one check the same arguments, files and limits."""

    scratch: Path
    inputs: staging.Inputs
    options: Options

    def run(
        self,
        executor: Executor,
        built: Built,
        trial: Trial,
        probe: Probe = NO_PROBE,
        wanted: Collection[int] = (),
    ) -> Run:
        assert built.command is not None
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        stage = staging.Stage(
            folder / "files", self.inputs | {Path(name): path for name, path in trial.files.items()}
        )
        (folder / "wanted").write_text(" ".join(map(str, wanted)))
        command = list(built.command)
        if len(command) == 1:  # so that both sides see the same argv[0]
            (stage.working_folder / ".program").symlink_to(command[0])
            command = ["./.program"]
        environment = {
            **{name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ},
            "HOME": str(stage.working_folder),
            "OMP_NUM_THREADS": "1",
            "MALLOC_PERTURB_": "255",  # fills fresh host memory with zeros, so that runs repeat
            "PORTER_TRACE": str(folder),
            "PORTER_DATA_BUDGET": str(_WANTED_DATA_BYTES if wanted else _FIRST_DATA_BYTES),
            **executor.environment,
            **probe.environment(),
        }
        command += [*self.options.arguments, *trial.arguments]
        finished = process.run(command, cwd=stage.working_folder, env=environment, limits=self.options.limits)
        traced = trace.read(folder)
        side = Side(
            executor.name,
            executor.device,
            executor.compiler,
            finished.exit_code,
            finished.stdout.decode(errors="backslashreplace"),
            finished.stderr.decode(errors="backslashreplace"),
            len(traced.launches),
        )
        built_as = executor.wave_size, executor.is_emulated, built.kernels, built.doubts
        return Run(side, *built_as, finished, traced, stage.written_files())


@contextmanager
def runner_for(program: Program, options: Options) -> Iterator[Runner]:
    """Its runs, and their files, last until the block ends."""
    with tempfile.TemporaryDirectory(prefix="porter-check-", ignore_cleanup_errors=True) as scratch:
        yield Runner(Path(scratch), staging.find_inputs(program, options.arguments), options)
