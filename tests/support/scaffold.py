"""Lay out files for a test, and run the command as a user would."""

import os
import subprocess
import sys
from pathlib import Path

MAIN = "int main() { return 0; }\n"

DOUBLER = """\
#include <cstdio>
#include <cstdlib>
#ifndef FACTOR
#define FACTOR 2
#endif
__global__ void scale(int* values, int first) { values[threadIdx.x] = FACTOR * (first + threadIdx.x); }
int main(int argc, char** argv) {
    int* on_device;
    int values[3];
    cudaMalloc(&on_device, sizeof values);
    scale<<<1, 3>>>(on_device, argc > 1 ? atoi(argv[1]) : 1);
    cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
    printf("%d %d %d\\n", values[0], values[1], values[2]);
}
"""
DOUBLER_IN_HIP = "#include <hip/hip_runtime.h>\n" + DOUBLER.replace("cuda", "hip")
# Its first argument says where its number comes from, and the second what else it does.
READER = """\
#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void twice(int* value, int given) { *value = 2 * given; }
int main(int argc, char** argv) {
    const char *how = argc > 1 ? argv[1] : "", *then = argc > 2 ? argv[2] : "";
    int number = 1, *on_device;
    if (!strcmp(how, "stdin")) scanf("%d", &number);
    if (!strcmp(how, "env") && getenv("NUMBER")) number = atoi(getenv("NUMBER"));
    if (!strcmp(how, "file")) fscanf(fopen(*then ? then : getenv("FILE"), "r"), "%d", &number);
    cudaMalloc(&on_device, sizeof number);
    do twice<<<1, 1>>>(on_device, number);
    while (!strcmp(then, "forever"));
    cudaMemcpy(&number, on_device, sizeof number, cudaMemcpyDeviceToHost);
    if (!strcmp(how, "write")) fprintf(fopen(then, "w"), "is %d", number);
    printf("%d\\n", number);
}
"""
UNPORTABLE = '__global__ void k() { asm volatile("tcgen05.fence::before_thread_sync;"); }\n' + MAIN


def lay_out(folder: Path, files: dict[str, str | bytes]) -> Path:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def snapshot(folder: Path) -> dict[str, bytes]:
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def porter(
    *arguments: object, cwd: Path, stdin: int = subprocess.DEVNULL, **variables: str
) -> subprocess.CompletedProcess[str]:
    """hipcc is off unless a test names it, since it is slow and has tests of its own."""
    finished = subprocess.run(
        [sys.executable, "-m", "porter", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "HIPCC": "none", **variables},
        stdin=stdin,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished
