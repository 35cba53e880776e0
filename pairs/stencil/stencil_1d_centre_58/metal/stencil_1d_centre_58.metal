// Metal 3.1, to be compiled with fast math off. stencil_1d_centre_58.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float prepare_58(float x, float cap) {
    x = 0.5f * (x + precise::sqrt(x * x + 4.0f));
    return cap * precise::tanh(x / cap);
}

static int mirror_58(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// mirrored.
// Fused on the input: squareplus, soft_cap.
// Fused on the result: isru, arctan, centre, skip connection.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void stencil_1d_centre_58(
        device const float* input [[buffer(0)]],
        device const float* taps [[buffer(1)]],
        device const float* centre [[buffer(2)]],
        device float* result [[buffer(3)]],
        constant int& n [[buffer(4)]],
        constant float& cap [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 64;
    const int RADIUS = 1;
    threadgroup float tile[66];
    const int first = group_id.x * BLOCK;
    const int i = first + local_id.x;

    for (int slot = local_id.x; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        const int wanted = first + slot - RADIUS;
        if (wanted >= n + RADIUS) break;
        const int source = mirror_58(wanted, n);
        tile[slot] = prepare_58(input[source], cap);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i >= n) return;

    threadgroup const float* middle = tile + local_id.x + RADIUS;
    float sum = taps[0] * middle[0];
    for (int d = 1; d <= RADIUS; ++d) {
        sum += taps[d] * (middle[-d] + middle[d]);
    }
    const float skip = sum;
    sum *= precise::rsqrt(1.0f + sum * sum);
    sum = 0.63661977f * precise::atan(sum);
    sum -= centre[i];
    sum += skip;
    result[i] = sum;
}
