"""What the tracer is told of a program, from the real compilers' output."""

from pathlib import Path

import pytest
import stand_in_gpu

from porter.checker import compiler
from porter.checker.gpu import description, programs, vendors

SOURCE = """
struct Base { short tag; };
struct Cell : Base { float4 place; Cell* next; bool live[2]; static int count; };
struct Flags { unsigned low : 3; };
union Either { float real; int whole; };
enum class Colour { red };
typedef const double Real;
namespace deep { __device__ double table[3][2]; }
__managed__ float total;
extern __device__ int elsewhere(int);

namespace {
__global__ void __launch_bounds__(64)
hidden(Real* __restrict__ reals, int, __half2* pairs, float (*rows)[3]) {
    total = deep::table[0][0] + elsewhere(1);
}
}
__global__ void structs(Cell* cells, Flags* flags, Either* either, void* any, Cell whole, Colour* colours) {}
__global__ void structs(uchar3* pixels) {}
template <int N, class... Rest> __global__ void packed(char first, Rest... rest) {}
extern "C" int in_c(void);
int main() {
    hidden<<<1, 1>>>(0, in_c() + sizeof(NOTE), 0, 0);
    packed<1><<<1, 1>>>(1, (long*)0, 2.0);
}
"""
HEADERS = {
    "cuda": "#include <cuda_fp16.h>\n",
    "hip": "#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n",
}


@pytest.mark.parametrize(
    "dialect", [pytest.param("cuda", marks=pytest.mark.nvcc), pytest.param("hip", marks=pytest.mark.hipcc)]
)
def test_kernels_and_variables_are_described(make_program, monkeypatch, dialect):
    monkeypatch.delenv("HIPCC", raising=False)
    suffix = "cu" if dialect == "cuda" else "hip"
    files = {
        f"a b/other.{suffix}": "__attribute__((device)) int elsewhere(int n) { return n; }",
        "plain.c": "int in_c(void) { int class = 0; return class; }",
    }
    program = make_program(HEADERS[dialect] + SOURCE, dialect, files)
    units = tuple(unit._replace(defines=('NOTE="a, $b"',)) for unit in program.units)
    program = program._replace(units=units, relocatable_device_code=True)
    built = programs.build(compiler.find(), vendors.find(dialect, stand_in_gpu.GPUS[dialect]), program)
    assert built.kernels == ("hidden", "structs", "packed")
    lines = Path(f"{built.command[0]}.description").read_text().splitlines()
    described = {tuple(line.split("\t")[1:]) for line in lines}
    cell = "48:i2@0,f4@16,f4@20,f4@24,f4@28,p8@32,u1@40,u1@41"
    assert {
        ("hidden", "reals,argument 2,pairs,rows", "*8:f8@0 4 *4:f2@0,f2@2 *4:f4@0"),
        ("structs", "cells,flags,either,any,whole,colours", f"*{cell} * * * 48 *4:u4@0"),
        ("structs", "pixels", "*3:u1@0,u1@1,u1@2"),
        ("table", "", "8:f8@0"),
        ("total", "", "4:f4@0"),
    } <= described
    assert [types for name, _, types in described if name == "packed"] == ["1 *8:i8@0 8"]


@pytest.mark.parametrize(
    ("imported", "reason"),
    [
        ("cuLaunchKernel", "driver API"),
        ("hipModuleLaunchKernel", "driver API"),
        ("cudaMemcpy_ptds", "default stream"),
        ("hipStreamBeginCapture", "graphs"),
        ("hipExtLaunchKernel", "can't follow"),
    ],
)
def test_calls_that_the_tracer_would_miss_are_found(imported, reason):
    assert description.find_obstacle(["cudaMemset", "cuInit"]) is None
    assert reason in description.find_obstacle(["printf", imported])
