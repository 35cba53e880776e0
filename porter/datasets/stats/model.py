"""The figures of a dataset. Their names are those of the JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import accumulate


@dataclass
class Yield:
    pairs: int = 0
    compiled: int = 0
    rejects: int = 0
    dropped: int = 0  # pieces of a source that no target was tried on, such as duplicates

    @property
    def tried(self) -> int:
        return self.pairs + self.compiled + self.rejects

    @property
    def share(self) -> float | None:
        return self.pairs / self.tried if self.tried else None

    def to_json(self) -> dict[str, object]:
        return {**asdict(self), "yield": None if self.share is None else round(self.share, 4)}


@dataclass(frozen=True)
class Stats:
    """Each mapping of counts has the largest first. From `kernels` on, only verified pairs count."""

    folder: str
    total: Yield
    targets: Mapping[str, Yield]
    sources: Mapping[str, Yield]
    families: Mapping[str, Yield]
    causes: Mapping[str, Mapping[str, int]]  # then by target, which is "" for what was dropped
    pairs_per_core_hour: Mapping[str, float]
    kernels: int
    distinct_kernels: int
    programs: int
    distinct_programs: int
    features: Mapping[str, int]  # the originals that use each
    lines: Mapping[str, Counter[int]]  # for "cuda" and each target, how many texts have each length
    splits: Mapping[str, Mapping[str, int]]
    licences: Mapping[str, int]
    evidence: Mapping[str, int]  # pairs, by where both sides ran
    listings: Mapping[str, int]  # by language and architecture
    doubtful: int  # pairs that were edited, or that a later check found fault with

    def to_json(self) -> dict[str, object]:
        def yields(by_name: Mapping[str, Yield]) -> dict[str, dict[str, object]]:
            return {name: one.to_json() for name, one in by_name.items()}

        return {
            "schema": 1,
            "folder": self.folder,
            **self.total.to_json(),
            "doubtful": self.doubtful,
            "targets": {
                name: {**record, "pairs_per_core_hour": self.pairs_per_core_hour.get(name)}
                for name, record in yields(self.targets).items()
            },
            "sources": yields(self.sources),
            "families": yields(self.families),
            "causes": {
                cause: {"count": sum(counts.values()), "targets": {k: n for k, n in counts.items() if k}}
                for cause, counts in self.causes.items()
            },
            "diversity": {
                "kernels": self.kernels,
                "distinct_kernels": self.distinct_kernels,
                "programs": self.programs,
                "distinct_programs": self.distinct_programs,
                "features": dict(self.features),
                "lines": {name: spread(lengths) for name, lengths in self.lines.items()},
            },
            "splits": {name: dict(counts) for name, counts in self.splits.items()},
            "licences": dict(self.licences),
            "evidence": dict(self.evidence),
            "listings": dict(self.listings),
        }


def spread(lengths: Counter[int]) -> dict[str, int]:
    """Each is a length that some text has."""
    ordered = sorted(lengths)
    reached = list(zip(ordered, accumulate(lengths[length] for length in ordered), strict=True))
    return {
        name: next(length for length, count in reached if 100 * count >= percent * lengths.total())
        for name, percent in (("least", 0), ("median", 50), ("p90", 90), ("most", 100))
    }
