// Metal 3.1, to be compiled with fast math off. exclusive_scan_bent_2.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float bent_2(float x) {
    return x + 0.5f * x * x / (precise::sqrt(x * x + 1.0f) + 1.0f);
}

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: distance, scale, root, skip connection.
// Fused on the result: square, bent.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32, with 256 bytes of shared memory.
kernel void exclusive_scan_bent_2(
        device const float* input [[buffer(0)]],
        device const float* target [[buffer(1)]],
        device float* dst [[buffer(2)]],
        constant float& scale [[buffer(3)]],
        constant float& epsilon [[buffer(4)]],
        constant float& alpha [[buffer(5)]],
        constant int& n [[buffer(6)]],
        threadgroup float* tree_2 [[threadgroup(0)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 32;
    const int tid = local_id.x;
    const int first = group_id.x * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value = fabs(value - target[i]);
            const float skip = value;
            value *= scale;
            value = precise::sqrt(value + epsilon);
            value += skip;
        }
        tree_2[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree_2[right] += tree_2[right - reach];
    }
    if (tid == 0) tree_2[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree_2[right - reach];
            tree_2[right - reach] = tree_2[right];
            tree_2[right] += left_sum;
        }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    for (int i = first + tid; i < min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree_2[i - first];
        prefix *= alpha;
        prefix = 0.5f * prefix * prefix;
        prefix = bent_2(prefix);
        dst[i] = prefix;
    }
}
