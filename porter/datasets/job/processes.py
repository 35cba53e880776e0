"""A worker's process, seen from outside.

It is a new interpreter, and no fork, so that it holds neither the dataset's lock nor anything of a Dask
worker's or of the caller's.
"""

from __future__ import annotations

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Pipe
from pathlib import Path

import psutil

from porter import process
from porter.datasets.job.serving import Answer, Call, Fault, descendants, kill

_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from porter.datasets.job.serving import main; main(*map(int, sys.argv[1:3]))"
)
_POLL_SECONDS = 0.2
_POLLS_A_CENSUS = 25  # a command that is too short to be seen ends by itself
_LOG_SHOWN = 2000


class Abandoned(Exception):
    """Nobody wants the answer any more."""


class WorkerProcess:
    def __init__(self) -> None:
        self.cpu_seconds = 0.0
        self.calls = 0
        self._seen: list[psutil.Process] = []  # its descendants, which can't be found once it has died
        with ExitStack() as kept, ExitStack() as passed:
            self.scratch = Path(tempfile.mkdtemp(prefix="porter-worker-"))
            kept.callback(shutil.rmtree, self.scratch, ignore_errors=True)
            self._log = kept.enter_context(open(self.scratch / "log", "ab+"))
            self._pipe, far_end = Pipe()
            kept.enter_context(self._pipe)
            passed.enter_context(far_end)
            lifeline, held = os.pipe()
            kept.callback(os.close, held)
            passed.callback(os.close, lifeline)
            descriptors = (far_end.fileno(), lifeline)
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, descriptors), *sys.path],
                env={**os.environ, "TMPDIR": str(self.scratch)},
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl-C is for the driver, or a stopped compiler might be blamed
            )
            self._resources = kept.pop_all()

    @property
    def has_ended(self) -> bool:
        return self._process.returncode is not None

    def call(self, call: Call, is_abandoned: Callable[[], bool]) -> object:
        """The outcome, as in `Answer`. The process's death is a Fault too."""
        self.calls += 1
        self._log.truncate(0)
        try:
            self._pipe.send(call)
            for polls in itertools.count(1):
                if self._pipe.poll(_POLL_SECONDS):
                    break
                if polls % _POLLS_A_CENSUS == 0:
                    self._seen = descendants(self._process.pid) or self._seen
                if is_abandoned():
                    self.close()
                    raise Abandoned
            answer: Answer = self._pipe.recv()
        except (EOFError, OSError):
            return self._explain_death()
        self.cpu_seconds = answer.cpu_seconds
        return answer.outcome

    def close(self) -> None:
        if self.has_ended:
            return
        pid = self._process.pid
        with suppress(OSError):
            os.kill(pid, signal.SIGSTOP)  # so that it starts nothing new
        kill([*descendants(pid), *self._seen])
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        self._process.returncode = -signal.SIGKILL
        with suppress(ChildProcessError):
            _, status, usage = os.wait4(pid, 0)
            self._process.returncode = os.waitstatus_to_exitcode(status)
            self.cpu_seconds = max(self.cpu_seconds, usage.ru_utime + usage.ru_stime)
        self._resources.close()

    def _explain_death(self) -> Fault:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_SHOWN))
        said = self._log.read().decode(errors="replace").strip()
        self.close()
        status = self._process.returncode
        if status == -signal.SIGPROF:
            return Fault("porter takes too long over it", "its worker passed the limit on CPU time")
        ending = process.signal_name(status) or f"exit status {status}"
        return Fault("it ends the worker's process", f"the process ended with {ending}\n{said}".strip())
