"""C++ in device code must compute what g++ makes of the same text."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from opencl_kernels import Kernels

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cu"))


@pytest.mark.opencl
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_the_port_gives_the_numbers_of_the_host_compiler(program, tmp_path):
    reference = tmp_path / "reference"
    subprocess.run(["g++", "-w", "-std=gnu++17", "-x", "c++", program, "-o", reference], check=True)
    expected = list(map(int, subprocess.run([reference], check=True, capture_output=True).stdout.split()))

    numbers = np.zeros(1024, np.int64)
    Kernels(program, tmp_path).launch("run", 1, 1, numbers, 3)
    assert len(expected) > 20
    assert numbers[1 : 1 + numbers[0]].tolist() == expected
