"""Kernels that check C++'s rules for themselves must still pass once printed as OpenCL C."""

import re
from pathlib import Path

import numpy as np
import pytest
from opencl_kernels import Kernels

pytestmark = pytest.mark.opencl

PROGRAMS = Path(__file__).with_name("programs")


@pytest.mark.parametrize("name", ["arithmetic", "memory"])
def test_kernels_meet_their_own_expectations(name, tmp_path):
    source = PROGRAMS / f"{name}.cu"
    kernels = Kernels(source, tmp_path)
    failed_lines = {}
    for kernel in re.findall(r"^TEST\((\w+)\)", source.read_text(), re.M):
        failed = np.zeros(1, np.int32)
        kernels.launch(kernel, 1, 1, failed, 1)
        failed_lines[kernel] = int(failed[0])
    assert set(failed_lines.values()) == {0}, failed_lines
