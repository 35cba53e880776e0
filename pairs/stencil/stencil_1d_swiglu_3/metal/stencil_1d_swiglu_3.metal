// Metal 3.1, to be compiled with fast math off. stencil_1d_swiglu_3.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float preprocess_3(float x) {
    return x / (1.0f + fast::exp(-1.702f * x));
}

static float hard_swish_3(float x) {
    return x * fmin(fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// periodic.
// Fused on the input: quick_gelu.
// Fused on the result: normalise, swiglu, plus hard_swish of `side`.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void stencil_1d_swiglu_3(
        device float* out [[buffer(0)]],
        device const float* input [[buffer(1)]],
        device const float* taps [[buffer(2)]],
        device const float* variance [[buffer(3)]],
        device const float* up [[buffer(4)]],
        device const float* side [[buffer(5)]],
        constant int& n [[buffer(6)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 64;
    const int RADIUS = 3;
    threadgroup float tile[70];
    const int first = group_id.x * BLOCK;
    const int i = first + local_id.x;

    for (int slot = local_id.x; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        const int wanted = first + slot - RADIUS;
        if (wanted >= n + RADIUS) break;
        const int source = (wanted + n) % n;
        tile[slot] = preprocess_3(input[source]);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i >= n) return;

    threadgroup const float* middle = tile + local_id.x + RADIUS;
    float sum = taps[0] * middle[0];
    #pragma unroll
    for (int d = 1; d <= RADIUS; ++d) {
        sum += taps[d] * (middle[-d] + middle[d]);
    }
    sum *= precise::rsqrt(variance[i] + 1e-5f);
    const float up_value = up[i];
    sum = sum * up_value / (1.0f + fast::exp(-up_value));
    float side_value = side[i];
    side_value = hard_swish_3(side_value);
    sum += side_value;
    out[i] = sum;
}
