#include <hip/hip_runtime.h>
#include "porter_hip.h"

__device__ float prepare_42(float x) {
    return x / (1.0f + expf(-x));
}

__device__ float warp_sum_42(float x) {
    #pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
        x += porter::shfl_xor_sync(0xffffffffu, x, delta);
    }
    return x;
}

// Takes the softmax of each row of scores, a block a row.
// Fused on the input: silu.
// Fused on the result: scale, root, decay, skip connection.
// Launch a grid of queries, and blocks of 64.
__global__ void softmax_decay_42(
        const float* scores, float* dst, int keys, float scale, float epsilon) {
    constexpr int BLOCK = 64;
    const int query = blockIdx.x, tid = threadIdx.x;
    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) peak = fmaxf(peak, prepare_42(scores[query * keys + key]));
    __shared__ float peak_parts[BLOCK];
    peak_parts[tid] = peak;
    __syncthreads();
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = fmaxf(peak_parts[left], peak_parts[left + reach]);
        __syncthreads();
    }
    peak = peak_parts[0];

    float mass = 0.0f;
    for (int key = tid; key < keys; key += BLOCK) mass += expf(prepare_42(scores[query * keys + key]) - peak);
    __shared__ float mass_parts[BLOCK / 32];
    mass = warp_sum_42(mass);
    if (tid % 32 == 0) mass_parts[tid / 32] = mass;
    __syncthreads();
    mass = mass_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) mass += mass_parts[part];

    for (int key = tid; key < keys; key += BLOCK) {
        float weight = expf(prepare_42(scores[query * keys + key]) - peak) / mass;
        const float skip = weight;
        weight *= scale;
        weight = sqrtf(weight + epsilon);
        weight = exp2f(-weight);
        weight += skip;
        dst[query * keys + key] = weight;
    }
}
