"""Compares with NumPy the code that differs by processor: half conversions, and changes of rounding mode."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import porter

EMULATOR = Path(porter.__file__).parent / "include" / "emulator"


@pytest.mark.parametrize(
    ("compiler", "runner"),
    [
        pytest.param(["c++"], [], id="no processor flags"),
        pytest.param(
            ["aarch64-linux-gnu-g++", "-static"], ["qemu-aarch64"], marks=pytest.mark.qemu, id="arm64"
        ),
    ],
)
def test_results_agree_with_numpy(tmp_path, compiler, runner):
    program, source = tmp_path / "narrowing", Path(__file__).with_name("narrowing.cpp")
    subprocess.run([*compiler, "-std=c++17", "-O2", "-I", EMULATOR, source, "-o", program], check=True)

    # Every float that ends in twelve zero bits is a half or a tie between two, in half's range.
    starts = np.arange(0, 2**32, 2**12, dtype=np.int64)
    values = np.concatenate([starts, starts[1::7] - 1, starts[::7] + 1]).astype(np.uint32).view(np.float32)
    output = subprocess.run(
        [*runner, program], input=values.tobytes(), capture_output=True, check=True
    ).stdout
    halves, thirds = np.frombuffer(output, np.float32).reshape(-1, 2).T

    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(halves, values.astype(np.float16).astype(np.float32))
        nearest = values / np.float32(3)
        too_low = nearest.astype(np.float64) * 3 < values
        np.testing.assert_array_equal(
            thirds, np.where(too_low, np.nextafter(nearest, np.float32("inf")), nearest)
        )
