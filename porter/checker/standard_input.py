"""Standard input that is taken from its source only once a program asks for it, and is then replayed.

Until then a run gets a pipe with one byte in it. If that byte goes, the run is abandoned, the real input is
read, and the run starts again. So a program that reads nothing neither waits for input nor swallows it.
"""

from __future__ import annotations

import os
import select
import stat
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from porter import process

_SILENCE_SECONDS = 3.0  # after which a pipe counts as one that nobody writes to
_LONGEST_SECONDS = 60.0
_LARGEST_BYTES = 256 << 20
_SMALL_FILE_BYTES = 16 << 20
_STEP_SECONDS = 0.1

Result = TypeVar("Result")


class StandardInput:
    def __init__(self, descriptor: int) -> None:
        self.content: bytes | None = None  # None until it is asked for
        self.note: str | None = None  # why it is cut short
        self._descriptor = descriptor
        self._lock = threading.Lock()
        try:
            source = os.fstat(descriptor)
        except OSError:
            self.content = b""
            return
        self._is_file = stat.S_ISREG(source.st_mode)
        if self._is_file and source.st_size <= _SMALL_FILE_BYTES:
            self.demand()
        elif os.isatty(descriptor) or os.path.samestat(source, os.stat(os.devnull)):
            self.content = b""

    def demand(self) -> bytes:
        with self._lock:
            if self.content is None:
                self.content = self._read()
            return self.content

    def _read(self) -> bytes:
        """A file's position is left alone, as a shell loop may be reading it too."""
        content = bytearray()
        started = heard = time.monotonic()
        with suppress(OSError):  # such as a descriptor that is open only for writing, as under nohup
            position = os.lseek(self._descriptor, 0, os.SEEK_CUR) if self._is_file else 0
            while not (problem := _reason_to_stop(len(content), started, heard)):
                process.raise_if_interrupted()
                if not select.select([self._descriptor], [], [], _STEP_SECONDS)[0]:
                    continue
                if self._is_file:
                    chunk = os.pread(self._descriptor, 1 << 20, position + len(content))
                else:
                    chunk = os.read(self._descriptor, 1 << 20)
                if not chunk:
                    return bytes(content)
                content += chunk
                heard = time.monotonic()
            self.note = (
                f"standard input {problem}, so it was ended after {len(content)} bytes; "
                "`--stdin -` waits for all of it"
            )
        return bytes(content)


def _reason_to_stop(size: int, started: float, heard: float) -> str | None:
    now = time.monotonic()
    if size > _LARGEST_BYTES:
        return f"is longer than {_LARGEST_BYTES >> 20} MiB"
    if now - heard > _SILENCE_SECONDS:
        return f"was open but silent for {_SILENCE_SECONDS:g} s"
    return f"was still open after {_LONGEST_SECONDS:g} s" if now - started > _LONGEST_SECONDS else None


def known(source: StandardInput | bytes | None) -> bytes:
    """What programs have been given so far."""
    return (source.content if isinstance(source, StandardInput) else source) or b""


def feed(
    source: StandardInput | bytes | None, attempt: Callable[[bytes | int | None, Callable[[], bool]], Result]
) -> Result:
    """`attempt` runs a program on bytes or a descriptor, and gives up once its second argument says so."""
    if isinstance(source, StandardInput):
        if source.content is None:
            bait, writer = os.pipe()
            try:
                os.write(writer, b"\n")
                result = attempt(bait, lambda: _is_empty(bait))
                if not _is_empty(bait):
                    return result
            finally:
                os.close(bait)
                os.close(writer)
        source = source.demand()
    return attempt(source or None, lambda: False)


def _is_empty(pipe: int) -> bool:
    watcher = select.poll()  # select() can't take the high descriptors of a busy process
    watcher.register(pipe, select.POLLIN)
    return not watcher.poll(0)
