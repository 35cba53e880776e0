import subprocess
from pathlib import Path

import pytest

from porter.checker import compiler
from porter.checker.building import Builder
from porter.errors import PorterError

PROGRAMS = Path(__file__).parent / "programs"
EXPECT = {"expect.h": (PROGRAMS / "expect.h").read_text()}


@pytest.fixture(params=["c++", pytest.param("clang++-19", marks=pytest.mark.clang)])
def each_compiler(request, monkeypatch):
    monkeypatch.setenv("CXX", request.param)


@pytest.mark.parametrize(("name", "printed"), [("syntax", "1 done"), ("passes", "done"), ("warps", "done")])
@pytest.mark.usefixtures("each_compiler")
def test_programs_that_check_themselves(emulate, name, printed):
    side = emulate((PROGRAMS / f"{name}.cu").read_text(), files=EXPECT)
    assert (side.stdout, side.stderr, side.exit_code) == (printed + "\n", "", 0)


@pytest.mark.qemu
@pytest.mark.parametrize(("name", "printed"), [("syntax", "1 done"), ("warps", "done")])
def test_fibers_and_launches_on_arm64(make_program, monkeypatch, name, printed):
    monkeypatch.setenv("CXX", "aarch64-linux-gnu-g++")
    program = make_program((PROGRAMS / f"{name}.cu").read_text(), files=EXPECT)
    built = Builder(compiler.find(), program, "cuda").build(32)
    command = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", *built.command]
    assert subprocess.run(command, capture_output=True, text=True, timeout=300).stdout == printed + "\n"


@pytest.mark.parametrize(
    ("lanes", "printed"), [(32, "32 32 ffffffff 31 32 64\n"), (64, "64 0 ffffffffffffffff 32 64 64\n")]
)
def test_hip_follows_the_wave_size(emulate, lanes, printed):
    source = r"""
        #include <hip/hip_runtime.h>
        __global__ void show() {
            constexpr int size = warpSize;
            int first = __shfl(int(threadIdx.x), 0);
            int next = __shfl(__shfl_down(int(threadIdx.x % size), 1), 31);
            unsigned long long all = __ballot(1);
            if (hipThreadIdx_x == 40)
                printf("%d %d %llx %d %d ", size, first, all, next, __AMDGCN_WAVEFRONT_SIZE);
        }
        int main() { show<<<1, 64>>>(); hipDeviceSynchronize(); printf("%d\n", __AMDGCN_WAVEFRONT_SIZE); }
    """
    assert emulate(source, "hip", lanes).stdout == printed


def test_each_unit_has_its_own_device_variables(emulate):
    files = {
        "table.h": "__constant__ int table = VALUE;",
        "other.cu": '#define VALUE 2\n#include "table.h"\n__global__ void other() { printf("%d", table); }',
        "plain.cpp": "#include <cuda_runtime.h>\nint wait_for_device() { return cudaDeviceSynchronize(); }",
        "old.c": "int class = 3; int three(void) { return class; }",
    }
    source = """
        #define VALUE 1
        #include "table.h"
        __global__ void other();
        int wait_for_device();
        extern "C" int three();
        __global__ void own() { printf("%d", table); }
        int main() { own<<<1, 1>>>(); other<<<1, 1>>>(); printf("%d%d", wait_for_device(), three()); }
    """
    assert emulate(source, files=files).stdout == "1203"


@pytest.mark.usefixtures("each_compiler")
def test_clocks_and_seeds_repeat(emulate):
    source = r"""
        #include <chrono>
        #include <random>
        #include <sys/time.h>
        int main() {
            timeval now;
            gettimeofday(&now, nullptr);
            long long ticks = std::chrono::high_resolution_clock::now().time_since_epoch().count();
            printf("%ld %ld %lld %ld %u",
                   (long)time(0), (long)now.tv_usec, ticks, (long)clock(), std::random_device()());
        }
    """
    first, second = emulate(source), emulate(source)
    assert len(first.stdout.split()) == 5
    assert first.stdout == second.stdout


def test_compiler_errors_point_at_the_users_line(emulate):
    with pytest.raises(PorterError, match=r"main\.cu:4:\d+: error.*missing"):
        emulate("__global__ void kernel(int a,\n   int b) {\n\n    missing(a);\n}\nint main() {}")


@pytest.mark.parametrize("source", ["int main() {", "void f() { k<<<1, 1(); }", "struct S {}", "} int x; ("])
def test_malformed_source_gets_an_error(emulate, source):
    with pytest.raises(PorterError, match="does not build"):
        emulate(source)


def test_small_host_blocks_start_as_zeros_when_they_are_reused(emulate):
    source = r"""
    #include <cstdio>
    #include <cstdlib>
    int main() {
        volatile int* first = (int*)malloc(512);
        for (int i = 0; i < 128; ++i) first[i] = 7;
        free((void*)first);
        volatile int* second = (int*)malloc(512);
        int set = 0;
        for (int i = 0; i < 128; ++i) set += second[i] != 0;
        printf("%d\n", set);
    }
    """
    assert emulate(source).stdout == "0\n"


def test_zero_less_a_converted_zero_is_positive(emulate):
    source = r"""
    #include <cstdio>
    __global__ void subtract(int n, float* result) { *result = 0.0f - (float)n; }
    int main() {
        float* result;
        cudaMallocManaged(&result, 4);
        subtract<<<1, 1>>>(0, result);
        cudaDeviceSynchronize();
        printf("%g\n", *result);
    }
    """
    assert emulate(source).stdout == "0\n"
