"""An index on disk that finds kernels like a given one.

MinHash bands propose candidates, and their real overlap decides. Both depend on the two kernels alone and on
neither's turn, which is what lets a resumed build decide as an unbroken one does.
"""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import blake2b, shake_128

import numpy as np

from porter.datasets.similarity.fingerprints import Part, overlap
from porter.datasets.store.index import temporary_index

LEAST_OVERLAP = 0.7
# All short kernels look alike, so they are relatives only if they compute the same.
_FEWEST_SHARED = 60

_BANDS, _BAND_ROWS = 32, 5  # proposes 99.7% of the pairs at the least overlap, and 7% of those at 0.3
_FACTORS, _OFFSETS = np.frombuffer(shake_128(b"porter").digest(16 * _BANDS * _BAND_ROWS), "<u8").reshape(
    2, -1
)

_TABLES = """
    CREATE TABLE parts (owner TEXT, name TEXT, computation TEXT, shingles BLOB);
    CREATE TABLE keys (key BLOB, part INTEGER, PRIMARY KEY (key, part)) WITHOUT ROWID;
"""


class Relatives:
    def __init__(self) -> None:
        self._index = temporary_index(_TABLES)

    def add(self, owner: str, part: Part) -> None:
        values = (owner, part.name, part.computation, part.shingles.tobytes())
        number = self._index.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", values).lastrowid
        self._index.executemany(
            "INSERT OR IGNORE INTO keys VALUES (?, ?)", ((key, number) for key in _keys(part))
        )

    def of(self, part: Part) -> Iterator[tuple[str, str]]:
        """The owner and the name of each."""
        keys = _keys(part)
        candidates = f"SELECT part FROM keys WHERE key IN ({','.join('?' * len(keys))})"
        for owner, name, computation, shingles in self._index.execute(
            f"SELECT * FROM parts WHERE rowid IN ({candidates})", keys
        ):
            shared, share = overlap(part.shingles, np.frombuffer(shingles, np.uint32))
            if computation == part.computation or (shared >= _FEWEST_SHARED and share >= LEAST_OVERLAP):
                yield owner, name

    def close(self) -> None:
        self._index.close()


def _keys(part: Part) -> list[bytes]:
    keys = [part.computation.encode()]
    if len(part.shingles) >= _FEWEST_SHARED:
        shingles = part.shingles.astype(np.uint64)
        least = (np.outer(shingles, _FACTORS | np.uint64(1)) + _OFFSETS).min(axis=0)
        keys += [blake2b(band.tobytes(), digest_size=8).digest() for band in least.reshape(_BANDS, -1)]
    return keys
