"""The result of a build. Its counts are read from the dataset, so they cover every run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from porter.datasets.job.progress import span
from porter.datasets.job.usage import Cost
from porter.datasets.rows import SPLITS
from porter.datasets.store import Dataset

_CAUSES_SHOWN = 5


@dataclass(frozen=True)
class Tally:
    pairs: int
    compiled: int
    rejects: int
    cpu_seconds: float  # of the driver, the workers and all their children
    worker_seconds: float  # wall time x workers
    pairs_per_cpu_hour: float | None
    pairs_per_worker_hour: float | None


@dataclass(frozen=True)
class DatasetBuild:
    output: Path
    total: Tally  # its rejects include the pieces that were dropped before any target had them
    targets: Mapping[str, Tally]
    new_pairs: int  # of this run
    causes: Mapping[str, int]  # of rejection, the commonest first
    notes: tuple[str, ...]

    @property
    def pairs(self) -> int:
        return self.total.pairs

    @property
    def rejects(self) -> int:
        return self.total.rejects

    @property
    def exit_status(self) -> int:
        return 0 if self.total.pairs or self.total.compiled else 1

    def to_json(self) -> dict[str, object]:
        return {
            "schema": 1,
            "output": str(self.output),
            **asdict(self.total),
            "new_pairs": self.new_pairs,
            "targets": {name: asdict(tally) for name, tally in self.targets.items()},
            "causes": dict(self.causes),
            "notes": list(self.notes),
        }

    def render(self) -> str:
        table = [["target", "pairs", "compiled", "rejects", "CPU", "pairs/core-hour", "by wall x workers"]]
        table += [[name, *_cells(tally)] for name, tally in self.targets.items()]
        if unchecked := self.rejects - sum(tally.rejects for tally in self.targets.values()):
            table.append(["(none)", "", "", str(unchecked), "", "", ""])
        table.append(["all", *_cells(self.total)])
        if not self.total.compiled:
            table = [[*row[:2], *row[3:]] for row in table]
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = [
            f"{self.output}: {self.pairs} verified pair{'s' * (self.pairs != 1)}, {self.new_pairs} new",
            "",
        ]
        lines += [
            "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in table
        ]
        if causes := list(self.causes.items())[:_CAUSES_SHOWN]:
            lines += [
                "",
                "Commonest causes of rejection:",
                *(f"{count:7}  {cause}" for cause, count in causes),
            ]
        return "\n".join(lines)


def summarise(
    dataset: Dataset, targets: Sequence[str], costs: Mapping[str, Cost], before: int, notes: Sequence[str]
) -> DatasetBuild:
    """`before` is the number of pairs that this run began with."""
    tiers: dict[str, Counter[str]] = {name: Counter() for name in targets}
    causes: Counter[str] = Counter()
    for target, tier, cause in dataset.columns(["target", "tier", "cause"]):
        tiers.setdefault(target, Counter())[tier] += 1
        if tier == "rejected":
            causes[cause or "unknown"] += 1
    spent = costs.values()
    in_all = Cost(
        sum(cost.pairs for cost in spent),
        sum(cost.cpu_seconds for cost in spent),
        sum(cost.worker_seconds for cost in spent),
    )
    total = _tally(sum(tiers.values(), Counter()), in_all)
    by_target = {name: _tally(counts, costs.get(name, Cost())) for name, counts in tiers.items() if name}
    ranked = dict(sorted(causes.items(), key=lambda item: (-item[1], item[0])))
    return DatasetBuild(dataset.folder, total, by_target, total.pairs - before, ranked, tuple(notes))


def note_on_splits(dataset: Dataset) -> str | None:
    """Whole groups are dealt, so few or uneven ones can leave splits that are of no use."""
    train, test = (dataset.count("verified", split=split) for split in SPLITS)
    if test > train:
        said = f"the test split has {test} of the {train + test} pairs"
        advice = "name the largest source first, in a new folder"
    elif train and not test:
        said, advice = "there is no test split", "add more of them, or give a table a `family` column"
    else:
        return None
    return f"{said}, since it takes whole repositories or families, from the third on; {advice}"


def _tally(tiers: Counter[str], cost: Cost) -> Tally:
    times = cost.cpu_seconds, cost.worker_seconds
    by_cpu, by_wall = (round(cost.pairs * 3600 / seconds, 1) if seconds else None for seconds in times)
    counts = tiers["verified"], tiers["compiled"], tiers["rejected"]
    return Tally(*counts, round(cost.cpu_seconds, 2), round(cost.worker_seconds, 2), by_cpu, by_wall)


def _cells(tally: Tally) -> list[str]:
    rates = tally.pairs_per_cpu_hour, tally.pairs_per_worker_hour
    return [
        *map(str, (tally.pairs, tally.compiled, tally.rejects)),
        span(tally.cpu_seconds),
        *("-" if rate is None else f"{rate:.0f}" for rate in rates),
    ]
