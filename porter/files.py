"""Reading lists and settings as people save them, and writing so that nobody sees half a file."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Iterator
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


def read_lines(path: Path, longest: int) -> Iterator[str | None]:
    """As `read_text` has them, one at a time. None stands for a line that is longer than `longest`."""
    try:
        with path.open("rb") as file:
            is_wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding, errors = ("utf-16", "replace") if is_wide else ("utf-8-sig", "surrogateescape")
            text = io.TextIOWrapper(file, encoding, errors)
            while line := text.readline(longest):
                is_whole = len(line) < longest
                while len(line) == longest and not line.endswith("\n"):
                    line = text.readline(longest)
                yield line if is_whole else None
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error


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
