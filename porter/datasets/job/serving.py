"""The inside of a worker's process, which answers calls until its parent goes."""

from __future__ import annotations

import ctypes
import fcntl
import os
import resource
import select
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple, NoReturn

import psutil

from porter.errors import PorterError

_PR_SET_CHILD_SUBREAPER = 36


class Call(NamedTuple):
    function: Callable[[], object]
    cpu_limit: float  # seconds for this process alone, as each command has limits of its own; 0 for none


class Fault(NamedTuple):
    """An exception that may well come from the units in hand."""

    cause: str
    detail: str


class Answer(NamedTuple):
    outcome: object  # the call's value, a Fault, or a PorterError if the machine failed
    cpu_seconds: float  # since the process began


def main(calls: int, lifeline: int) -> NoReturn:
    scratch = tempfile.tempdir = os.environ["TMPDIR"]  # or tempfile would go elsewhere if the disk is full

    def leave(*_: object) -> NoReturn:
        kill(descendants(os.getpid()))
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    for descriptor in (calls, lifeline):
        os.set_inheritable(descriptor, False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _adopt_orphans()
    _on_closing(lifeline, leave)
    pipe = Connection(calls)
    with suppress(EOFError, OSError):
        while True:
            call: Call = pipe.recv()
            signal.setitimer(signal.ITIMER_PROF, call.cpu_limit)  # its signal ends even a loop in C
            outcome = _attempt(call.function)
            signal.setitimer(signal.ITIMER_PROF, 0)
            pipe.send(Answer(outcome, _cpu_seconds()))
    leave()


def descendants(pid: int) -> list[psutil.Process]:
    """Commands lead sessions of their own, so no signal to a group would reach them."""
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):  # which includes that its number has gone to another
            process.kill()


def _attempt(function: Callable[[], object]) -> object:
    try:
        return function()
    except OSError as error:
        return PorterError(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except PorterError as error:
        from porter.datasets.pairing import MachineFailure  # late: a worker must soon watch its parent

        if isinstance(error, MachineFailure):
            return PorterError(str(error))
        return Fault("porter can't take it", str(error))
    except Exception as error:
        return Fault(f"porter failed with {type(error).__name__}", str(error))


def _on_closing(lifeline: int, handler: Callable[..., NoReturn]) -> None:
    """The parent never writes to `lifeline`, so its only event is the parent's end, however that comes."""
    signal.signal(signal.SIGIO, handler)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, fcntl.fcntl(lifeline, fcntl.F_GETFL) | os.O_ASYNC)
    events = select.poll()
    events.register(lifeline, select.POLLIN)
    if events.poll(0):
        handler()


def _adopt_orphans() -> None:
    """So that what a killed command leaves behind can be found, and its time counted."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _cpu_seconds() -> float:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return sum(os.times()[:4])
