// Metal 3.1, to be compiled with fast math off. embed_normalise_11.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Looks up a row of a table for each token.
// Fused on the result: plus prelu of `side`, normalise, plus softsign of `extra`, accumulate.
// Launch a grid of ceil_div(tokens * features, 64), and blocks of 64.
kernel void embed_normalise_11(
        constant int& tokens [[buffer(0)]],
        constant int& features [[buffer(1)]],
        constant float& beta [[buffer(2)]],
        device const int* ids [[buffer(3)]],
        device const float* embeddings [[buffer(4)]],
        device const float* side [[buffer(5)]],
        device const float* slopes [[buffer(6)]],
        device const float* variance [[buffer(7)]],
        device const float* extra [[buffer(8)]],
        device float* dst [[buffer(9)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int flat = global_id.x;
    if (flat < tokens * features) {
        const int feature = flat % features;
        const int token = flat / features;
        const int id = ids[token];
        float value = embeddings[id * features + feature];
        float side_value = side[token * features + feature];
        side_value = fmax(side_value, 0.0f) + slopes[token * features + feature] * fmin(side_value, 0.0f);
        value += side_value;
        value *= precise::rsqrt(variance[token] + 1e-5f);
        float extra_value = extra[token * features + feature];
        extra_value = extra_value / (1.0f + fabs(extra_value));
        value += extra_value;
        dst[token * features + feature] = value + beta * dst[token * features + feature];
    }
}
