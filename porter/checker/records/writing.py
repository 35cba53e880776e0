"""Writes a record: a ZIP file of an index, blobs named by their SHA-256, and one pool of snapshots."""

from __future__ import annotations

import hashlib
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from porter.checker.records.model import BLOBS, FORMAT, INDEX, SNAPSHOTS, VERSION
from porter.checker.trace import Snapshot, Trace
from porter.errors import PorterError
from porter.files import discard

_SIGNATURE = FORMAT.encode()  # the ZIP file's comment


def require_room(path: Path, *, force: bool) -> None:
    """An earlier record may be replaced. Anything else takes `force`."""
    if not path.parent.is_dir():
        raise PorterError(f"{path}: the folder {path.parent} does not exist")
    if not os.access(path.parent, os.W_OK):
        raise PorterError(f"{path}: the folder {path.parent} can't be written to")
    if os.path.exists(path) and not os.path.isfile(path):
        raise PorterError(f"{path}: is not a regular file; name a file for the record")
    if os.path.lexists(path) and not force and not _is_record(path):
        raise PorterError(f"{path}: exists, and is not a record; pass --force to replace it")


def _is_record(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == _SIGNATURE
    return False


class Writer:
    def __init__(self, archive: zipfile.ZipFile, pool: Path, snapshot_budget: int) -> None:
        self.is_finished = False
        self.left_out: set[tuple[int, int]] = set()  # the hash and size of each snapshot that has no bytes
        self._archive = archive
        self._pool = pool
        self._room = snapshot_budget
        self._offsets: dict[tuple[int, int], int] = {}
        self._blobs: set[str] = set()
        pool.touch()

    def add(self, content: bytes | Path) -> str:
        digest = hashlib.sha256()
        for chunk in _chunks(content):
            digest.update(chunk)
        if (name := digest.hexdigest()) not in self._blobs:
            self._blobs.add(name)
            self._store(BLOBS + name, content)
        return name

    def keep_snapshots(self, traced: Trace) -> None:
        """Results first, as they matter more than the states between launches."""
        with self._pool.open("ab") as pool:
            for snapshot in sorted(traced.snapshots, key=lambda one: one.when == "launch"):
                if not self.lacks(snapshot):
                    continue
                content = traced.contents(snapshot) if snapshot.size <= self._room else None
                if content is None:
                    self.left_out.add((snapshot.hash, snapshot.size))
                    continue
                self._offsets[snapshot.hash, snapshot.size] = pool.tell()
                self.left_out.discard((snapshot.hash, snapshot.size))
                self._room -= snapshot.size
                pool.write(content.data)

    def lacks(self, snapshot: Snapshot) -> bool:
        return (snapshot.hash, snapshot.size) not in self._offsets

    def has_room_for(self, snapshot: Snapshot) -> bool:
        return snapshot.size <= self._room

    def add_events(self, traced: Trace) -> str:
        """With `data` leading into the pool, which all runs share."""
        lines = []
        with suppress(FileNotFoundError), (traced.folder / "trace.jsonl").open(errors="replace") as events:
            for line in events:
                try:
                    event = json.loads(line)
                except ValueError:  # a run that is stopped leaves half a line
                    break
                if event["event"] == "contents":
                    event.pop("data", None)
                    if (offset := self._offsets.get((event["hash"], event["bytes"]))) is not None:
                        event["data"] = offset
                lines.append(json.dumps(event, separators=(",", ":")) + "\n")
        return self.add("".join(lines).encode())

    def finish(self, index: Mapping[str, Any]) -> None:
        self._store(SNAPSHOTS, self._pool)
        self._store(INDEX, json.dumps({"format": FORMAT, "version": VERSION, **index}, indent=1).encode())
        self._archive.comment = _SIGNATURE
        self.is_finished = True

    def _store(self, name: str, content: bytes | Path) -> None:
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        with self._archive.open(name, "w", force_zip64=size > 1 << 30) as member:
            for chunk in _chunks(content):
                member.write(chunk)


def _chunks(content: bytes | Path) -> Iterator[bytes]:
    if isinstance(content, bytes):
        yield content
        return
    with content.open("rb") as file:
        yield from iter(lambda: file.read(1 << 20), b"")


@contextmanager
def create(path: Path, scratch: Path, *, force: bool, snapshot_budget: int) -> Iterator[Writer]:
    """The file appears when the block ends, and only if the writer was finished."""
    require_room(path, force=force)
    staged = path.with_name(f".porter-{os.urandom(6).hex()}.tmp")
    try:
        with open(staged, "xb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                yield (writer := Writer(archive, scratch / SNAPSHOTS, snapshot_budget))
            file.flush()
            os.fsync(file.fileno())
        if writer.is_finished:
            require_room(path, force=force)  # the runs may have taken long
            os.replace(staged, path)
    except OSError as error:
        where = "" if error.filename in (None, str(staged)) else f"{error.filename}: "
        raise PorterError(f"{path}: can't be written ({where}{error.strerror})") from error
    finally:
        discard(staged)
