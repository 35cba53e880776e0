"""Writing a file so that no reader, and no crash, ever sees half of it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path


def stage(path: Path, content: bytes) -> Path:
    """Write `content` beside `path`, and return the file to rename over it."""
    staged = path.with_name(f".porter-{os.urandom(6).hex()}.tmp")
    try:
        with open(staged, "xb") as file:
            file.write(content)
    except BaseException:
        discard(staged)
        raise
    return staged


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    staged = stage(path, content)
    try:
        os.replace(staged, path)
    except BaseException:
        discard(staged)
        raise
