// Metal 3.1, to be compiled with fast math off. merge_selu_18.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Merges two sorted arrays. Each thread finds its element by a binary search along a diagonal.
// Fused on the result: normalise, silu, flip, selu, accumulate.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
[[max_total_threads_per_threadgroup(64)]]
kernel void merge_selu_18(
        device int* sources [[buffer(0)]],
        device float* saved [[buffer(1)]],
        device float* result [[buffer(2)]],
        device const float* a [[buffer(3)]],
        device const float* b [[buffer(4)]],
        device const float* variance [[buffer(5)]],
        device const uchar* negate [[buffer(6)]],
        constant int& a_count [[buffer(7)]],
        constant int& b_count [[buffer(8)]],
        constant int& n [[buffer(9)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int i = global_id.x;
    if (i >= n) return;

    int low = max(0, i - b_count);
    int high = min(i, a_count);
    while (low < high) {
        const int middle = low + ((high - low) >> 1);
        if (a[middle] <= b[i - middle - 1]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool from_a = low < a_count && (i - low >= b_count || a[low] <= b[i - low]);
    float value = from_a ? a[low] : b[i - low];
    sources[i] = from_a ? low : a_count + i - low;
    value *= precise::rsqrt(variance[i] + 1e-5f);
    saved[i] = value;  // for a later pass
    value = value / (1.0f + precise::exp(-value));
    value = negate[i] ? -value : value;
    value = 1.0507f * (value > 0.0f ? value : 1.6733f * (precise::exp(value) - 1.0f));
    result[i] += value;
}
