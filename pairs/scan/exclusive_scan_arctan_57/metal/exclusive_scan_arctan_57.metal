// Metal 3.1, to be compiled with fast math off. exclusive_scan_arctan_57.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: product, gaussian.
// Fused on the result: softsign, mish, arctan, skip connection, accumulate.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32.
[[max_total_threads_per_threadgroup(32)]]
kernel void exclusive_scan_arctan_57(
        device const float* input [[buffer(0)]],
        device const float* multiplier [[buffer(1)]],
        device float* dst [[buffer(2)]],
        constant float& alpha [[buffer(3)]],
        constant int& n [[buffer(4)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 32;
    threadgroup float tree[64];
    const int tid = local_id.x;
    const int first = group_id.x * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value *= multiplier[i];
            value = precise::exp(-0.25f * value * value);
        }
        tree[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree[right] += tree[right - reach];
    }
    if (tid == 0) tree[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree[right - reach];
            tree[right - reach] = tree[right];
            tree[right] += left_sum;
        }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    for (int i = first + tid; i < min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree[i - first];
        prefix *= alpha;
        const float skip = prefix;
        prefix = prefix / (1.0f + fabs(prefix));
        prefix *= precise::tanh(porter_log1p(precise::exp(prefix)));
        prefix = 0.63661977f * precise::atan(prefix);
        prefix += skip;
        dst[i] += prefix;
    }
}
