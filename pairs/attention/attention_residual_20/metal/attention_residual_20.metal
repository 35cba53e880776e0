// Metal 3.1, to be compiled with fast math off. attention_residual_20.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Each query attends to a window of keys, a thread a query. The softmax is computed online, in one
// pass.
// Fused on the input: softsign, magnitude.
// Fused on the result: plus sigmoid of `side`, residual, accumulate.
// Launch a grid of ceil_div(heads * tokens, 256), and blocks of 256.
kernel void attention_residual_20(
        device const float* q [[buffer(0)]],
        device const float* k [[buffer(1)]],
        device const float* v [[buffer(2)]],
        device const float* side [[buffer(3)]],
        device const float* residual [[buffer(4)]],
        device float* dst [[buffer(5)]],
        constant int& heads [[buffer(6)]],
        constant int& tokens [[buffer(7)]],
        constant int& window [[buffer(8)]],
        constant float& beta [[buffer(9)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int DIM = 8;
    const int flat = global_id.x;
    if (flat >= heads * tokens) return;

    const int query = flat % tokens;
    const int head = flat / tokens;
    float sums[8] = {};
    float peak = -INFINITY;
    float mass = 0.0f;
    for (int key = max(query - window, 0); key <= query; ++key) {
        float score = 0.0f;
        for (int d = 0; d < DIM; ++d) {
            score += q[(head * tokens + query) * DIM + d] * k[(head * tokens + key) * DIM + d];
        }
        score *= precise::rsqrt((float)DIM);
        score = score / (1.0f + fabs(score));
        score = fabs(score);
        const float new_peak = fmax(peak, score);
        const float correction = precise::exp(peak - new_peak);
        const float weight = precise::exp(score - new_peak);
        mass = mass * correction + weight;
        for (int d = 0; d < DIM; ++d) {
            sums[d] = sums[d] * correction + weight * v[(head * tokens + key) * DIM + d];
        }
        peak = new_peak;
    }
    for (int d = 0; d < DIM; ++d) {
        float value = sums[d] / mass;
        float side_value = side[query];
        side_value = 1.0f / (1.0f + precise::exp(-side_value));
        value += side_value;
        value += residual[(head * tokens + query) * DIM + d];
        dst[(head * tokens + query) * DIM + d] = value + beta * dst[(head * tokens + query) * DIM + d];
    }
}
