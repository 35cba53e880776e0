"""One Parquet file of rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from porter.datasets.rows import Row
from porter.datasets.store.columns import FORMAT_VERSION, VERSION_COLUMN, arrow, schema, to_row, to_table
from porter.errors import PorterError

# A shard is rewritten until it is full, so these bound the time and the memory of a commit.
MOST_ROWS = 4096
MOST_BYTES = 32 << 20  # before compression

_ROWS_READ_AT_ONCE = 64


def encode(table: Any) -> bytes:
    """A column's texts go into one dictionary, which holds a repeated helper once and is compressed whole."""
    pa = arrow()
    sink = pa.BufferOutputStream()
    pa.parquet.write_table(
        table,
        sink,
        compression="zstd",
        compression_level=6,
        dictionary_pagesize_limit=2 * MOST_BYTES,
        write_statistics=["target", "split", "kind", "group"],
        write_page_checksum=True,
    )
    return bytes(sink.getvalue())


def is_full(table: Any) -> bool:
    return bool(table.num_rows >= MOST_ROWS or table.nbytes >= MOST_BYTES)


def read_table(path: Path) -> Any:
    with _opened(path) as file:
        if file.schema_arrow.equals(schema()):
            return file.read(use_threads=False)
    return to_table(list(read_rows(path)))  # another tool saved it, with types of its own


def with_all_columns(path: Path) -> Any | None:
    """The shard with those that an earlier porter didn't write, or None if it lacks none."""
    with _opened(path) as file:
        if set(schema().names) <= set(file.schema_arrow.names):
            return None
        foreign = [name for name in file.schema_arrow.names if name not in schema().names]
        kept = file.read(foreign, use_threads=False)
    table = read_table(path)
    for name in foreign:
        table = table.append_column(name, kept[name])
    return table


def read_rows(path: Path) -> Iterator[Row]:
    with _opened(path) as file:
        for batch in file.iter_batches(_ROWS_READ_AT_ONCE, use_threads=False):
            yield from map(to_row, batch.to_pylist())


def read_columns(path: Path, names: Sequence[str]) -> list[tuple[Any, ...]]:
    with _opened(path) as file:
        if missing := [name for name in names if name not in file.schema_arrow.names]:
            raise ValueError(f"no column `{missing[0]}`")
        table = file.read(list(names), use_threads=False)
        return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def count_rows(path: Path) -> int:
    with _opened(path) as file:
        return int(file.metadata.num_rows)


def require_version(path: Path, version: object) -> None:
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"{version!r} is no format version")
    if version > FORMAT_VERSION:
        raise PorterError(
            f"{path}: dataset format {version} is later than this porter's {FORMAT_VERSION}; upgrade porter"
        )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    pa = arrow()
    try:
        handle = path.open("rb")  # pyarrow would take some names for addresses
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    try:
        with handle:
            file = pa.parquet.ParquetFile(handle, page_checksum_verification=True)
            if VERSION_COLUMN not in file.schema_arrow.names:
                raise ValueError(f"no column `{VERSION_COLUMN}`")
            for version in set(file.read([VERSION_COLUMN], use_threads=False)[0].to_pylist()):
                require_version(path, version)
            yield file
    except (OSError, ValueError, pa.ArrowException) as error:
        cause = str(error).strip().partition("\n")[0]
        raise PorterError(
            f"{path}: damaged shard ({cause}); restore it, or delete it and build again to remake its rows"
        ) from error
