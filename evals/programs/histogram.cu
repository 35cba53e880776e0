// A histogram and the extremes of its input, by atomics in shared and global memory.
#include "buffer.h"

constexpr int BINS = 16;

__global__ void histogram(const int* samples, unsigned* counts, int* extremes, int n) {
    __shared__ unsigned local[BINS];
    if (threadIdx.x < BINS) local[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int sample = samples[i];
        atomicAdd(&local[(sample >> 4) & 15], 1u);
        atomicMin(&extremes[0], sample * 1000 + i);
        atomicMax(&extremes[1], sample * 1000 - i);
    }
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

int main() {
    const int n = 901;
    Buffer<int> samples(n, any_byte), extremes(2, [](int) { return 128000; });
    Buffer<unsigned> counts(BINS, zero);
    histogram<<<3, 96>>>(samples.data, counts.data, extremes.data, n);
    counts.fetch();
    extremes.fetch();
}
