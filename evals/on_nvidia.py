"""Run CUDA programs on an NVIDIA GPU, to test the emulator's expectations and the GPU executors.

    python3 evals/on_nvidia.py [FOLDER ...] [--build-only]

Each NAME.cu is built with nvcc for the architecture that the emulator models, and run. With a NAME.out beside
it, it must print exactly that. Without one, it must exit with 0 and print no line of the form `line N: ...`,
which is how the emulator's test programs report a wrong value. Those programs are always included.
That part needs nvcc and the standard library only.

Then the tests marked `gpu` check programs and a bare kernel on the GPU against the emulator, and print their
timings. They need pytest and porter's dependencies, but neither a network nor porter installed.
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


def check_executors() -> bool:
    """The tests skip where the GPU can't be used, which here is a failure."""
    survey = (
        "from porter.checker import gpu; one = gpu.survey()[0]; print(one.detail); exit(not one.available)"
    )
    tests = ["-m", "pytest", "-m", "gpu", "-k", "cuda", "-v", "-s", "-rs", str(TESTS / "checker/gpu")]
    return all(
        subprocess.run([sys.executable, *arguments], cwd=TESTS.parent).returncode == 0
        for arguments in (["-c", survey], tests)
    )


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
    print(f"{faults.count(None)} of {len(sources)} {'build' if options.build_only else 'agree'}", flush=True)
    executors_work = options.build_only or check_executors()
    return 0 if executors_work and not any(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
