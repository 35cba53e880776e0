"""Measures the emulator's CPU time against PoCL's, on a vector add and a tiled matrix product.

    python evals/reference_speed.py

It needs PoCL (Debian's pocl-opencl-icd) and pyopencl. Both sides run the same kernels on the same inputs with
the same blocks, on one thread, and both results are checked against NumPy. A figure is the CPU time of a
launch after a warm-up, in the best of several alternating rounds. The emulator is built and traced as in a
check. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from porter.checker import compiler
from porter.checker.building import Builder
from porter.program import Program, Unit

SOURCES = Path(__file__).resolve().with_suffix("")
ROUNDS = 3

Floats = NDArray[np.float32]


class Case(NamedTuple):
    kernel: str
    size: int
    launches: int
    target: float  # the largest ratio of the emulator's time to PoCL's

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size,) if self.kernel == "add" else (self.size, self.size)

    @property
    def block(self) -> tuple[int, ...]:
        return (256,) if self.kernel == "add" else (16, 16)


CASES = (
    Case("add", 1 << 20, 100, 3.0),
    Case("add", 1 << 24, 4, 3.0),
    Case("multiply", 256, 5, 1.0),
    Case("multiply", 512, 1, 1.0),
)


def build_for_emulator() -> tuple[Sequence[str], str]:
    cxx = compiler.find()
    if cxx is None:
        sys.exit("there is no C++ compiler")
    program = Program("kernels", SOURCES, (Unit(SOURCES / "kernels.cu", "cuda", ()),))
    return Builder(cxx, program, "cuda").build(32).command or (), cxx.version


def on_emulator(command: Sequence[str], case: Case, a: Floats, b: Floats) -> tuple[float, Floats]:
    with tempfile.TemporaryDirectory() as folder:
        a.tofile(Path(folder, "a.bin"))
        b.tofile(Path(folder, "b.bin"))
        words = [*command, case.kernel, str(case.size), str(case.launches), folder]
        printed = subprocess.run(words, env={"PORTER_TRACE": folder}, capture_output=True, check=True).stdout
        return float(printed), np.fromfile(Path(folder, "c.bin"), np.float32).reshape(case.shape)


def open_pocl() -> Any:
    os.environ["POCL_MAX_PTHREAD_COUNT"] = "1"  # more threads would only add to its CPU time
    for platform in cl.get_platforms():
        if "Portable Computing Language" in platform.name:
            return cl.CommandQueue(cl.Context(platform.get_devices(cl.device_type.CPU)[:1]))
    sys.exit("PoCL is not installed")


def on_pocl(queue: Any, program: Any, case: Case, a: Floats, b: Floats) -> tuple[float, Floats]:
    result = np.zeros_like(a)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(queue.context, flags, hostbuf=values) for values in (a, b, result)]
    kernel = cl.Kernel(program, case.kernel)
    kernel.set_args(*buffers, np.int32(case.size))

    def launch(count: int) -> float:
        start = time.process_time() - time.thread_time()  # leaves out Python's own thread
        for _ in range(count):
            cl.enqueue_nd_range_kernel(queue, kernel, case.shape, case.block)
        queue.finish()
        return (time.process_time() - time.thread_time() - start) / count

    launch(1)
    seconds = launch(case.launches)
    cl.enqueue_copy(queue, result, buffers[2])
    return seconds, result


def main() -> int:
    command, cxx = build_for_emulator()
    queue = open_pocl()
    program = cl.Program(queue.context, (SOURCES / "kernels.cl").read_text()).build()
    print(f"{queue.device.name}\n{queue.device.platform.version}\n{cxx}\n")
    print(f"{'kernel':10}{'size':>10}{'emulator ms':>14}{'PoCL ms':>10}{'ratio':>8}{'target':>8}")
    missed = False
    for case in CASES:
        a, b = np.random.default_rng(0).random((2, *case.shape), np.float32)
        # Not a @ b, whose BLAS threads would go on spinning and count as PoCL's.
        expected = a + b if case.kernel == "add" else np.einsum("ik,kj->ij", a, b, dtype=np.float64)
        times = []
        for _ in range(ROUNDS):
            sides = on_emulator(command, case, a, b), on_pocl(queue, program, case, a, b)
            if not all(np.allclose(result, expected, rtol=1e-5) for _, result in sides):
                sys.exit(f"a result of {case.kernel} is wrong")
            times.append([1000 * seconds for seconds, _ in sides])
        ours, theirs = np.min(times, axis=0)
        missed |= ours / theirs > case.target
        print(
            f"{case.kernel:10}{case.size:10}{ours:14.3f}{theirs:10.3f}{ours / theirs:8.2f}{case.target:8.1f}"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
