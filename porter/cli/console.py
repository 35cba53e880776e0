"""Results go to stdout; progress, notes and diagnostics to stderr."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress

INTERRUPTED = 130


def prepare_streams() -> None:
    """Either may have been closed, and file names may hold what the terminal's encoding lacks."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115 (open until exit)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def log(text: str) -> None:
    with suppress(OSError):  # the result is still wanted when nobody reads stderr
        print(text, file=sys.stderr)


def log_notes(notes: Iterable[str]) -> None:
    for note in notes:
        log(f"note: {note}")


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, indent=2))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
