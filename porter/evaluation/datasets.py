"""Programs that come as a table's rows, and the index that describes a folder's programs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from porter.errors import PorterError
from porter.evaluation import tables
from porter.evaluation.suite import Entry
from porter.files import read_text

INDEX = "index.tsv"

_LINES_FOR_A_HEADING = 10


def unpack(path: Path, columns: Mapping[str, str], scratch: Path, suffix: str) -> list[Entry]:
    """Each program gets a folder of its own, under a name that the table can't steer elsewhere."""
    entries: dict[str, Entry] = {}
    records = tables.read(path, columns)
    for role in ("domain", "level", "arguments"):
        if role in columns and not any(record.column(role) for record in records):
            records[0].require(role)
    named = next((record for record in records if record.column("name")), None)
    for record in records:
        if named and not record.column("name"):
            raise record.error(f"has no {named.column('name')!r}, which other rows have")
        source = record.text("source", record.require("source"))
        if not source.strip():
            raise record.error(f"{record.column('source')!r} is empty")
        if record.name in entries:
            raise record.error(f"an earlier row is called {record.name!r} too")
        stem = re.sub(r"\W", "_", record.name.removesuffix(suffix), flags=re.ASCII)[:60] or "program"
        file = scratch / str(record.position) / (stem + suffix)
        file.parent.mkdir()
        file.write_bytes(source.encode())
        entries[record.name] = _described(Entry(record.name, file), record)
    return list(entries.values())


def with_index(entries: Sequence[Entry], folder: Path) -> list[Entry]:
    """A file of that name with other columns is about something else."""
    path = folder / INDEX
    lines = read_text(path).lower().splitlines()[:_LINES_FOR_A_HEADING] if os.path.isfile(path) else []
    if not any(_is_heading(re.findall(r"\w+", line)) for line in lines):
        return list(entries)
    if not _is_heading(lines[0].split("\t")):
        raise PorterError(f"{path}: the first line must be the columns' names, unquoted, with tabs between")
    records = {record.name: record for record in tables.read_tsv(path)}
    return [
        next((_indexed(entry, records[name]) for name in entry.aliases if name in records), entry)
        for entry in entries
    ]


def _is_heading(names: Iterable[str]) -> bool:
    found = {name.strip() for name in names}
    return "name" in found and not found.isdisjoint(("domain", "level"))


def _indexed(entry: Entry, record: tables.Record) -> Entry:
    size = str(record.values.get("size", "")).strip()
    if size and not re.fullmatch(r"[1-9][0-9]{0,8}", size):
        raise record.error(f"'size' must be a whole number above 0, not {size!r}")
    return _described(entry, record)._replace(size=int(size) if size else None)


def _described(entry: Entry, record: tables.Record) -> Entry:
    return entry._replace(
        arguments=record.arguments(), domain=record.label("domain"), level=record.label("level")
    )
