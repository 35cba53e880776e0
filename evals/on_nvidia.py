"""Run CUDA programs on an NVIDIA GPU, to test the values that the emulator is held to.

    python3 evals/on_nvidia.py [FOLDER ...] [--build-only]

Each NAME.cu is built with nvcc for the architecture that the emulator models, and run. With a NAME.out beside
it, it must print exactly that. Without one, it must exit with 0 and print no line of the form `line N: ...`,
which is how the emulator's test programs report a wrong value. Those programs are always included.
It needs nvcc and the standard library only.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"
OWN_FOLDERS = [TESTS / "checker/programs", *sorted((TESTS / "include/emulator").glob("*/"))]
NVCC = [
    "nvcc",
    "-std=c++17",
    "-O2",
    "-w",
    "-arch=compute_80",
    "--extended-lambda",
    "--expt-relaxed-constexpr",
]


def run(command: list[str], seconds: int = 300) -> tuple[int, str, str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds)
    except (OSError, subprocess.TimeoutExpired) as error:
        return -1, "", str(error)
    return done.returncode, done.stdout, done.stderr


def find_fault(source: Path, build_only: bool) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/program"
        status, _, log = run([*NVCC, str(source), "-o", program, "-lcuda"])
        if status:
            return "does not build: " + next((line for line in log.splitlines() if "error" in line), log)
        if build_only:
            return None
        status, printed, log = run([program], seconds=60)
    expected = source.with_suffix(".out")
    if status:
        return f"exits with {status}: {(printed + log)[-400:]}"
    if expected.exists():
        return None if printed == expected.read_text() else f"prints:\n{printed}"
    return "\n".join(re.findall(r"^line \d+: .*", printed, re.M)[:40]) or None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--build-only", action="store_true", help="for a machine with no GPU")
    options = parser.parse_args()
    if not shutil.which("nvcc"):
        parser.error("nvcc is not on the PATH")
    if missing := [str(folder) for folder in options.folders if not any(folder.glob("*.cu"))]:
        parser.error(f"no .cu file in {', '.join(missing)}")
    device = run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"])[1].strip()
    if not device and not options.build_only:
        parser.error("nvidia-smi finds no GPU")
    print(f"GPU and driver: {device or 'none'}\nnvcc: {run(['nvcc', '--version'])[1].splitlines()[-1]}")
    sources = [source for folder in options.folders + OWN_FOLDERS for source in sorted(folder.glob("*.cu"))]
    with ThreadPoolExecutor() as pool:
        faults = list(pool.map(lambda source: find_fault(source, options.build_only), sources))
    for source, fault in zip(sources, faults, strict=True):
        print(f"{source.parent.name}/{source.name}: {fault or 'ok'}")
    print(f"{faults.count(None)} of {len(sources)} {'build' if options.build_only else 'agree'}")
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main())
