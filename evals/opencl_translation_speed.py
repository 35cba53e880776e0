"""Measures `porter translate --to opencl` against `nvcc -c`, on each program of a folder.

    python evals/opencl_translation_speed.py FOLDER [NAME ...]

Each subfolder or .cu file of FOLDER is a program. nvcc compiles its units one after another, with the flags
that porter reads from its build. The tools alternate as fresh processes, timed by the wall clock. porter's
cache is filled first, as it is after a user's first run. Programs that either tool refuses are listed, and
left out of the median. The exit status is 1 if the median ratio is above 1.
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
import time
from collections.abc import Sequence
from pathlib import Path

from porter import PorterError, builds
from porter.program import Unit


def seconds_for(commands: Sequence[Sequence[object]]) -> float | None:
    """None if one of them fails."""
    started = time.perf_counter()
    for command in commands:
        words = [str(word) for word in command]
        if subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True).returncode:
            return None
    return time.perf_counter() - started


def nvcc_command(nvcc: str, unit: Unit, scratch: Path) -> list[object]:
    flags = [*(f"-I{folder}" for folder in unit.include_dirs), *(f"-D{define}" for define in unit.defines)]
    flags += [f"--pre-include={path}" for path in unit.forced_includes]
    flags += ["-x", "cu"] if unit.language == "cuda" else []
    flags += [f"-std={unit.standard}"] if unit.standard else []
    return [nvcc, "-c", *flags, unit.path, "-o", scratch / "unit.o"]


def porter_command(path: Path, scratch: Path) -> list[object]:
    shutil.rmtree(scratch / "port", ignore_errors=True)
    return [sys.executable, "-m", "porter", "translate", path, "--to", "opencl", "-o", scratch / "port"]


def ratio_for(path: Path, nvcc: str, scratch: Path) -> float | None:
    try:
        units = {unit for program in builds.find_programs(path).programs for unit in program.units}
    except PorterError as error:
        print(f"{path.name:28} {error}")
        return None
    ours = seconds_for([porter_command(path, scratch)])
    theirs = ours and seconds_for([nvcc_command(nvcc, unit, scratch) for unit in units])
    if not ours or not theirs:
        print(f"{path.name:28} refused by {'nvcc' if ours else 'porter'}", flush=True)
        return None
    print(f"{path.name:28} porter {ours:5.2f} s   nvcc {theirs:5.2f} s   {ours / theirs:.2f}", flush=True)
    return ours / theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder of programs")
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these")
    parser.add_argument("--nvcc", default="nvcc", metavar="PATH")
    options = parser.parse_args()
    if not shutil.which(options.nvcc):
        parser.error(f"{options.nvcc}: not found")
    entries = sorted(options.folder.iterdir()) if options.folder.is_dir() else []
    paths = [path for path in entries if path.is_dir() or path.suffix == ".cu"]
    paths = [path for path in paths if not options.names or {path.name, path.stem} & {*options.names}]
    if not paths:
        parser.error(f"{options.folder}: holds no such programs")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        seconds_for([porter_command(paths[0], scratch)])
        ratios = [ratio for path in paths if (ratio := ratio_for(path, options.nvcc, scratch))]
    if not ratios:
        sys.exit("no program was accepted by both tools")
    median = statistics.median(ratios)
    print(f"median of {len(ratios)} of {len(paths)} programs: {median:.2f} times the time of nvcc -c")
    return 0 if median <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
