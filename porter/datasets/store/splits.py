"""Which split each group is in.

Groups are dealt in the order that they are first seen, and never move. A hash of the name would be as stable,
but leaves a dozen groups with no test split one time in five.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from porter.datasets.rows import SPLITS, Split
from porter.datasets.store.index import temporary_index
from porter.datasets.store.layout import PRIVATE

_TEST_PERIOD = 8
_FIRST_TEST_GROUP = 2  # counted from 0


class Splits:
    """A log keeps the groups that have no rows yet, so that a resumed build deals as an unbroken one does."""

    def __init__(self, folder: Path, stored: Iterable[tuple[str, Split]]) -> None:
        self._log = folder / PRIVATE / "groups.log"
        self._index = temporary_index("CREATE TABLE groups (name TEXT PRIMARY KEY, split TEXT) WITHOUT ROWID")
        self._count = 0
        for group, split in stored:
            self._note(group, split)
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            for line in log:
                with suppress(ValueError, TypeError):  # a line that a crash cut short
                    self._note(*json.loads(line))

    def of(self, group: str) -> Split:
        group = group.encode(errors="replace").decode()
        found = self._index.execute("SELECT split FROM groups WHERE name = ?", (group,)).fetchone()
        if found:
            return "test" if found[0] == "test" else "train"
        split: Split = "test" if self._count % _TEST_PERIOD == _FIRST_TEST_GROUP else "train"
        with self._log.open("ab") as log:
            log.write(b"\n" + json.dumps([group, split]).encode())
            log.flush()
            os.fsync(log.fileno())
        self._note(group, split)
        return split

    def close(self) -> None:
        self._index.close()

    def _note(self, group: str, split: Split) -> None:
        if split in SPLITS:
            added = self._index.execute("INSERT OR IGNORE INTO groups VALUES (?, ?)", (group, split))
            self._count += added.rowcount
