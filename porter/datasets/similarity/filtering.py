"""Deciding, in input order, which units a dataset takes."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from porter.datasets.rows import SPLITS, Split, unit_id
from porter.datasets.similarity.benchmark import Benchmark
from porter.datasets.similarity.fingerprints import Fingerprint, fingerprint, overlap
from porter.datasets.similarity.relatives import LEAST_OVERLAP, Relatives
from porter.datasets.store import Store
from porter.datasets.store.durable import explained
from porter.datasets.store.index import temporary_index
from porter.datasets.units import Unit

_TABLES = """
    CREATE TABLE units (id TEXT PRIMARY KEY, label TEXT, computation TEXT, shingles BLOB, is_met INTEGER);
    CREATE INDEX computations ON units (computation);
"""


class Dropped(NamedTuple):
    cause: Literal["duplicate", "near duplicate", "excluded", "relative in the other split"]
    detail: str


class Filter:
    """It starts from the units that the store has rows for, and takes no unit that clashes with another.

    Since no two units that it took clash, meeting a later one early, in the store, changes no decision.
    """

    def __init__(self, store: Store, benchmark: Benchmark | None = None) -> None:
        self._store, self._benchmark = store, benchmark
        self._units = temporary_index(_TABLES)
        self._relatives = {split: Relatives() for split in SPLITS}
        with explained(store.folder):
            for row in store.rows():
                if row.target and row.cuda_path and self._known(row.unit_id) is None:
                    self._add(row.unit_id, row.unit, _fingerprint(row.unit), row.split, is_met=False)

    def __enter__(self) -> Filter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._units.close()
        for relatives in self._relatives.values():
            relatives.close()

    def admit(self, unit: Unit) -> Dropped | None:
        """None if the unit is taken. One that has rows is taken again, once, since it may lack a target."""
        with explained(self._store.folder):
            identity = unit_id(unit)
            if known := self._known(identity):
                label, is_met = known
                self._units.execute("UPDATE units SET is_met = 1 WHERE id = ?", (identity,))
                return Dropped("duplicate", f"the same as {label}") if is_met else None
            found = _fingerprint(unit)
            if self._benchmark and (like := self._benchmark.likeness(unit, found)):
                return Dropped("excluded", f"like {like}")
            # Those met in this run come first, so that a resumed build gives the same cause too.
            dropped = self._clash(unit, found, is_met=True) or self._clash(unit, found, is_met=False)
            if not dropped:
                self._add(identity, unit, found, self._store.split_of(unit.group), is_met=True)
            return dropped

    def _clash(self, unit: Unit, found: Fingerprint, is_met: bool) -> Dropped | None:
        query = "SELECT label, shingles FROM units WHERE computation = ? AND is_met = ? ORDER BY label"
        for label, shingles in self._units.execute(query, (unit.kind + found.computation, is_met)):
            if (
                unit.kind == "kernel"
                or overlap(found.shingles, np.frombuffer(shingles, np.uint32))[1] >= LEAST_OVERLAP
            ):
                return Dropped("near duplicate", f"computes what {label} does")
        other: Split = "train" if self._store.split_of(unit.group) == "test" else "test"
        owners = (self._known(owner) for part in found.parts for owner, _ in self._relatives[other].of(part))
        like = min((owner[0] for owner in owners if owner and owner[1] == is_met), default=None)
        return Dropped("relative in the other split", f"like {like}, which is in {other}") if like else None

    def _known(self, identity: str) -> tuple[str, bool] | None:
        found = self._units.execute("SELECT label, is_met FROM units WHERE id = ?", (identity,)).fetchone()
        return (found[0], bool(found[1])) if found else None

    def _add(self, identity: str, unit: Unit, found: Fingerprint, split: Split, is_met: bool) -> None:
        label = f"`{unit.name}` of {unit.origin.source}".encode(errors="replace").decode()
        shingles = found.shingles.tobytes() if unit.kind == "program" else b""
        values = (identity, label, unit.kind + found.computation, shingles, is_met)
        self._units.execute("INSERT INTO units VALUES (?, ?, ?, ?, ?)", values)
        for part in found.parts:
            self._relatives[split].add(identity, part)


def _fingerprint(unit: Unit) -> Fingerprint:
    return fingerprint(unit.files, unit.compiled, unit.defines)
