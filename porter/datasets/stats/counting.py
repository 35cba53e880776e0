"""One pass over the rows. What grows with their number is kept on disk."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from porter.datasets import opening
from porter.datasets.job.usage import Usage
from porter.datasets.rows import SPLITS, Row, digest
from porter.datasets.similarity import normalised
from porter.datasets.stats.features import features_of
from porter.datasets.stats.model import Stats, Yield
from porter.datasets.store.index import temporary_index
from porter.errors import PorterError

_SEEN = "CREATE TABLE seen (what TEXT, key TEXT, PRIMARY KEY (what, key)) WITHOUT ROWID"


def measure(folder: Path) -> Stats:
    try:
        with closing(temporary_index(_SEEN)) as index:
            counts = _Counts(index)
            for row in opening.rows_in(folder):
                counts.add(row)
    except sqlite3.OperationalError as error:
        raise PorterError(f"can't write a temporary index ({error}); TMPDIR names another place") from error
    rates = {
        target: round(cost.pairs * 3600 / cost.cpu_seconds, 1)
        for target, cost in Usage(folder).costs.items()
        if target and cost.cpu_seconds
    }
    return counts.finish(folder, rates)


class _Counts:
    def __init__(self, index: sqlite3.Connection) -> None:
        self._index = index
        self._total = Yield()
        self._yields: dict[str, dict[str, Yield]] = defaultdict(lambda: defaultdict(Yield))
        self._causes: dict[str, Counter[str]] = defaultdict(Counter)
        self._lines: dict[str, Counter[int]] = defaultdict(Counter)
        self._splits = {split: Counter(pairs=0, originals=0, families=0) for split in SPLITS}
        self._tallies: dict[str, Counter[str]] = defaultdict(Counter)
        self._doubtful = 0

    def add(self, row: Row) -> None:
        names = {"target": row.target, "source": row.origin.source, "family": row.group}
        for one in (self._total, *(self._yields[by][name] for by, name in names.items() if name)):
            one.pairs += row.tier == "verified"
            one.compiled += row.tier == "compiled"
            one.rejects += row.tier == "rejected" and bool(row.target)
            one.dropped += not row.target
        if row.tier == "rejected":
            self._causes[row.cause or "unknown"][row.target] += 1
        elif row.tier == "verified":
            self._add_pair(row)

    def _add_pair(self, row: Row) -> None:
        split = self._splits[row.split]
        split["pairs"] += 1
        split["families"] += self._is_new(row.split, row.group)
        self._doubtful += opening.doubt(row) is not None
        self._lines[row.target][_line_count(row.port or "")] += 1
        self._tallies["licences"][opening.licence(row)] += 1
        self._tallies["evidence"].update(opening.grounds(row))
        self._tallies["listings"].update(
            f"{one.language} {one.architecture}{' (failed)' * (one.text is None)}" for one in row.assembly
        )
        if self._is_new("original", row.unit_id):
            text = "\n".join(row.cuda_files.values())
            split["originals"] += 1
            self._lines["cuda"][sum(map(_line_count, row.cuda_files.values()))] += 1
            self._tallies["features"].update(features_of(text))
            self._tallies["units"][row.kind] += 1
            self._tallies["distinct"][row.kind] += self._is_new(row.kind, digest(normalised(text)))

    def _is_new(self, what: str, key: str) -> bool:
        return bool(self._index.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (what, key)).rowcount)

    def finish(self, folder: Path, rates: Mapping[str, float]) -> Stats:
        def ranked(name: str) -> dict[str, int]:
            return dict(sorted(self._tallies[name].items(), key=lambda item: (-item[1], item[0])))

        def largest_first(by: str) -> dict[str, Yield]:
            return dict(sorted(self._yields[by].items(), key=lambda item: (-item[1].tried, item[0])))

        causes = sorted(self._causes.items(), key=lambda item: (-item[1].total(), item[0]))
        return Stats(
            folder=str(folder),
            total=self._total,
            targets=largest_first("target"),
            sources=largest_first("source"),
            families=largest_first("family"),
            causes={cause: dict(counts.most_common()) for cause, counts in causes},
            pairs_per_core_hour=rates,
            kernels=self._tallies["units"]["kernel"],
            distinct_kernels=self._tallies["distinct"]["kernel"],
            programs=self._tallies["units"]["program"],
            distinct_programs=self._tallies["distinct"]["program"],
            features=ranked("features"),
            lines=dict(sorted(self._lines.items(), key=lambda item: (item[0] != "cuda", item[0]))),
            splits={name: dict(counts) for name, counts in self._splits.items()},
            licences=ranked("licences"),
            evidence=ranked("evidence"),
            listings=ranked("listings"),
            doubtful=self._doubtful,
        )


def _line_count(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n") and bool(text))
