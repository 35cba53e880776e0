"""The programs check themselves. The emulator confirms what they expect, and then their ports must agree."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from opencl_kernels import Kernels, run_program, translate

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cu"))


@pytest.fixture(autouse=True)
def validate_each_pass(monkeypatch):
    monkeypatch.setenv("PORTER_VALIDATE", "1")


@pytest.mark.opencl
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_port_passes_its_own_checks(program, tmp_path):
    report, data = np.zeros(64, np.int32), np.arange(256, dtype=np.int32)
    kernels = Kernels(program, tmp_path)
    kernels.launch("run", 1, 1, report, data, shared_bytes=256)
    assert report[2 : 2 + report[1]].tolist() == [], "these lines fail"
    assert report[0] >= program.read_text().count("CHECK(")
    assert ("} AnyPointer;" in kernels.text) == (program.stem in ("tags", "objects"))
    assert ("ulong AnyPointer;" in kernels.text) == (program.stem in ("hidden_pointers", "idioms"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_the_original_passes_them_too(program, emulate):
    run = emulate(program.read_text(), files={"check.h": program.with_name("check.h").read_text()})
    assert re.fullmatch(r"\d+ checks\n", run.stdout), run.stdout


REFUSED = """
struct Bits { int a : 2, b : 2; };
struct Inner { int items[2], *at; __device__ Inner() : at(items) {} };
__device__ int odd(int n);
__device__ int even(int n) { return n ? !odd(n - 1) : 1; }
__device__ int odd(int n) { return n ? !even(n - 1) : 0; }
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int target, *pointer = &target;
__device__ Inner made() { return Inner(); }
__global__ void refused(int* out, float (*unknown)(float), const char** text) {
    out[0] = even(out[0]) + fibonacci(out[1]);
    float result = unknown(1.0f);
    out[1] = *pointer;
    out[2] = *made().at + result;
    *text = "kept";
    Bits bits;
    (out[0] ? bits.a : bits.b) = 1;
}
__global__ void fine(int* out) { out[0] = 12345; }
"""


def test_what_cannot_be_lowered_is_refused_and_the_rest_is_ported(tmp_path):
    translation = translate(REFUSED, tmp_path, kernels_only=True)
    found = sorted((each.code, each.line) for each in translation.diagnostics if each.code.startswith("P052"))
    assert found == [
        ("P0520", 6),
        ("P0520", 7),
        ("P0521", 12),
        ("P0522", 13),
        ("P0523", 10),
        ("P0524", 9),
        ("P0525", 17),
    ]
    assert any("even -> odd -> even" in each.message for each in translation.diagnostics)
    assert b"out[0] = 12345;" in translation.files[translation.main]


READABLE = """
#include <algorithm>
struct Vec3 {
    float x, y, z;
    __device__ Vec3(float x, float y, float z) : x(x), y(y), z(z) {}
    __device__ Vec3 operator+(const Vec3& b) const { return Vec3(x + b.x, y + b.y, z + b.z); }
};
struct Plus { __device__ float operator()(float a, float b) const { return a + b; } };
__device__ const float weights[2] = {0.25f, 0.75f};
__device__ float first(const float* p) { return p[0]; }
template <class T, int N> __global__ void reduce(T* out) {
    __shared__ T tile[N];
    Plus plus;
    float parts[4] = {};
    *(float4*)parts = float4{};
    tile[0] = plus(first(out), weights[1]);
    Vec3 v = Vec3(1, 2, 3) + Vec3(4, 5, 6);
    out[0] = std::max(first(tile), v.x);
}
template __global__ void reduce<float, 256>(float*);
"""


@pytest.mark.opencl
def test_names_and_calls_read_as_the_source_does(tmp_path):
    kernels = Kernels(READABLE, tmp_path)
    for expected in (
        "Vec3 Vec3_add(",
        "Vec3_add(Vec3_make(",
        "tile[0] = Plus_call(first_global(out), weights[1]);",
        "first_local(tile)",
        "parts[4] __attribute__((aligned(16)))",
        "constant float weights[2]",
    ):
        assert expected in kernels.text
    assert "AnyPointer" not in kernels.text and "&" not in kernels.text
    out = np.array([8], np.float32)
    kernels.launch("reduce_float_256", 1, 1, out)
    assert out[0] == 8.75


def test_hidden_arguments_and_features(tmp_path):
    names = [f"c{number}" for number in range(10)]
    source = f"""
    __constant__ int {", ".join(names)};
    struct Span {{ int* items; }};
    __global__ void many(int* out) {{ *out = {" + ".join(names)}; }}
    __global__ void in_struct(Span span) {{ *span.items = 1; }}
    __global__ void in_memory(int** rows) {{ **rows = 1; }}
    __global__ void as_number(unsigned long long address) {{ *(int*)address = 1; }}
    __global__ void aligned(char* bytes) {{ *(int*)(((size_t)bytes + 3) & ~3ul) = 1; }}
    """
    translation = translate(source, tmp_path, kernels_only=True)
    described = json.loads(translation.files["main.kernels.json"])["kernels"]
    assert [each["name"] for each in described if "svm" in each["features"]] == [
        "in_struct",
        "in_memory",
        "as_number",
    ]
    assert [each["name"] for each in described[0]["arguments"]] == ["out", *names]
    assert translation.files["main.cl"].count(b"constant int*") == 8


FROM_HOST = """
#include <cstdio>
typedef float (*op_t)(float, float);
__device__ float add(float a, float b) { return a + b; }
__device__ float mul(float a, float b) { return a * b; }
__device__ op_t p_add = add;
__device__ op_t p_mul = mul;
__global__ void k(op_t op, float* out) { out[0] = op(3, 4); }
int main() {
    float* d;
    cudaMallocManaged(&d, 4);
    op_t h;
    cudaMemcpyFromSymbol(&h, p_mul, sizeof h); k<<<1, 1>>>(h, d); cudaDeviceSynchronize(); printf("%g ", *d);
    cudaMemcpyFromSymbol(&h, p_add, sizeof h); k<<<1, 1>>>(h, d); cudaDeviceSynchronize(); printf("%g ", *d);
}
"""


@pytest.mark.opencl
def test_the_host_can_choose_a_device_function(tmp_path, pocl_environment):
    assert run_program(FROM_HOST, tmp_path, pocl_environment).stdout == "12 7 "


PER_THREAD = """
#include <cstdint>
#include <cstdio>
__global__ void choose(int* cells) {
    __shared__ int tile[64];
    int t = threadIdx.x, own = t;
    int* p = t & 3 ? tile + t : &own;
    __syncthreads();
    *CHOSEN -= 2;
    cells[t] = own;
}
int main() {
    int* cells;
    cudaMallocManaged(&cells, 256);
    choose<<<1, 64>>>(cells);
    cudaDeviceSynchronize();
    printf("%d %d %d", cells[0], cells[5], cells[60]);
}
"""


@pytest.mark.intel_opencl
@pytest.mark.parametrize("chosen", ["p", "(int*)(uintptr_t)p"])
def test_a_vectorising_compiler_keeps_private_addresses_apart(chosen, tmp_path, intel_environment):
    assert run_program(PER_THREAD.replace("CHOSEN", chosen), tmp_path, intel_environment).stdout == "-2 5 58"


@pytest.mark.opencl
def test_each_thread_changes_its_own_copy_of_a_struct_argument(tmp_path):
    source = """
    struct Sums { int items[4]; };
    __device__ void add(int* items, int at) { items[at] += 1; }
    __global__ void direct(int* out, Sums sums) { out[threadIdx.x] = sums.items[out[threadIdx.x]] += 1; }
    __global__ void helped(int* out, Sums sums) {
        add(sums.items, out[threadIdx.x]);
        out[threadIdx.x] = sums.items[0];
    }
    """
    kernels = Kernels(source, tmp_path)
    for name in ("direct", "helped"):
        out = np.zeros(8, np.int32)
        kernels.launch(name, 1, 8, out, np.full(4, 5, np.int32).tobytes())
        assert out.tolist() == [6] * 8
