"""Ports run on the emulator at both wavefront widths, and are compiled by the real hipcc."""

import os
import subprocess
from pathlib import Path

import pytest
from scaffold import lay_out

import porter

PROGRAMS = Path(__file__).with_name("programs")
OUTPUT = {
    "own_names": "31 1030 -32 103 8 1 63 32 15 1 32\n",
    "vectors": "-2.5 5 11 0 1 8 0 0 3 0 0 0 1 2 5 0 6 \n",
    "lenient": "3 2 1 7 1 0 0 0 40 4 1 0 0 1 0 6 \nstatus 32 4 0 0 0.5\n",
    "macros": "131 8 800 1 1\n1 1 1 1\n",
}


@pytest.mark.hipcc
@pytest.mark.parametrize("name", OUTPUT)
def test_port_compiles_and_prints_what_the_original_does(name):
    check = porter.check(PROGRAMS / f"{name}.cu", to="hip")
    (result,) = check.results.values()
    assert check.verdict == "match", check.render()
    assert result.compiled.ok
    assert [side.stdout for side in (result.original, *result.candidate_runs)] == [OUTPUT[name]] * 3
    assert not check.translation.refused


@pytest.mark.hipcc
def test_a_port_needs_no_flags(tmp_path):
    porter.translate(PROGRAMS / "lenient.cu", to="hip", output=tmp_path)
    environment = {**os.environ, "HIP_PLATFORM": "amd"}
    command = ["hipcc", "-std=c++17", "--offload-arch=gfx90a", "lenient.hip", "-o", "lenient"]
    built = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr


HOST_AND_DEVICE = {
    "Makefile": "app:\n\tnvcc -fmad=false -o app kernel.cu main.cpp\n",
    "common.h": """
#ifdef __CUDACC__
#define COMPILER "device"
__global__ void kernel(float* value) { *value = min(*value, 1.0f); }
#else
#define COMPILER "host"
struct float3 { float x, y, z; };
#endif
void report();
""",
    "kernel.cu": """
#include <cstdio>
#include <cuda_fp16.h>
#include "common.h"
void report() {
    const __half nan = __float2half(sqrt(-1.0f));
    printf("%s %zu %d %g ", COMPILER, sizeof(exp(1.0f)), nan <= nan, cospi(3.0));
}
""",
    "main.cpp": '#include <cstdio>\n#include "common.h"\nint main() { report(); puts(COMPILER); }\n',
}


@pytest.mark.hipcc
@pytest.mark.cmake
def test_host_code_means_the_same_in_the_real_build(tmp_path):
    port = tmp_path / "port"
    translation = porter.translate(lay_out(tmp_path / "app", HOST_AND_DEVICE), to="hip", output=port)
    assert any("-ffp-contract=off" in note for note in translation.notes)
    for arguments in (["-S", ".", "-B", "build", "-DGPU_TARGETS=gfx90a"], ["--build", "build"]):
        step = subprocess.run(["cmake", *arguments], cwd=port, capture_output=True, text=True)
        assert step.returncode == 0, step.stdout + step.stderr
    assert "warning" not in step.stderr
    assert subprocess.check_output([port / "build/app"]) == b"device 4 0 -1 host\n"
