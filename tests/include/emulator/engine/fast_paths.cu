// Kernels that take the engine's fast paths, leave them part of the way, or must not be given them.
#include <cstdio>

__device__ float halved(float value) { return fabsf(value) / 2; }
__device__ unsigned column() { return threadIdx.x; }
__device__ unsigned indirect_column() { return column(); }

__global__ void in_rows(int* out, int count) {
    int i = ((blockIdx.y * gridDim.x + blockIdx.x) * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y;
    i = i * blockDim.x + threadIdx.x;
    if (i >= count) return;
    count = i;  // each thread has its own copy
    out[i] = halved(2 * count);
}

// Threads run in ascending order, also as a plain loop.
__global__ void overlapping(int* to, const int* from) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + 1;
}

__global__ void through_callee(int* out) {
    int i = blockIdx.x * blockDim.x + indirect_column();
    out[i] = i;
}

__global__ void through_pointer(int* out) {
    auto function = column;
    int i = blockIdx.x * blockDim.x + (*function)();
    out[i] = i;
}

template <class Function> __global__ void through_functor(int* out, Function function) {
    int i = blockIdx.x * blockDim.x + function();
    out[i] = i;
}

// Between full barriers, some threads shuffle, count or return.
__global__ void mixed_waits(int* out) {
    __shared__ int values[96];
    int rank = threadIdx.y * blockDim.x + threadIdx.x;
    values[rank] = rank;
    __syncthreads();
    int value = values[95 - rank];
    __syncthreads();
    if (rank >= 64) value = __shfl_xor_sync(~0u, __shfl_xor_sync(~0u, value, 1), 1);
    __syncthreads();
    value += __syncthreads_count(rank % 2) - 48;
    values[95 - rank] = value;
    __syncthreads();
    out[blockIdx.x * 96 + threadIdx.y * blockDim.x + threadIdx.x] = blockIdx.x * 96 + values[rank];
    if (rank >= 40 && rank < 70) return;
    __syncthreads();
    out[blockIdx.x * 96 + rank] += __syncthreads_count(1) - 66;
}

int* out;

void expect_counting(const char* kernel, int count) {
    cudaDeviceSynchronize();
    for (int i = 0; i <= count; ++i) {
        if (out[i] != (i < count ? i : 0)) return void(printf("%s: %d at %d\n", kernel, out[i], i));
    }
    cudaMemset(out, 0, (count + 1) * sizeof(int));
}

int main() {
    cudaMallocManaged(&out, 1 << 20);
    in_rows<<<dim3(20, 5), dim3(37, 3, 2)>>>(out, 22003);
    expect_counting("in_rows", 22003);
    overlapping<<<128, 256>>>(out + 1, out);
    expect_counting("overlapping", 32769);
    through_callee<<<128, 256>>>(out);
    expect_counting("through_callee", 32768);
    through_pointer<<<128, 256>>>(out);
    expect_counting("through_pointer", 32768);
    through_functor<<<128, 256>>>(out, [] __device__() { return threadIdx.x; });
    expect_counting("through_functor", 32768);
    mixed_waits<<<3, dim3(24, 4)>>>(out);
    expect_counting("mixed_waits", 288);
    printf("done");
}
