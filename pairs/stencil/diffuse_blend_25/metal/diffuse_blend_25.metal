// Metal 3.1, to be compiled with fast math off. diffuse_blend_25.kernels.json has each kernel's bindings.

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

// Takes several steps of diffusion in shared memory. Tiles overlap, since each step spoils a cell
// at each end.
// Fused on the input: magnitude, gamma, lorentz.
// Fused on the result: plus compress of `side`, squared_error, gain, blend, accumulate.
// Launch a grid of ceil_div(n, 64 - 2 * 3), and blocks of 64.
kernel void diffuse_blend_25(
        device const float* input [[buffer(0)]],
        device const float* side [[buffer(1)]],
        device const float* expected [[buffer(2)]],
        device const float* gain [[buffer(3)]],
        device const float* previous [[buffer(4)]],
        device float* saved [[buffer(5)]],
        device float* dst [[buffer(6)]],
        constant float& exponent [[buffer(7)]],
        constant float& beta [[buffer(8)]],
        constant int& n [[buffer(9)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 64;
    const int STEPS = 3;
    threadgroup float cells[64];
    const int tid = local_id.x;
    const int i = (int)group_id.x * (BLOCK - 2 * STEPS) + tid - STEPS;
    const bool is_inside = i >= 0 && i < n;

    float heat = 0.0f;
    if (is_inside) {
        heat = input[i];
        heat = fabs(heat);
        heat = precise::pow(heat + 0.125f, exponent);
        heat = 1.0f / (1.0f + heat * heat);
    }
    for (int step = 0; step < STEPS; ++step) {
        cells[tid] = heat;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (is_inside && tid > 0 && tid < BLOCK - 1) {
            heat += (cells[tid - 1] - 2.0f * heat + cells[tid + 1]) / 5.0f;
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    if (is_inside && tid >= STEPS && tid < BLOCK - STEPS) {
        float side_value = side[i];
        side_value = copysign(porter_log1p(fabs(side_value)), side_value);
        heat += side_value;
        const float expected_value = expected[i];
        heat = 0.25f * (heat - expected_value) * (heat - expected_value);
        heat *= gain[i];
        saved[i] = heat;  // for a later pass
        const float previous_value = previous[i];
        heat = previous_value + 0.625f * (heat - previous_value);
        dst[i] = heat + beta * dst[i];
    }
}
