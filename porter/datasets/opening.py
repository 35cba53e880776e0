"""Reading either form of a dataset, and what `stats` and `export` both say about a row."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from porter.datasets.pairing import folder as readable
from porter.datasets.pairing.grading import blames_original
from porter.datasets.rows import Row, Run, Tier
from porter.datasets.store import Dataset, is_dataset
from porter.errors import PorterError

UNKNOWN_LICENCE = "unknown"


def holds_rows(folder: Path) -> bool:
    return is_dataset(folder) or readable.is_one(folder)


def rows_in(folder: Path, *tiers: Tier) -> Iterator[Row]:
    """Of every tier if none is named."""
    if not is_dataset(folder) and readable.is_one(folder):
        return (row for row in readable.read(folder) if not tiers or row.tier in tiers)
    return Dataset(folder).rows(*tiers)


def count(folder: Path, *tiers: Tier) -> int:
    return Dataset(folder).count(*tiers) if is_dataset(folder) else sum(1 for _ in rows_in(folder, *tiers))


def require_outside(path: Path, folder: Path) -> None:
    if folder.resolve() in (path.resolve(), *path.resolve().parents):
        raise PorterError(f"{path}: lies in the dataset {folder}, whose readers would trip over it")


def doubt(row: Row) -> str | None:
    """Why the row's tier no longer says what it is worth."""
    if any(one.verdict == "mismatch" for one in row.evidence):
        return "a later check found a mismatch"
    if any(map(blames_original, row.evidence[1:])):
        return "a later check found a fault in the original"
    return "edited since the check" if row.id != row.content_id else None


def licence(row: Row) -> str:
    return row.origin.licence or UNKNOWN_LICENCE


def grounds(row: Row) -> list[str]:
    """Where the two sides ran, for each way in which they matched."""

    def place(run: Run | None) -> str:
        return run.executor if run else "unknown"

    matches = (one for one in row.evidence if one.verdict == "match")
    return list(dict.fromkeys(f"{row.target}: {place(one.original)}, {place(one.port)}" for one in matches))
