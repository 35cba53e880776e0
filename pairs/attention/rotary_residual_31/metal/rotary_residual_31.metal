// Metal 3.1, to be compiled with fast math off. rotary_residual_31.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float huber_31(float x) {
    return fabs(x) < 1.0f ? 0.5f * x * x : fabs(x) - 0.5f;
}

static float transform_31(float x) {
    return huber_31(x);
}

// Rotates pairs of features by an angle that grows with the position. A pair is two neighbours.
// Fused on the input: huber.
// Fused on the result: snake, residual, skip connection.
// Launch a grid of ceil_div(dim, 4) x ceil_div(heads, 4) x ceil_div(tokens, 4), and blocks of 4 x 4
// x 4.
kernel void rotary_residual_31(
        device const float* input [[buffer(0)]],
        device const float* frequencies [[buffer(1)]],
        device const float* residual [[buffer(2)]],
        device float* out [[buffer(3)]],
        constant int& tokens [[buffer(4)]],
        constant int& heads [[buffer(5)]],
        constant int& dim [[buffer(6)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int d = global_id.x;
    const int head = global_id.y;
    const int token = global_id.z;
    if (d < dim && head < heads && token < tokens) {
        const int pair = d / 2;
        const int mate = d ^ 1;
        const float angle = token * frequencies[pair];
        const int first = (token * heads + head) * dim;
        const float mine = transform_31(input[first + d]);
        const float theirs = transform_31(input[first + mate]);
        float value = mine * precise::cos(angle) + (d < mate ? -theirs : theirs) * precise::sin(angle);
        const float skip = value;
        value = value + precise::sin(value) * precise::sin(value);
        value += residual[(token * heads + head) * dim + d];
        value += skip;
        out[(token * heads + head) * dim + d] = value;
    }
}
