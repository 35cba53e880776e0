"""Atomics, printing and textures, in whole programs whose output must be the CUDA emulator's."""

import re

import numpy as np
import pytest
from opencl_kernels import Kernels, run_program, translate

from porter.mappings.opencl_device import device_advice, device_table
from porter.targets.opencl import device_helpers

_ATOMICS = r"""
#include <cuda_bf16.h>
#include <cstdio>
typedef unsigned long long Word;
struct Cells {
    float4 four; float2 two; double real; Word wide[5]; long long least; float single, swapped;
    int narrow[7]; unsigned up, down; __half2 pair; __half lone[2]; __nv_bfloat16 brain[2];
    unsigned short small[2];
};
__device__ void update(Cells* c, unsigned i) {
    atomicAdd(&c->real, 0.5 * i); atomicAdd_block(&c->single, 0.25f * i); atomicExch(&c->swapped, -1.5f);
    atomicAdd(c->wide, Word(i) << 31); atomicMax(c->wide + 1, i * 0x9e3779b97f4a7c15ull);
    atomicXor(c->wide + 2, Word(i * i) << 40); atomicOr_system(c->wide + 3, 1ull << i % 61);
    for (Word seen = 0, old; old = seen, (seen = atomicCAS(c->wide + 4, old, old + i)) != old;) {}
    atomicMin(&c->least, 5 - (long long)i * i * 1000000007);
    atomicAdd(c->narrow, i); atomicSub(c->narrow + 1, i); atomicMin(c->narrow + 2, 9 - (int)i);
    atomicMax((unsigned*)c->narrow + 3, -i); atomicOr(c->narrow + 4, i); atomicXor(c->narrow + 5, i * i);
    atomicAnd(c->narrow + 6, ~i);
    atomicInc(&c->up, 36); atomicDec(&c->down, 22);
    atomicAdd(&c->pair, __floats2half2_rn(1, -2)); atomicAdd(c->lone + i % 2, __half(i % 4));
    atomicAdd(c->brain + i % 2, __nv_bfloat16(i % 2 + 1));
    unsigned short seen = 0, old;
    do { old = seen; }
    while ((seen = atomicCAS(c->small + i % 2, old, (unsigned short)(old + 3 * i))) != old);
}
__global__ void count(Cells* out) {
    __shared__ Cells own;
    if (threadIdx.x == 0) memset(&own, 0, sizeof own);
    __syncthreads();
    update(&own, threadIdx.x);
    update(out, blockIdx.x * blockDim.x + threadIdx.x);
    atomicAdd(&out->four, make_float4(1, 2, 3, 4)); atomicAdd(&out->two, make_float2(5, 6));
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0 && blockIdx.x == 1) memcpy(out + 1, &own, sizeof own);
}
int main() {
    Cells* cells;
    unsigned words[2 * sizeof(Cells) / 4];
    cudaMalloc(&cells, sizeof words);
    cudaMemset(cells, 0, sizeof words);
    count<<<4, 64>>>(cells);
    cudaMemcpy(words, cells, sizeof words, cudaMemcpyDeviceToHost);
    for (unsigned word : words) printf("%x\n", word);
}
"""
_PRINTING = r"""
#include <cassert>
#include <cstdio>
#define WIDTH 7
__global__ void say(int i, float x, long long big) {
    assert(i < 0);
    printf("%d %5i %-5u| %04x %#o %c %%, {%+d}\n", i, i, 7u, 255, 8, 'q', 3);
    printf("%lld %llu %zu %lx %hd %hhu\n", big, big, sizeof big, (long)big, 70000, 300);
    printf("%f %.2lf %8.3e %g %*d %.*f\n", x, 2.0 * x, x, x, WIDTH, i, 1, x);
    printf("%s %-6s|%s\n", "one", "two", i < 0 ? "below" : "above");
    printf("plain, with a comma\n");
    const char *format = "%s %lld\n", *word = "named";
    printf(format, word, big);
    printf(i > 0 ? "first %d\n" : x > 1 ? "second %d\n" : "third\n", i++);
    printf("%d\n", i);
}
int main() {
    say<<<1, 1>>>(-12, 1.375f, -5000000000);
    cudaDeviceSynchronize();
}
"""
_TEXTURES = r"""
#include <cstdio>
#include <cstring>
__global__ void sample(cudaTextureObject_t line, cudaTextureObject_t plane, cudaTextureObject_t cube,
                       cudaTextureObject_t bytes, float scale, float* out) {
    int i = threadIdx.x;
    float x = (i * 0.4375f - 6) * scale, y = (i % 7 * 1.3125f - 2) * scale, z = (i % 5 - 0.75f) * scale;
    float4 colour = tex2D<float4>(bytes, x, y);
    out[i] = tex1D<float>(line, x) + 3 * tex2D<float>(plane, x, y) + 5 * tex3D<float>(cube, x, y, z);
    out[i + 64] = colour.x + 2 * colour.y + 4 * colour.w;
}
__global__ void fetch(cudaTextureObject_t pairs, float* out) {
    short2 pair = tex1Dfetch<short2>(pairs, (int)threadIdx.x - 3);
    out[threadIdx.x] = pair.x - 2 * pair.y;
}
template <class T> cudaArray_t array_of(const void* data, int width, int height, int depth) {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr((void*)data, width * sizeof(T), width, height ? height : 1);
    copy.dstArray = array;
    copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return array;
}
void show(const float* results, int count) {
    float values[128];
    cudaMemcpy(values, results, sizeof values, cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; ++i) printf("%.6f\n", values[i]);
}
int main() {
    float data[128], *results;
    unsigned words[32];
    for (int i = 0; i < 128; ++i) data[i] = i * i % 37, words[i % 32] = i * 2654435761u;
    cudaMalloc(&results, sizeof data);
    cudaArray_t arrays[] = {array_of<float>(data, 8, 0, 0), array_of<float>(data, 8, 4, 0),
                            array_of<float>(data, 8, 4, 3), array_of<char4>(words, 8, 4, 0)};
    for (int way = 0; way < 16; ++way) {
        cudaTextureObject_t t[4];
        for (int k = 0; k < 4; ++k) {
            cudaResourceDesc resource = {};
            resource.resType = cudaResourceTypeArray;
            resource.res.array.array = arrays[k];
            cudaTextureDesc how = {};
            for (auto& mode : how.addressMode) mode = cudaTextureAddressMode(way % 4);
            how.filterMode = way & 4 ? cudaFilterModeLinear : cudaFilterModePoint;
            how.normalizedCoords = way / 8;
            how.readMode = k == 3 ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
            cudaCreateTextureObject(t + k, &resource, &how, nullptr);
        }
        sample<<<1, 64>>>(t[0], t[1], t[2], t[3], way / 8 ? 0.125f : 1, results);
        show(results, 128);
    }
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    cudaMalloc(&resource.res.linear.devPtr, sizeof words);
    cudaMemcpy(resource.res.linear.devPtr, words, sizeof words, cudaMemcpyHostToDevice);
    resource.res.linear.desc = cudaCreateChannelDesc<short2>();
    resource.res.linear.sizeInBytes = sizeof words;
    cudaTextureDesc how = {};
    cudaTextureObject_t pairs;
    cudaCreateTextureObject(&pairs, &resource, &how, nullptr);
    fetch<<<1, 40>>>(pairs, results);
    show(results, 40);
}
"""


@pytest.fixture
def outputs(emulate, tmp_path, request):
    def run(source, runtime="pocl"):
        environment = request.getfixturevalue(f"{runtime}_environment")
        original, port = emulate(source), run_program(source, tmp_path, environment)
        assert (original.exit_code, port.returncode) == (0, 0), original.stderr + port.stderr
        assert original.stdout
        return original.stdout.splitlines(), port.stdout.splitlines()

    return run


@pytest.mark.opencl
@pytest.mark.parametrize("source", [_ATOMICS, _PRINTING], ids=["atomics", "printf"])
def test_same_output(source, outputs):
    original, port = outputs(source)
    assert port == original


@pytest.mark.opencl
@pytest.mark.parametrize("runtime", ["pocl", pytest.param("intel", marks=pytest.mark.intel_opencl)])
def test_textures(runtime, outputs):
    original, port = (list(map(float, lines)) for lines in outputs(_TEXTURES, runtime))
    assert port == pytest.approx(original, abs=1e-4)


@pytest.mark.opencl
def test_a_failed_assertion_is_printed_and_warned_of(tmp_path, capfd):
    kernels = Kernels("__global__ void k(int n) { assert(n > threadIdx.x); }", tmp_path)
    assert [found.code for found in kernels.translation.diagnostics] == ["P0551"]
    kernels.launch("k", 1, 2, 1)
    expected = "main.cu:1: block: [0,0,0], thread: [1,0,0] Assertion `n > threadIdx.x` failed.\n"
    assert capfd.readouterr().out == expected


@pytest.mark.opencl
def test_floats_need_no_double(tmp_path):
    source = """__global__ void k(float* p) {
        printf("%f", p[0]);
        p[0] = __fmaf_rz(p[0], erfinvf(p[1]), j0f(p[2])) + __fdiv_ru(p[0], p[1]);
    }"""
    kernels = Kernels(source, tmp_path)
    assert kernels.description["kernels"][0]["features"] == []
    assert "porter_atomic" not in kernels.text


@pytest.mark.opencl
def test_a_program_may_define_what_nvcc_has_built_in(tmp_path):
    source = """#include <algorithm>
    using namespace std;
    int min(int, int) { return -1; }
    __device__ int max(int, int) { return -2; }
    __global__ void k(int* p) { p[0] = min(p[0], 3), p[1] = max(p[1], 3), p[2] = umin(p[2], 3); }"""
    values = np.full(3, 9, np.int32)
    Kernels(source, tmp_path).launch("k", 1, 1, values)
    assert values.tolist() == [3, -2, 3]


@pytest.mark.opencl
def test_asynchronous_copies(tmp_path):
    source = """#include <cuda_pipeline.h>
    __global__ void k(int* p) {
        __shared__ int tile[2];
        __pipeline_memcpy_async(tile, p, 8, 4);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        p[0] = tile[1], p[1] = tile[0];
    }"""
    values = np.array([5, 6], np.int32)
    Kernels(source, tmp_path).launch("k", 1, 1, values)
    assert values.tolist() == [0, 5]


def test_what_opencl_lacks_is_reported(tmp_path):
    statements = {
        "*p = clock();": "P0550",
        "*p = *(int*)malloc(4);": "P0550",
        "int own = 0; *p = atomicAdd(&own, 1);": "P0550",
        "surf2Dwrite(1, t, 0, 0);": "P0550",
        "*p = tex2D<long>(t, 0, 0);": "P0550",
        "wmma::fragment<wmma::accumulator, 16, 16, 16, float> c; wmma::fill_fragment(c, 0);": "P0550",
        "__threadfence();": "P0551",
        "__trap();": "P0551",
        'printf("%s", (char*)p);': "P0552",
        "printf((char*)p);": "P0552",
        'printf("%*d", *p, 1);': "P0552",
        'printf("%d %d", 1);': "P0552",
        'printf("%d", t);': "P0553",
    }
    opening = "#include <mma.h>\nusing namespace nvcuda; __global__ void k(int* p, cudaTextureObject_t t) {"
    source = "\n".join([opening, *statements, "}"])
    found = translate(source, tmp_path, kernels_only=True).diagnostics
    assert sorted((one.line, one.code) for one in found) == list(enumerate(statements.values(), 3))


def test_rows_use_each_argument_once_and_name_real_helpers():
    for name, rows in device_table().items():
        for row in rows:
            used = re.findall(r"\{\d\}", row.opencl)
            assert len(used) == len(set(used)), name
            assert row.opencl or set(row.notes) & device_advice().keys(), name
            plain = [helper for helper in device_helpers.mentioned(row.opencl) if helper.islower()]
            assert device_helpers.text(plain) or not plain
