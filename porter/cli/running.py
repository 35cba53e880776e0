"""Turns the flags of the commands that run programs into the API's options."""

from __future__ import annotations

import shutil
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from porter.api import inputs, specs
from porter.api.settings import CheckOptions, RunOptions
from porter.checker.kernels import Spec
from porter.cli import console


def run_options(flags: Namespace, progress: Callable[[str], None] | None = None) -> RunOptions:
    return {
        "arguments": flags.arguments,
        "stdin": _standard_input(flags.stdin),
        "env": flags.env or (),
        "data": flags.data or (),
        "timeout": flags.timeout,
        "memory": flags.memory,
        "disk": flags.disk,
        "progress": progress,
    }


def check_options(flags: Namespace, progress: Callable[[str], None] | None = None) -> CheckOptions:
    return {
        **run_options(flags, progress),
        "thorough": bool(flags.thorough),
        "max_launches": flags.max_launches,
        "kernels": flags.kernel or (),
        "device": flags.device or "auto",
    }


def _standard_input(name: str | None) -> bytes | IO[bytes] | None:
    if name not in (None, "-"):
        return Path(name).read_bytes()
    try:
        sys.stdin.fileno()
    except (AttributeError, OSError, ValueError):  # closed, or replaced by something that is no file
        return None
    return sys.stdin.buffer.read() if name else sys.stdin.buffer


def spec_for_kernels(flags: Namespace) -> Spec | None:
    """A port without host code is checked kernel by kernel, even if the original has a `main`."""
    source = inputs.given(flags.path, flags.include_dirs, flags.defines, flags.build_dir)
    programs, requests = source.find_programs().programs, flags.kernel or ()
    is_bare = all(specs.choose(program, None)[0] for program in programs)
    return None if is_bare and "<" not in "".join(requests) else specs.for_requests(requests)


def write_spec(path: str, flags: Namespace) -> Path | None:
    """For --init-spec. With `--spec -` it is printed."""
    text, place = specs.initial(path, flags.include_dirs, flags.defines, flags.build_dir, flags.kernel or ())
    if flags.spec == "-":
        print(text, end="")
        return None
    place = Path(flags.spec or place)
    specs.write(place, text, force=flags.force)
    console.log(f"wrote {place}; edit it, and check with --spec {place}")
    return place


@contextmanager
def status_line() -> Iterator[Callable[[str], None] | None]:
    """Shows the latest line on a terminal's stderr, and wipes it at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    lock = threading.Lock()

    def show(text: str) -> None:
        with lock, suppress(OSError):
            sys.stderr.write(f"\r\x1b[K{text[: shutil.get_terminal_size().columns - 1]}")
            sys.stderr.flush()

    try:
        yield show
    finally:
        show("")
