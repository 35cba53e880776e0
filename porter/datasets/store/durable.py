"""Changing several files so that a crash leaves all of the change or none, and one writer at a time."""

from __future__ import annotations

import errno
import fcntl
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from porter.datasets.store.layout import PRIVATE
from porter.errors import PorterError

_STAGED, _COMMITTED = "staged", "committed"
_SUFFIX = ".part"  # so that a search for *.parquet finds no unfinished file
_REMOVAL = ".gone"


class Lock:
    """The system frees it when its process dies. Unlike `flock`, no forked worker keeps it alive."""

    # A process never conflicts with itself, and closing any of its descriptors would free the lock.
    _held: set[Path] = set()  # noqa: RUF012
    _guard = threading.Lock()

    def __init__(self, folder: Path) -> None:
        self._path = folder.resolve() / PRIVATE / "lock"
        busy = PorterError(
            f"{folder}: another porter is writing this dataset; run this again when it has ended"
        )
        with self._guard:
            if self._path in self._held:
                raise busy
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("ab")
            try:
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                self._file.close()
                if error.errno in (errno.EACCES, errno.EAGAIN):
                    raise busy from None
                raise
            self._held.add(self._path)

    def release(self) -> None:
        with self._guard:
            if not self._file.closed:
                self._file.close()
                self._held.discard(self._path)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"its temporary index: {error}"
        raise PorterError(
            f"{folder}: can't write the dataset ({cause}); finished rows are kept, so put that right "
            "and run the same command again"
        ) from error


def replace_files(folder: Path, files: Iterable[tuple[Path, bytes | None]]) -> None:
    """All are written aside first. One rename then decides the change, and `recover` can finish it.

    A file whose content is None is removed.
    """
    recover(folder)
    staged = folder / PRIVATE / _STAGED
    try:
        staged.mkdir()
        for path, content in files:
            path.parent.mkdir(exist_ok=True)
            name = "+".join(path.relative_to(folder).parts) + (_REMOVAL if content is None else _SUFFIX)
            with (staged / name).open("wb") as file:
                file.write(content or b"")
                file.flush()
                os.fsync(file.fileno())
        _sync(staged)
        staged.rename(staged.with_name(_COMMITTED))
        _sync(staged.parent)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    recover(folder)


def recover(folder: Path) -> None:
    shutil.rmtree(folder / PRIVATE / _STAGED, ignore_errors=True)
    committed = folder / PRIVATE / _COMMITTED
    if not committed.is_dir():
        return
    changed = {folder}
    for part in sorted(committed.iterdir()):
        path = folder.joinpath(*part.stem.split("+"))
        path.parent.mkdir(exist_ok=True)
        if part.suffix == _REMOVAL:
            path.unlink(missing_ok=True)
            _sync(path.parent)
            part.unlink()
        else:
            part.replace(path)
        changed.add(path.parent)
    for parent in changed:
        _sync(parent)
    committed.rmdir()


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems can't
            raise
    finally:
        os.close(descriptor)
