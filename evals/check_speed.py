"""Measures a default `porter check` of a small program against `nvcc -c` on it.

    python evals/check_speed.py [FILE.cu] [--runs N]

Every command is a fresh process, and porter has a cache of its own that starts empty. The first check also
builds the emulator, which happens once for each compiler. After that, each round changes the program, so
that nothing of it is cached, and times nvcc, a check, and a repeat of that check, without and with hipcc.
Ratios are of the medians. The target is for a new program, with the emulator built; the exit status is 1 if
it is missed without hipcc, whose time is AMD's compiler building the port for two GPUs.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from translation_speed import SMALL_FILE, Cost, measure

TARGET = 4.0
NVCC = "nvcc -c"
NEW = "check of a new program"


def version(*words: str) -> str:
    lines = subprocess.run(words, capture_output=True, text=True).stdout.splitlines()
    return next((line for line in lines if "release" in line), lines[0])


def command(source: Path) -> list[str]:
    return [sys.executable, "-m", "porter", "check", str(source), "--device", "cpu", "--stdin", os.devnull]


def check(source: Path, *, hipcc: bool) -> Cost:
    os.environ["HIPCC"] = "" if hipcc else "none"
    return measure(command(source))


def take_costs(text: str, folder: Path, runs: int) -> dict[str, list[Cost]]:
    source = folder / "program.cu"
    costs: dict[str, list[Cost]] = defaultdict(list)

    def change(number: int) -> None:
        source.write_text(f"{text}\nint speed_round() {{ return {number}; }}\n")

    change(0)
    costs["first check ever, which builds the emulator"].append(check(source, hipcc=False))
    for number in range(1, runs + 1):
        for hipcc in (False, True) if shutil.which("hipcc") else (False,):
            change(2 * number + hipcc)
            costs[NVCC].append(measure(["nvcc", "-c", source, "-o", folder / "program.o"]))
            costs[NEW + ", with hipcc" * hipcc].append(check(source, hipcc=hipcc))
            costs["repeat" + ", with hipcc" * hipcc].append(check(source, hipcc=hipcc))
    if (last := subprocess.run(command(source), capture_output=True, text=True)).returncode:
        sys.exit(f"the program must match, or its times mean nothing:\n{last.stdout}{last.stderr}")
    return costs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path, help="a program in one file (default: a small one)")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    if not shutil.which("nvcc"):
        parser.error("nvcc is needed, as the yardstick")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    with tempfile.TemporaryDirectory(prefix="porter-speed-") as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        costs = take_costs(
            options.file.read_text() if options.file else SMALL_FILE, Path(scratch), options.runs
        )
    print(f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    print(version("nvcc", "--version"))
    medians = {name: Cost(*map(statistics.median, zip(*some, strict=True))) for name, some in costs.items()}
    print(f"{'':44}{'wall':>8}{'ratio':>7}{'CPU':>9}{'ratio':>7}")
    for name, cost in medians.items():
        wall, cpu = cost.wall_seconds, cost.cpu_seconds
        ratios = wall / medians[NVCC].wall_seconds, cpu / medians[NVCC].cpu_seconds
        print(f"{name:44}{wall:6.2f} s{ratios[0]:7.2f}{cpu:7.2f} s{ratios[1]:7.2f}")
    is_met = medians[NEW].wall_seconds <= TARGET * medians[NVCC].wall_seconds
    print(f"target, at most {TARGET:g} times nvcc's wall time: {'met' if is_met else 'missed'}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
