// The kernels whose names start with "racing" have a race, and the others have none.
#include <cuda_fp16.h>

#include <atomic>
#include <cstdio>

__device__ int total;

__global__ void racing_histogram(int* bins) { bins[threadIdx.x % 4] += 1; }
__global__ void racing_blocks() { total += threadIdx.x == 0; }
__global__ void racing_neighbours(int* out) {
    __shared__ int values[64];
    values[threadIdx.x] = threadIdx.x;
    __syncwarp();
    out[threadIdx.x] = values[63 - threadIdx.x];
}
__global__ void racing_reuse(int* out) {
    extern __shared__ int dynamic[];
    dynamic[threadIdx.x] = threadIdx.x;
    __syncthreads();
    dynamic[threadIdx.x] = dynamic[63 - threadIdx.x];
}

__global__ void histogram(int* bins, __half* sum) {
    atomicAdd(bins + threadIdx.x % 4, 1);
    atomicCAS(bins + 5, 0, 1);
    atomicAdd(sum, __half(1.0f));
    atomicAdd((__half2*)sum + 1, __half2(1.0f, 1.0f));
    asm("red.global.add.s32 [%0], %1;" ::"l"(bins + 6), "r"(1));
}
__global__ void bytes(char* out) { out[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
__global__ void reduce(int* out) {
    __shared__ int values[64];
    int local[4] = {1, 2, 3, 4};
    values[threadIdx.x] = local[out[8] % 4];
    __syncthreads();
    for (unsigned half = 32; half; half /= 2) {
        if (threadIdx.x < half) values[threadIdx.x] += values[threadIdx.x + half];
        __syncwarp();
    }
    __syncthreads();
    if (threadIdx.x == 40) out[blockIdx.x] = values[0];
}
__global__ void in_step(int* out) {
    __shared__ volatile int values[64];
    values[threadIdx.x] = 1;
    values[threadIdx.x] += values[threadIdx.x ^ 1];
    out[threadIdx.x] = values[threadIdx.x ^ 2];
}

int main() {
    int* out;
    cudaMallocManaged(&out, 1024);
    racing_histogram<<<1, 32>>>(out);
    racing_blocks<<<2, 1>>>();
    racing_neighbours<<<1, 64>>>(out);
    racing_reuse<<<1, 64, 256>>>(out);
    histogram<<<3, 64>>>(out, (__half*)(out + 100));
    bytes<<<3, 33>>>((char*)out);
    in_step<<<1, 64>>>(out);
    cudaMemset(out, 0, 1024);
    for (int turn = 0; turn < 2; ++turn) reduce<<<3, 64>>>(out);
    cudaDeviceSynchronize();
    static std::atomic<int> on_host{out[2]};
    printf("%d", ++on_host);
}
