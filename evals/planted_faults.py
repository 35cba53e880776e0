"""How many planted faults does `porter check --thorough` find, and does it accept harmless rewrites?

    python evals/planted_faults.py [--faults 320] [--rewrites 100] [--seed 1] [--jobs N]

Each program in evals/programs is translated to HIP, and must match. A seeded sample of single edits to the
ports (edits.py), spread evenly over the kinds, is then checked against the originals. An edit that doesn't
compile is left out. A fault that survives counts as a miss, unless survivors.tsv says why it changes nothing.
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from edits import FAULTS, HARMLESS, Edit, edits_of
from tqdm import tqdm

import porter

HERE = Path(__file__).resolve().parent


class Planted(NamedTuple):
    original: Path
    port: Path  # the unedited one
    edit: Edit

    @property
    def label(self) -> str:
        return f"{self.original.stem}\t{self.edit.number}\t{self.edit.line}"


class Outcome(NamedTuple):
    verdict: str
    stage: str  # the first that says mismatch
    cause: str | None


def check(original: Path, candidate: Path) -> Outcome:
    (result,) = porter.check(
        original, candidate, to="hip", thorough=True, timeout=3, device="cpu"
    ).results.values()
    stage = next((stage.name for stage in result.stages if stage.verdict == "mismatch"), "")
    return Outcome(result.verdict, stage, result.cause)


def check_planted(planted: Planted) -> Outcome:
    with tempfile.NamedTemporaryFile("w", dir=planted.port.parent, suffix=".hip") as edited:
        edited.write(planted.edit.source)
        edited.flush()
        return check(planted.original, Path(edited.name))


def sample(ports: dict[Path, Path], rules: dict[str, list[tuple[str, str]]], seed: int) -> Iterator[Planted]:
    every = [
        Planted(one, port, edit) for one, port in ports.items() for edit in edits_of(port.read_text(), rules)
    ]
    random.Random(seed).shuffle(every)
    by_kind = [[one for one in every if one.edit.kind == kind] for kind in rules]
    return (one for row in zip_longest(*by_kind) for one in row if one)


def run(pool: ProcessPoolExecutor, planted: list[Planted], name: str) -> list[tuple[Planted, Outcome]]:
    outcomes = tqdm(pool.map(check_planted, planted), name, len(planted), disable=None)
    pairs = list(zip(planted, outcomes, strict=True))
    built = [(one, outcome) for one, outcome in pairs if outcome.verdict != "not_run"]
    print(f"\n{len(built)} {name}, and {len(pairs) - len(built)} that don't compile")
    return built


def report_faults(results: list[tuple[Planted, Outcome]]) -> bool:
    rows = (line.rpartition("\t") for line in (HERE / "survivors.tsv").read_text().splitlines())
    unchanged = {label for label, _, _ in rows}
    changing = [pair for pair in results if pair[1].verdict == "mismatch" or pair[0].label not in unchanged]
    found = [(one, outcome) for one, outcome in changing if outcome.verdict == "mismatch"]
    for kind in FAULTS:
        planted, real, caught = (
            sum(one.edit.kind == kind for one, _ in group) for group in (results, changing, found)
        )
        print(f"  {kind:10} {planted:4} planted {real:4} change behaviour {caught:4} found")
    print("  found by stage:", dict(Counter(outcome.stage for _, outcome in found).most_common()))
    for one, outcome in changing:
        if outcome.verdict != "mismatch":
            print(f"  MISSED\t{one.label}\t{outcome.verdict} {outcome.cause or ''}")
        elif one.label in unchanged:
            print(f"  FOUND, though listed as changing nothing\t{one.label}\t{outcome.cause}")
    print(f"  {len(found)} of {len(changing)} found: {len(found) / max(1, len(changing)):.1%}")
    return len(found) >= 0.98 * len(changing)


def report_rewrites(results: list[tuple[Planted, Outcome]]) -> bool:
    for one, outcome in results:
        if outcome.verdict != "match":
            print(f"  {outcome.verdict.upper()}\t{one.label}\t{outcome.cause}")
    verdicts = Counter(outcome.verdict for _, outcome in results)
    print(f"  {dict(verdicts)}, of the kinds {dict(Counter(one.edit.kind for one, _ in results))}")
    return not verdicts["mismatch"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=320)
    parser.add_argument("--rewrites", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    os.environ["HIPCC"] = "none"  # it would take most of the time, and runs nothing
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        ports = {}
        for original in sorted((HERE / "programs").glob("*.cu")):
            porter.translate(original, to="hip", output=Path(scratch, original.stem))
            ports[original] = Path(scratch, original.stem, f"{original.stem}.hip")
        for original, outcome in zip(ports, pool.map(check, ports, ports.values()), strict=True):
            if outcome.verdict != "match":
                sys.exit(f"the unedited port of {original.name} gets {outcome.verdict}: {outcome.cause}")
        faults = list(islice(sample(ports, FAULTS, options.seed), options.faults))
        rewrites = list(islice(sample(ports, HARMLESS, options.seed), options.rewrites))
        passed = [
            report_faults(run(pool, faults, "faults")),
            report_rewrites(run(pool, rewrites, "harmless rewrites")),
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
