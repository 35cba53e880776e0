"""Which files a port has, where they lie, and that it builds from its folder alone."""

import os
import shutil
import subprocess

import pytest
from scaffold import lay_out

import porter

MAIN = """\
#define Value 3  // a name that porter_hip.h uses too
#include <cstdio>
#include "kernels.cu"
#include "reference.cpp"
#include "../common/lanes.h"
#include <settings.h>
#define HEADER "sub\\more.cu"
#include HEADER
int main() { fill<<<1, 1>>>(nullptr); printf("%d\\n", expected() + SETTING + more); }
"""
TREE = {
    "app/main.cu": MAIN,
    "app/kernels.cu": '#include "../common/lanes.h"\n__global__ void fill(int* out) { *out = lanes(); }\n',
    "app/reference.cpp": "int expected() { return 32; }\n",
    "app/sub/more.cu": "const int more = 1;\n",
    "app/unrelated.cu": "int main() {}\n",
    "common/lanes.h": "#pragma once\n__device__ inline int lanes() { return warpSize; }\n",
    "include/settings.h": "#define SETTING 1\n",
}


def ported(result):
    return {name: text.decode() for name, text in result.files.items() if name != "CMakeLists.txt"}


@pytest.mark.hipcc
def test_the_port_of_one_file_builds_with_no_flags_once_the_input_is_gone(tmp_path):
    tree, out = lay_out(tmp_path / "input", TREE), tmp_path / "out"
    result = porter.translate(tree / "app/main.cu", to="hip", output=out, include_dirs=[tree / "include"])
    assert sorted(ported(result)) == [
        "external/common/lanes.h",
        "external/include/settings.h",
        "kernels.hip.inc",
        "main.hip",
        "porter_hip.h",
        "reference.cpp.inc",
        "sub/more.hip",
    ]
    shutil.rmtree(tree)
    sources = [*out.glob("*.hip"), *out.glob("*.cpp")]
    command = ["hipcc", "-std=c++17", "--offload-arch=gfx90a", *sources, "-o", "program"]
    built = subprocess.run(command, cwd=out, env={**os.environ, "HIP_PLATFORM": "amd"}, capture_output=True)
    assert built.returncode == 0, built.stderr.decode()


def test_cuda_cxx_and_c_units_share_headers_and_keep_their_meaning(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    files = {
        "shared.h": """\
#include <cuda_runtime_api.h>
#ifdef __CUDACC__
__device__ inline int last_lane(int value) { return __shfl_sync(~0u, value, warpSize - 1); }
#endif
#ifdef __cplusplus
extern "C" {
#endif
int* allocate(void);
void run(int* out);
#ifdef __cplusplus
}
#endif
""",
        "memory.c": """\
#include "shared.h"
int* allocate(void) {
    void* p = 0;
#if CUDART_VERSION >= 10000
    cudaMalloc(&p, 64 * sizeof(int));
#endif
    return p;
}
""",
        "kernel.cu": """\
#include "shared.h"
__global__ void k(int* out) { out[threadIdx.x] = last_lane(threadIdx.x); }
void run(int* out) { k<<<1, 64>>>(out); k<<<1, 5000>>>(out); }
""",
        "main.cpp": """\
#include <cstdio>
#include "shared.h"
int main() {
    int *out = allocate(), first;
    run(out);
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    printf("%d %d\\n", first, cudaGetLastError() != cudaSuccess);
}
""",
    }
    check = porter.check(lay_out(tmp_path, files), to="hip")
    (result,) = check.results.values()
    assert (check.verdict, result.candidate.stdout) == ("match", "31 1\n"), check.render()


def test_a_name_that_one_program_defines_is_still_cuda_s_in_another(tmp_path):
    kernel = '#include "../common.h"\n__global__ void k(int* p) { *p = warpSize; }\nint main() {}\n'
    files = {
        "common.h": "#pragma once\n",
        "a/own.h": "#define warpSize 16\n",
        "a/main.cu": '#include "own.h"\n' + kernel,
        "b/main.cu": kernel,
    }
    result = ported(porter.translate(lay_out(tmp_path, files), to="hip"))
    assert "*p = warpSize;" in result["a/main.hip"]
    assert "*p = porter::warp_size;" in result["b/main.hip"]


def test_one_odd_file_does_not_lose_the_rest(tmp_path):
    files = {"main.cu": '#include "broken.h"\nint main() {}\n', "broken.h": "/* open", "stray.h": b"\0\1\2"}
    result = porter.translate(lay_out(tmp_path, files), to="hip")
    assert list(ported(result)) == ["main.hip"]
    assert [(found.path.name, found.severity) for found in result.diagnostics] == [
        ("broken.h", "error"),
        ("stray.h", "warning"),
    ]


def test_taken_names_are_not_overwritten_and_hip_files_are_not_translated(tmp_path):
    native = "__global__ void k(int* p) { *p = warpSize; }\n"
    files = {
        "main.cu": '#include "k.cu"\n#include "porter_hip.h"\nint main() {}\n',
        "k.cu": native,
        "k.hip": native,
        "porter_hip.h": "// the user's\n",
    }
    result = ported(porter.translate(lay_out(tmp_path, files), to="hip"))
    assert result["k.hip"] == native
    assert result["porter_hip_2.h"] == "// the user's\n"
    assert result["main.hip"].endswith('#include "k_2.hip"\n#include "porter_hip_2.h"\nint main() {}\n')


def test_includes_that_form_a_cycle_or_pass_through_a_link_are_followed(tmp_path):
    files = {
        "real/app/main.cu": '#include "../a.h"\n',
        "real/a.h": '#include "b.h"\n',
        "real/b.h": '#include "a.h"\n',
    }
    lay_out(tmp_path, files).joinpath("link").symlink_to(tmp_path / "real/app")
    result = ported(porter.translate(tmp_path / "link/main.cu", to="hip"))
    assert sorted(result) == ["external/a.h", "external/b.h", "main.hip"]
