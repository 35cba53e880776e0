"""Checks on a real GPU, each against the emulator. evals/on_nvidia.py runs them."""

import pytest

from porter.checker import Options, check_programs, executors
from porter.checker.kernels import check_kernels

pytestmark = [pytest.mark.gpu, pytest.mark.parametrize("dialect", ["cuda", "hip"])]

KERNEL = """
__constant__ float bias = 1;
__global__ void total(const float4* values, float* sums, int n) {
    __shared__ float partial[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < n ? values[i].x * values[i].w + bias : 0;
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
"""
HOST = """
#include <cstdio>
#include <cstdlib>
#include <ctime>
__managed__ int rounds;
__global__ void count() { ++rounds; }
int main() {
    const int n = 1 << 16;
    float4 *host, *values;
    float *sums, last;
    cudaStream_t stream;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0), cudaStreamCreate(&stream);
    cudaMallocHost((void**)&host, n * sizeof *host);
    cudaMalloc(&values, n * sizeof *host), cudaMallocManaged(&sums, n / 256 * sizeof last);
    srand(time(nullptr));
    rounds = 0;
    for (int i = 0; i < n; ++i) host[i] = make_float4(rand() % 100 / 7.0f, 0, 0, i % 5);
    cudaMemcpyAsync(values, host, n * sizeof *host, cudaMemcpyHostToDevice, stream);
    for (int i = 0; i < 10; ++i) total<<<n / 256, 256, 0, stream>>>(values, sums, n);
    count<<<1, 1, 0, stream>>>();
    cudaStreamSynchronize(stream);
    cudaMemcpyFromSymbol(&last, bias, sizeof last);
    printf("%s: %.0f %g %d\\n", device.name, sums[3], last, rounds);
    return cudaFree(values);
}
"""
BARE = """
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""


@pytest.fixture
def sides(make_program, dialect):
    try:
        executors.choose(dialect, "gpu")
    except executors.NoExecutor as lack:
        pytest.skip(": ".join(lack.args))

    def make(original, candidate):
        hip = "#include <hip/hip_runtime.h>\n" + candidate.replace("cudaDeviceProp", "hipDeviceProp_t")
        return make_program(original), make_program(hip.replace("cuda", "hip"), "hip")

    return make


def require_match_on_gpu(result, dialect):
    print(result.render())
    assert result.verdict == "match"
    side = result.original if dialect == "cuda" else result.candidate
    assert side.kernel_times[0].how == "events"
    assert side.kernel_times[0].launches > 1 and side.peak_bytes_per_second


def test_a_right_program_matches(sides, dialect):
    programs = sides(KERNEL + HOST, KERNEL + HOST)
    require_match_on_gpu(check_programs(*programs, target="hip", options=Options(thorough=True)), dialect)


def test_a_wrong_program_does_not(sides):
    programs = sides(KERNEL + HOST, KERNEL.replace("step > 0", "step > 1") + HOST)
    result = check_programs(*programs, target="hip", options=Options())
    assert (result.verdict, result.difference.buffer) == ("mismatch", "sums")


def test_a_bare_kernel_matches(sides, dialect):
    require_match_on_gpu(
        check_kernels(*sides(BARE, BARE), target="hip", options=Options(), spec=None), dialect
    )
