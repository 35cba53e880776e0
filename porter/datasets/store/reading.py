"""Reading a dataset. That needs no lock, since a shard is only ever replaced or removed whole."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from porter.datasets.rows import SPLITS, TIERS, Row, Split, Tier
from porter.datasets.store import layout, shards


class Dataset:
    """Each method covers the tiers that it is given, or all of them if it is given none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = layout.read_settings(folder)

    def shards(self, *tiers: Tier, split: Split | None = None) -> list[Path]:
        return [
            path
            for tier in tiers or TIERS
            for part in ((split,) if split else SPLITS)
            for path in layout.shards_of(self.folder, tier, part)
        ]

    def rows(self, *tiers: Tier, split: Split | None = None) -> Iterator[Row]:
        for path in filter(os.path.lexists, self.shards(*tiers, split=split)):  # `verify` may empty one
            yield from shards.read_rows(path)

    def columns(self, names: Sequence[str], *tiers: Tier) -> Iterator[tuple[Any, ...]]:
        """Some columns of each row, as Arrow gives them, without reading the sources."""
        for path in filter(os.path.lexists, self.shards(*tiers)):
            yield from shards.read_columns(path, names)

    def count(self, *tiers: Tier, split: Split | None = None) -> int:
        return sum(map(shards.count_rows, self.shards(*tiers, split=split)))
