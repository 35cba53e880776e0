"""Run a command within limits on time, memory and output, and leave none of its processes behind.

Each command leads a session of its own, which is how its tree is found again. Memory means resident
memory, sampled: the emulator reserves far more address space than it touches, so RLIMIT_AS won't do.
"""

from __future__ import annotations

import errno
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from porter.errors import PorterError

if sys.platform != "win32":
    import resource

Stopped = Literal["time", "memory", "output", "disk"]

SUPPORTED = sys.platform != "win32"
USE_WSL = "porter can't run programs on Windows itself: run it under WSL (`wsl --install`)"

_SAMPLE_SECONDS = 0.05
_SAMPLES_PER_CENSUS = 5  # listing a tree costs more than measuring it
_LEAST_SHARE = 0.02  # of a core; a command that uses less is taken to be asleep
_interrupted = threading.Event()


def affordable_memory() -> int:
    """Three quarters of the memory of this machine, or of its container."""
    total = 8 << 30
    with suppress(AttributeError, ValueError, OSError):
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for quota in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(ValueError, OSError):
            total = min(total, int(Path(quota).read_text()))
    return total * 3 // 4


class Limits(NamedTuple):
    seconds: float = 120.0
    memory_bytes: int = min(8 << 30, affordable_memory())
    output_bytes: int = 64 << 20  # stdout and stderr together
    disk_bytes: int = 4 << 30  # held by whoever knows the command's folder, through `run`'s `watch`
    spares_waiting: bool = False  # time that a busy machine keeps the command waiting is then not counted

    def explain(self, stopped: Stopped) -> str:
        return {
            "time": f"stopped after {self.seconds:g} s; shrink its work or raise --timeout",
            "memory": f"stopped at {self.memory_bytes >> 20} MB; shrink its work or raise --memory",
            "output": f"stopped after printing {self.output_bytes >> 20} MB",
            "disk": f"stopped after writing {self.disk_bytes >> 20} MB; shrink its work or raise --disk",
        }[stopped]


class Finished(NamedTuple):
    exit_code: int  # minus the signal's number, if one ended the command
    stdout: bytes
    stderr: bytes
    stopped: Stopped | None  # the limit that ended the command
    signal: str | None  # such as "SIGSEGV"; None if a limit ended the command
    seconds: float
    cpu_seconds: float

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.stopped is None


_compiler_runners: list[Callable[..., Finished]] = []


def run(
    command: Sequence[str | Path],
    *,
    cwd: str | Path,
    env: Mapping[str, str] | None = None,
    limits: Limits = Limits(),  # noqa: B008 (immutable)
    stdin: bytes | int | None = None,
    watch: Callable[[], Stopped | None] = lambda: None,
    supervisors: int = 0,
) -> Finished:
    """Run `command` to its end or to a limit. `env` is the whole environment; None inherits it.

    `stdin` is its content or a descriptor. `watch` is asked at each sample whether to stop the command.
    The memory of the first `supervisors` processes, each the parent of the next, is not the command's.
    Raises OSError if the command can't be started. Safe to call from several threads.
    """
    if not SUPPORTED:
        raise PorterError(USE_WSL)
    raise_if_interrupted()
    started = time.monotonic()
    with ExitStack() as stack:
        feed = stdin if isinstance(stdin, int) else subprocess.DEVNULL
        if isinstance(stdin, bytes):
            spool = stack.enter_context(tempfile.TemporaryFile())
            spool.write(stdin)
            spool.seek(0)
            feed = spool.fileno()
        child = subprocess.Popen(
            _without_core_dumps([os.fspath(word) for word in command], cwd, env),
            cwd=cwd,
            env=env,
            stdin=feed,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        stack.enter_context(child)
        tree = _Tree(child, supervisors)
        stack.callback(tree.end)
        _bound_cpu_time(child.pid, limits.seconds)
        output = _Output(child, limits.output_bytes)
        stack.callback(output.close)
        stopped = _watch(tree, output, started + limits.seconds, limits.memory_bytes, watch)
        granted, used = limits.seconds, 0.0
        while stopped == "time" and limits.spares_waiting:
            before, used = used, tree.cpu_so_far()
            if used >= limits.seconds or used - before < _LEAST_SHARE * granted:
                break
            granted = max(limits.seconds - used, limits.seconds / 10)
            stopped = _watch(tree, output, time.monotonic() + granted, limits.memory_bytes, watch)
        tree.end()
        output.drain()
    stopped = stopped or ("output" if output.overflowed else None)
    return Finished(
        exit_code=child.returncode,
        stdout=bytes(output.stdout),
        stderr=bytes(output.stderr),
        stopped=stopped,
        signal=None if stopped else signal_name(child.returncode),
        seconds=time.monotonic() - started,
        cpu_seconds=tree.cpu_seconds,
    )


def run_compiler(
    command: Sequence[str | Path], *, cwd: str | Path, env: Mapping[str, str], limits: Limits
) -> Finished:
    """As `run`, for a tool that reads the code being checked."""
    runner = next(reversed(_compiler_runners), run)
    return runner(command, cwd=cwd, env=env, limits=limits)


@contextmanager
def compiling_with(runner: Callable[..., Finished]) -> Iterator[None]:
    """Meanwhile `run_compiler` uses `runner`, in every thread."""
    _compiler_runners.append(runner)
    try:
        yield
    finally:
        _compiler_runners.remove(runner)


@contextmanager
def interruptible() -> Iterator[None]:
    """Within this block, a signal to stop raises KeyboardInterrupt from `run` in every thread.

    Python tells only the main thread, and commands in their own sessions hear nothing from the terminal.
    Handlers that the caller has installed stay as they are.
    """

    def interrupt(*_: object) -> None:
        if not _interrupted.is_set():  # a second Ctrl-C must not cut the clean-up short
            _interrupted.set()
            raise KeyboardInterrupt

    replaced = {}
    if SUPPORTED and threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                replaced[number] = signal.signal(number, interrupt)
    threads_before = set(threading.enumerate())
    try:
        yield
    finally:
        if replaced and _interrupted.is_set():
            for worker in set(threading.enumerate()) - threads_before:
                if not worker.daemon:
                    worker.join(timeout=2)
            _interrupted.clear()
        for number, handler in replaced.items():
            signal.signal(number, handler)


def raise_if_interrupted() -> None:
    if _interrupted.is_set():
        raise KeyboardInterrupt


def _watch(
    tree: _Tree, output: _Output, deadline: float, memory_bytes: int, watch: Callable[[], Stopped | None]
) -> Stopped | None:
    next_sample = time.monotonic() + _SAMPLE_SECONDS
    nap = 0.0001
    while not tree.leader_ended():
        raise_if_interrupted()
        now = time.monotonic()
        if output.overflowed:
            return "output"
        if now >= deadline:
            return "time"
        if now >= next_sample:
            if tree.resident_bytes() > memory_bytes:
                return "memory"
            if stopped := watch():
                return stopped
            next_sample = now + _SAMPLE_SECONDS
        if output.is_open:
            output.read(next_sample - now)
        else:  # closed pipes usually mean that the exit is microseconds away
            time.sleep(nap)
            nap = min(2 * nap, _SAMPLE_SECONDS)
    return None


class _Output:
    """Both pipes of a command, kept up to a shared limit."""

    def __init__(self, child: subprocess.Popen[bytes], limit: int) -> None:
        assert child.stdout and child.stderr
        self.stdout, self.stderr = bytearray(), bytearray()
        self.overflowed = False
        self._room = limit
        self._selector = selectors.DefaultSelector()
        self._selector.register(child.stdout, selectors.EVENT_READ, self.stdout)
        self._selector.register(child.stderr, selectors.EVENT_READ, self.stderr)

    @property
    def is_open(self) -> bool:
        return bool(self._selector.get_map())

    def read(self, timeout: float) -> bool:
        ready = self._selector.select(timeout)
        for pipe, _ in ready:
            chunk = os.read(pipe.fd, 1 << 16)
            if not chunk:
                self._selector.unregister(pipe.fileobj)
            pipe.data.extend(chunk[: self._room])
            self.overflowed |= len(chunk) > self._room
            self._room = max(0, self._room - len(chunk))
        return bool(ready)

    def drain(self) -> None:
        while self.is_open and not self.overflowed and self.read(0):
            pass

    def close(self) -> None:
        self._selector.close()


class _Tree:
    """A command and all that it started. psutil loads only for commands that outlast a sample."""

    def __init__(self, leader: subprocess.Popen[bytes], supervisors: int) -> None:
        self.cpu_seconds = 0.0
        self._leader = leader
        self._members: set[int] = set()
        self._supervisors = supervisors
        self._uncounted: set[int] = set()
        self._samples = 0
        self._ended = False

    def leader_ended(self, wait: bool = False) -> bool:
        if self._leader.returncode is None:
            pid, status, usage = os.wait4(self._leader.pid, 0 if wait else os.WNOHANG)
            if pid:
                self._leader.returncode = os.waitstatus_to_exitcode(status)
                self.cpu_seconds = usage.ru_utime + usage.ru_stime
        return self._leader.returncode is not None

    def resident_bytes(self) -> int:
        import psutil

        if self._samples % _SAMPLES_PER_CENSUS == 0:
            self._take_census()
        self._samples += 1
        total = 0
        for pid in self._members - self._uncounted:
            with suppress(psutil.Error):
                total += psutil.Process(pid).memory_info().rss
        return total

    def cpu_so_far(self) -> float:
        import psutil

        self._take_census()
        total = 0.0
        for pid in self._members:
            with suppress(psutil.Error):
                total += sum(psutil.Process(pid).cpu_times()[:4])
        return total

    def end(self) -> None:
        if self._ended:
            return
        if self._samples:
            self._take_census()
        with suppress(OSError):
            os.killpg(self._leader.pid, signal.SIGKILL)
        for pid in self._members - {self._leader.pid}:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        self._ended = self.leader_ended(wait=True)

    def _take_census(self) -> None:
        """The session holds orphans; descent finds children that started sessions of their own."""
        import psutil

        members = set()
        for pid in psutil.pids():
            with suppress(OSError):
                if pid and os.getsid(pid) == self._leader.pid:
                    members.add(pid)
        if self._leader.returncode is None:
            with suppress(psutil.Error):
                members.update(child.pid for child in psutil.Process(self._leader.pid).children(True))
        self._members = members
        generation = {self._leader.pid}
        for _ in range(self._supervisors):
            self._uncounted |= generation
            generation = {pid for pid in members if _parent(pid) in generation}


def _parent(pid: int) -> int | None:
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).ppid()
    return None


def _without_core_dumps(words: list[str], cwd: str | Path, env: Mapping[str, str] | None) -> list[str]:
    """A shell sets the limit, because `preexec_fn` can deadlock in a process with threads."""
    if resource.getrlimit(resource.RLIMIT_CORE)[0] == 0:
        return words
    name = os.path.join(cwd, words[0]) if os.sep in words[0] else words[0]
    if not shutil.which(name, path=os.pathsep.join(os.get_exec_path(env))):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), words[0])
    return ["/bin/sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *words]


def _bound_cpu_time(pid: int, seconds: float) -> None:
    """A busy command ends by itself even if porter is killed outright and can't end it."""
    if sys.platform == "linux":
        with suppress(OSError, ValueError, OverflowError):
            bound = int(seconds * (os.cpu_count() or 1)) + 10
            resource.prlimit(pid, resource.RLIMIT_CPU, (bound, bound))


def signal_name(exit_code: int) -> str | None:
    if exit_code >= 0:
        return None
    try:
        return signal.Signals(-exit_code).name
    except ValueError:
        return f"signal {-exit_code}"
