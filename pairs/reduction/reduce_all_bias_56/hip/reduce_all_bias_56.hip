#include <hip/hip_runtime.h>
#include "porter_hip.h"

__device__ int warp_min_56(int x) {
    for (int delta = 1; delta < 32; delta <<= 1) {
        x = min(x, porter::shfl_xor_sync(0xffffffffu, x, delta));
    }
    return x;
}

// Reduces an array: each block takes a share of it, in strides of the grid.
// Fused on the input: reflect, halve, bias.
// Launch a grid of blocks, and blocks of 128.
template <int BLOCK>
__global__ void reduce_all_bias_56(
        int n, int pivot, const signed char* input, const signed char* bias,
        int* partials) {
    const int tid = threadIdx.x, block = blockIdx.x;

    int block_min = INT_MAX;
    for (int i = block * BLOCK + tid; i < n; i += gridDim.x * BLOCK) {
        int value = input[i];
        value = value > pivot ? 2 * pivot - value : value;
        value = (value + (value > 0)) / 2;
        value += bias[i];
        block_min = min(block_min, value);
    }

    __shared__ int block_min_parts[BLOCK / 32];
    block_min = warp_min_56(block_min);
    if (tid % 32 == 0) block_min_parts[tid / 32] = block_min;
    __syncthreads();
    block_min = block_min_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) block_min = min(block_min, block_min_parts[part]);

    if (tid == 0 && block * BLOCK < n) {
        partials[block] = block_min;
    }
}

template __global__ void reduce_all_bias_56<128>(
        int, int, const signed char*, const signed char*, int*);
