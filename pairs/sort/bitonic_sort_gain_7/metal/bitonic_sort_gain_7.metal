// Metal 3.1, to be compiled with fast math off. bitonic_sort_gain_7.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

#define BLOCK 64

// Sorts each block's part of an array in descending order, with a bitonic network.
// Fused on the input: plus gaussian of `side`, plus sigmoid of `extra`.
// Fused on the result: soft_cap, divide, gain.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void bitonic_sort_gain_7_64(
        device float* output [[buffer(0)]],
        device const float* input [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device const float* extra [[buffer(3)]],
        device const float* divisor [[buffer(4)]],
        device const float* gain [[buffer(5)]],
        constant float& cap [[buffer(6)]],
        constant int& n [[buffer(7)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    threadgroup float keys[BLOCK];
    const int tid = local_id.x;
    const int i = group_id.x * 64 + tid;

    float key = -INFINITY;  // padding ends up last
    if (i < n) {
        key = input[i];
        float side_value = side[i];
        side_value = precise::exp(-0.25f * side_value * side_value);
        key += side_value;
        float extra_value = extra[i];
        extra_value = 1.0f / (1.0f + precise::exp(-extra_value));
        key += extra_value;
    }
    keys[tid] = key;
    threadgroup_barrier(mem_flags::mem_threadgroup);

    for (int run = 2; run <= 64; run <<= 1) {
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            const int mate = tid ^ gap;
            if (mate > tid) {
                const float mine = keys[tid];
                const float theirs = keys[mate];
                if ((mine < theirs) == ((tid & run) == 0)) {
                    keys[tid] = theirs;
                    keys[mate] = mine;
                }
            }
            threadgroup_barrier(mem_flags::mem_threadgroup);
        }
    }

    if (i < n) {
        key = keys[tid];
        key = cap * precise::tanh(key / cap);
        key /= divisor[i];
        key *= gain[i];
        output[i] = key;
    }
}
