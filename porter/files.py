"""Reading lists and settings as people save them, and writing so that nobody sees half a file."""

from __future__ import annotations

import codecs
import os
from contextlib import suppress
from pathlib import Path

from porter.errors import PorterError


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with a byte-order mark. Other bytes pass through, as they do in file names."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content:
        raise PorterError(f"{path}: not a text file (save it as UTF-8)")
    return content.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")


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
