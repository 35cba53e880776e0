"""Rows of a JSONL, Parquet or TSV file, with each column known by its role."""

from __future__ import annotations

import json
import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from porter.errors import PorterError
from porter.files import read_lines, read_text

# For each role, the columns that are tried if the user names none.
COLUMNS = {
    "name": ("name", "id", "task_id", "filename"),
    "source": ("source", "cuda", "cuda_source", "cuda_code", "code"),
    "domain": ("domain", "category"),
    "level": ("level", "difficulty"),
    "arguments": ("arguments", "args"),
    "prediction": ("prediction", "predictions", "completion", "answer"),
    "target": ("target",),
}
_WITH_THOSE_OF_DATASETS = COLUMNS | {
    "spec": ("spec",),
    "family": ("family", "repository", "repo", "repo_name"),
    "licence": ("licence", "license", "licences", "licenses"),
    "url": ("url",),
    "revision": ("revision", "commit"),
    "generator": ("generator",),
}
_LONGEST_LINE = 64 << 20
_ROWS_AT_ONCE = 64

# Its place, and its values or what is wrong with it.
_Row = tuple[str, Mapping[str, object] | str]


class Malformed(NamedTuple):
    position: int
    message: str


class Record(NamedTuple):
    place: str  # for messages: the file, and the line or row
    position: int  # from 0
    values: Mapping[str, object]
    columns: Mapping[str, str]  # the user's, by role

    def error(self, cause: str) -> PorterError:
        return PorterError(f"{self.place}: {cause}")

    def column(self, role: str) -> str | None:
        tried = (self.columns[role],) if role in self.columns else _WITH_THOSE_OF_DATASETS[role]
        return next((name for name in tried if name in self.values), None)

    def get(self, role: str) -> object:
        column = self.column(role)
        return None if column is None else self.values[column]

    def require(self, role: str) -> object:
        if self.column(role) is None:
            raise self.error(
                f"no column {self.columns.get(role, role)!r} among {', '.join(self.values) or 'none'}; "
                f"name it with --columns {role}=COLUMN"
            )
        return self.get(role)

    def label(self, role: str) -> str | None:
        value = self.get(role)
        if isinstance(value, float) and value.is_integer():  # as pandas writes integers among gaps
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, str | int | None):
            raise self.error(f"{self.column(role)!r} must be text or a whole number")
        return None if value is None else self.text(role, str(value)).strip() or None

    def text(self, role: str, value: object) -> str:
        if not isinstance(value, str | bytes):
            kind = "null" if value is None else type(value).__name__
            raise self.error(f"{self.column(role)!r} must be text, not {kind}")
        try:
            return (value if isinstance(value, bytes) else value.encode()).decode()
        except UnicodeError as error:
            raise self.error(f"{self.column(role)!r} is not valid UTF-8") from error

    def arguments(self) -> tuple[str, ...]:
        """From a list, or from a text that is quoted as for a shell."""
        value = self.get("arguments")
        if value is None:
            return ()
        words = [
            self.text("arguments", str(word) if isinstance(word, int | float) else word)
            for word in (value if isinstance(value, list) else [value])
        ]
        try:
            return tuple(words if isinstance(value, list) else shlex.split(words[0]))
        except ValueError as error:
            raise self.error(f"{self.column('arguments')!r}: {str(error).lower()}") from error

    @property
    def name(self) -> str:
        """In a table without names, the row's position."""
        if "name" not in self.columns and self.column("name") is None:
            return str(self.position)
        self.require("name")
        if (name := self.label("name")) is None:
            raise self.error(f"{self.column('name')!r} is empty")
        return name


def parse_columns(text: str | None, roles: Collection[str] = COLUMNS) -> dict[str, str]:
    columns = {}
    for pair in () if text is None else text.split(","):
        role, _, column = (part.strip() for part in pair.partition("="))
        if role not in roles or not column:
            raise PorterError(f"--columns: {pair!r} is not ROLE=COLUMN; the roles are {', '.join(roles)}")
        columns[role] = column
    return columns


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _READERS and not path.is_dir()


def read(path: Path, columns: Mapping[str, str]) -> list[Record]:
    records = []
    for row in stream(path, columns):
        if isinstance(row, Malformed):
            raise PorterError(row.message)
        records.append(row)
    if not records:
        raise PorterError(f"{path}: has no rows")
    return records


def stream(path: Path, columns: Mapping[str, str]) -> Iterator[Record | Malformed]:
    """Holds few rows at a time. Raises PorterError only if the file as a whole can't be read."""
    if not is_table(path):
        raise PorterError(f"{path}: is not a .jsonl or .parquet file")
    for position, (place, values) in enumerate(_READERS[path.suffix.lower()](path)):
        if isinstance(values, str):
            yield Malformed(position, f"{place}: {values}")
        else:
            yield Record(place, position, values, columns)


def count(path: Path) -> int:
    if _READERS[path.suffix.lower()] is _json_lines:
        return sum(line is None or not line.isspace() for line in read_lines(path, _LONGEST_LINE))
    with _parquet_file(path) as (file, _):
        return int(file.metadata.num_rows)


def read_tsv(path: Path) -> Iterator[Record]:
    header, *lines = read_text(path).splitlines() or [""]
    names = [name.strip().lower() for name in header.split("\t")]
    for position, line in enumerate(lines):
        cells = line.split("\t")
        record = Record(f"{path}:{position + 2}", position, dict(zip(names, cells, strict=False)), {})
        if len(cells) > len(names):
            raise record.error(f"has {len(cells)} cells, and the heading {len(names)}")
        if line.strip():
            yield record


def _json_lines(path: Path) -> Iterator[_Row]:
    for number, line in enumerate(read_lines(path, _LONGEST_LINE), 1):
        if line is None:
            yield f"{path}:{number}", f"is longer than {_LONGEST_LINE >> 20} MiB"
        elif line.strip():
            yield f"{path}:{number}", _json_object(line.lstrip("\ufeff"))  # as where files were joined


def _json_object(line: str) -> Mapping[str, object] | str:
    try:
        values = json.loads(line, parse_constant=lambda _: None)  # pandas writes a gap as NaN
    except (ValueError, RecursionError) as error:
        return f"is not JSON: {getattr(error, 'msg', error)}"
    return values if isinstance(values, dict) else f"must be a JSON object, not {type(values).__name__}"


@contextmanager
def _parquet_file(path: Path) -> Iterator[tuple[Any, tuple[type[Exception], ...]]]:
    """With the errors that reading it may raise."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise PorterError(
            f"{path}: reading Parquet needs pyarrow, which can't be loaded ({error})"
        ) from error
    faults = (OSError, ValueError, OverflowError, pyarrow.ArrowException)
    try:
        with path.open("rb") as file:  # pyarrow would take some names for addresses
            yield pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20), faults
    except faults as error:
        raise PorterError(f"{path}: {_unreadable(error)}") from error


def _unreadable(error: Exception) -> str:
    return f"can't be read as Parquet: {getattr(error, 'strerror', None) or error}"


def _parquet_rows(path: Path) -> Iterator[_Row]:
    with _parquet_file(path) as (file, faults):
        rows = (row for group in range(file.num_row_groups) for row in _row_group(file, group, faults))
        yield from ((f"{path}: row {number}", row) for number, row in enumerate(rows, 1))


def _row_group(
    file: Any, group: int, faults: tuple[type[Exception], ...]
) -> Iterator[Mapping[str, object] | str]:
    """Damage costs the rest of its group, and a bad value only its row."""
    left = file.metadata.row_group(group).num_rows
    try:
        for batch in file.iter_batches(_ROWS_AT_ONCE, row_groups=[group], use_threads=False):
            for at in range(len(batch)):
                left -= 1
                try:
                    yield batch.slice(at, 1).to_pylist()[0]
                except faults as error:
                    yield _unreadable(error)
    except faults as error:
        yield from (_unreadable(error) for _ in range(left))


_READERS = {".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet_rows}
