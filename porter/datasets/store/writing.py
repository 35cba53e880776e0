"""Writing a dataset.

A commit rewrites the last shard of each tier and split with the new rows at its end, until it is full.
So there are no small shards to merge, and a reader never sees a row twice.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from porter.datasets.rows import SPLITS, Evidence, Row, Split, Tier
from porter.datasets.store import durable, layout, shards
from porter.datasets.store.columns import arrow, to_table, valid_text
from porter.datasets.store.index import temporary_index
from porter.datasets.store.reading import Dataset
from porter.datasets.store.splits import Splits
from porter.errors import PorterError

_ROWS_ADDED_AT_ONCE = 32


class Store(Dataset):
    """A dataset that this process alone may write, until it is closed.

    With `settings`, it is made if it isn't there, and must otherwise have been built with the same ones.
    Their keys are the names of options, and their values are JSON.
    """

    def __init__(self, folder: Path, settings: Mapping[str, object] | None = None) -> None:
        arrow()
        with durable.explained(folder), ExitStack() as resources:
            if settings is None or layout.is_dataset(folder):
                layout.read_settings(folder)
            else:
                _require_empty(folder)
            resources.callback(durable.Lock(folder).release)
            durable.recover(folder)
            if not layout.is_dataset(folder):
                durable.replace_files(folder, [(folder / layout.MANIFEST, layout.manifest(settings or {}))])
            super().__init__(folder)
            if settings is not None:
                self._agree_on(json.loads(json.dumps(dict(settings))))
            self._finished = resources.enter_context(closing(temporary_index(_FINISHED)))
            self._note_finished(self.columns(["unit_id", "target", "group"]))
            stored = self.columns(["group", "split", "target"])
            self._splits = Splits(folder, ((group, split) for group, split, target in stored if target))
            resources.callback(self._splits.close)
            self._complete_columns()
            self._describe()
            self._resources = resources.pop_all()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def is_finished(self, unit_id: str, target: str) -> bool:
        """Whether there is a row, in any tier."""
        query = "SELECT 1 FROM finished WHERE unit = ? AND target = ?"
        with durable.explained(self.folder):
            return self._finished.execute(query, (unit_id, target)).fetchone() is not None

    def split_of(self, group: str) -> Split:
        """A new group is dealt its split here, for ever."""
        with durable.explained(self.folder):
            return self._splits.of(group)

    def commit(self, rows: Iterable[Row]) -> list[Row]:
        """Store all the rows or none, each in its group's split. Returns those that were not there yet."""
        new: dict[tuple[str, str], Row] = {}
        for row in rows:
            if not self.is_finished(row.unit_id, row.target):
                new.setdefault((row.unit_id, row.target), self._placed(row))
        parts: dict[tuple[Tier, Split], list[Row]] = defaultdict(list)
        for row in new.values():
            parts[row.tier, row.split].append(row)
        if new:
            with durable.explained(self.folder):
                files = (file for part, added in parts.items() for file in self._extended(*part, added))
                durable.replace_files(self.folder, files)
                self._note_finished((*key, valid_text(row.group)) for key, row in new.items())
                self._describe()
        return list(new.values())

    def add_evidence(self, evidence: Mapping[str, Evidence], details: Mapping[str, str]) -> None:
        """Append one check to each of the pairs with these ids. A mismatch makes its pair a reject."""

        def checked_again(row: Row) -> Row:
            check = evidence[row.id]
            row = replace(row, evidence=(*row.evidence, check))
            if check.verdict == "mismatch":
                detail = details.get(row.id) or None
                return replace(row, tier="rejected", verdict=check.verdict, cause=check.cause, detail=detail)
            return row

        self._revise(evidence, checked_again)

    def reject(self, faults: Mapping[str, tuple[str, str]]) -> None:
        """Make rejects of the pairs with these ids, each with its cause and detail."""

        def rejected(row: Row) -> Row:
            cause, detail = faults[row.id]
            return replace(row, tier="rejected", verdict="not_run", cause=cause, detail=detail or None)

        self._revise(faults, rejected)

    def _revise(self, ids: Mapping[str, object], revised: Callable[[Row], Row]) -> None:
        """All the pairs or none. One that becomes a reject moves there. `rows()` may be under way."""

        def changed() -> Iterator[tuple[Path, bytes | None]]:
            for split in SPLITS:
                moved: list[Row] = []
                for path in self.shards("verified", "compiled", split=split):
                    if any(row_id in ids for (row_id,) in shards.read_columns(path, ["id"])):
                        rows = [revised(row) if row.id in ids else row for row in shards.read_rows(path)]
                        moved += [row for row in rows if row.tier == "rejected"]
                        kept = [row for row in rows if row.tier != "rejected"]
                        yield path, shards.encode(to_table(kept)) if kept else None
                if moved:
                    yield from self._extended("rejected", split, moved)

        if ids:
            with durable.explained(self.folder):
                durable.replace_files(self.folder, changed())
                self._describe()

    def _placed(self, row: Row) -> Row:
        """A unit stays in the group that it first came in, so that its other targets can't change split."""
        if not row.target:
            return replace(row, split="train")
        with durable.explained(self.folder):
            first = self._finished.execute(
                "SELECT home FROM finished WHERE unit = ?", (row.unit_id,)
            ).fetchone()
        group = first[0] if first else row.group
        return replace(row, group=group, split=self.split_of(group))

    def _extended(self, tier: Tier, split: Split, rows: Sequence[Row]) -> Iterator[tuple[Path, bytes]]:
        existing = self.shards(tier, split=split)
        path = existing[-1] if existing else layout.shard_after(self.folder, tier, split, None)
        table = shards.read_table(path) if existing else to_table([])
        for start in range(0, len(rows), _ROWS_ADDED_AT_ONCE):
            if shards.is_full(table):
                if start:
                    yield path, shards.encode(table)
                path, table = layout.shard_after(self.folder, tier, split, path), to_table([])
            table = arrow().concat_tables([table, to_table(rows[start : start + _ROWS_ADDED_AT_ONCE])])
        yield path, shards.encode(table)

    def _complete_columns(self) -> None:
        """pandas and `datasets` need the same ones in every shard, not only in those that get rewritten."""
        tables = ((path, shards.with_all_columns(path)) for path in self.shards())
        older = ((path, shards.encode(table)) for path, table in tables if table is not None)
        if first := next(older, None):
            durable.replace_files(self.folder, chain([first], older))

    def _note_finished(self, keys: Iterable[tuple[str, ...]]) -> None:
        self._finished.executemany("INSERT OR IGNORE INTO finished VALUES (?, ?, ?)", keys)

    def _describe(self) -> None:
        path, content = self.folder / layout.CONFIGURATIONS, layout.configurations(self.folder)
        if not path.is_file() or path.read_bytes() != content:
            durable.replace_files(self.folder, [(path, content)])
        if not (path := self.folder / layout.README).exists():
            durable.replace_files(self.folder, [(path, layout.readme())])

    def _agree_on(self, settings: dict[str, object]) -> None:
        names = [name for name in self.settings | settings if self.settings.get(name) != settings.get(name)]
        if names and self.shards():
            differences = "; ".join(
                f"{name} {_shown(self.settings.get(name))}, not {_shown(settings.get(name))}"
                for name in names
            )
            raise PorterError(
                f"{self.folder}: this dataset was built with {differences}. Give the same, or another folder"
            )
        if names:
            durable.replace_files(self.folder, [(self.folder / layout.MANIFEST, layout.manifest(settings))])
            self.settings = settings


_FINISHED = (
    "CREATE TABLE finished (unit TEXT, target TEXT, home TEXT, PRIMARY KEY (unit, target)) WITHOUT ROWID"
)


def _require_empty(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise PorterError(f"{folder}: not a folder")
    is_occupied = folder.exists() and any(path.name != layout.PRIVATE for path in folder.iterdir())
    if is_occupied and not layout.is_dataset(folder):  # another build may have made it just now
        raise PorterError(f"{folder}: holds files and is not a dataset; give a new or empty folder")


def _shown(value: object) -> str:
    return "unset" if value is None or value == [] else json.dumps(value)
