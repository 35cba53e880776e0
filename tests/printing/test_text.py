"""How the printed code reads. Everything here is compiled as well."""

import numpy as np
import pytest
from opencl_kernels import Kernels, translate

from porter.printing.wrapping import WIDTH

pytestmark = pytest.mark.opencl

SOURCE = r"""
#define TILE 16
#define SCALE 0.1
typedef float Real;

// A point mass.
struct Body {
    Real mass;  // in kg
    int kind;
};

/* Moves each body
 * by one step. */
__global__ void advance(Body* __restrict__ bodies, const float* __restrict__ forces,
                        unsigned long long* seen) {
    __shared__ Real tile[TILE];
    int i = (blockIdx.x * blockDim.x) + threadIdx.x;  // one body each
    Body* body = bodies + i;
    tile[threadIdx.x] = ((forces[i]) * 0.5);
    __syncthreads();

    // By kind.
    if (body->kind == 'a') {
        body->mass = SCALE;
    } else if ((body->kind & 0xF0u) != 0 && body->mass > 1e-3f || i == 0) {
        body->mass *= 2.0;
    } else {
        if (!i) return;
    }
#pragma unroll 4
    for (int k = 0; k < TILE; k++) body->mass += tile[k] * k;
    seen[i] = 1ULL << i;
    body->mass += forces[i] * forces[i + 1] * forces[i + 2]
        + forces[i + 3] * forces[i + 4] * forces[i + 5] + forces[i + 6] * forces[i + 7];
}
"""
PRINTED = """\
#define TILE 16
#define SCALE 0.1f

typedef float Real;

// A point mass.
typedef struct {
    Real mass;  // in kg
    int kind;
} Body;

/* Moves each body
 * by one step. */
kernel void advance(global Body* bodies, global const float* restrict forces, global ulong* seen) {
    local Real tile[TILE];
    int i = get_global_id(0);  // one body each
    global Body* body = bodies + i;
    tile[get_local_id(0)] = forces[i] * 0.5f;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    // By kind.
    if (body->kind == 'a') {
        body->mass = SCALE;
    } else if (((body->kind & 0xF0u) != 0 && body->mass > 1e-3f) || i == 0) {
        body->mass *= 2.0f;
    } else if (!i) {
        return;
    }
    #pragma unroll 4
    for (int k = 0; k < TILE; k++) {
        body->mass += tile[k] * k;
    }
    seen[i] = 1UL << i;
    body->mass += forces[i] * forces[i + 1] * forces[i + 2] + forces[i + 3] * forces[i + 4] * forces[i + 5] +
                  forces[i + 6] * forces[i + 7];
}
"""


def test_names_comments_and_spellings_survive_without_needless_casts(tmp_path):
    kernels = Kernels(SOURCE, tmp_path, ["-Werror"])
    assert kernels.text.partition("\n\n")[2] == PRINTED
    assert kernels.description["features"] == []


def test_only_kernels_whose_results_depend_on_double_need_it(tmp_path):
    source = """
        __global__ void exact(float* x) { x[0] = x[1] > 0.25 ? -x[2] / 3.0 : 0.1; x[3] += 1.0; }
        __global__ void inexact(float* x) { x[0] = x[1] * 0.1; }
        __global__ void chained(float* x) { x[0] = x[1] * 3.0 - x[2]; }
    """
    kernels = Kernels(source, tmp_path)
    needs = {kernel["name"]: kernel["features"] for kernel in kernels.description["kernels"]}
    assert needs == {"exact": [], "inexact": ["double"], "chained": ["double"]}
    values = np.array([0, 1, 7, 2], np.float32)
    kernels.launch("exact", 1, 1, values)
    assert values.tolist() == [np.float32(-7 / 3), 1, 7, 3]


def test_long_tables_and_sums_are_wrapped(tmp_path):
    numbers = ", ".join(map(str, range(600)))
    terms = " + ".join(f"table[out[0] + {number}]" for number in range(600))
    source = f"__global__ void add(int* out) {{ const int table[] = {{{numbers}}}; out[0] = {terms}; }}"
    kernels = Kernels(source, tmp_path)
    assert max(map(len, kernels.text.splitlines())) <= WIDTH
    out = np.zeros(1, np.int32)
    kernels.launch("add", 1, 1, out)
    assert out[0] == sum(range(600))


def test_a_shift_that_can_reach_the_width_is_warned_of(tmp_path):
    source = """__global__ void k(unsigned* x, long* y, int n) { y[0] <<= 32;
        x[0] = x[1] << 32;
        x[0] = ~0u >> (32 - threadIdx.x);
        x[0] = x[1] << n | x[2] >> (32 - n);
        x[0] = x[1] << n | x[1] >> (32 - n);
        y[0] = (x[1] >> (32 - 7)) + (y[1] >> (32 - n));
    }"""
    found = translate(source, tmp_path, kernels_only=True).diagnostics
    assert [(warning.code, warning.line) for warning in found] == [("P0564", line) for line in (2, 3, 4)]
