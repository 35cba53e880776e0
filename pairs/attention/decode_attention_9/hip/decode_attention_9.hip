#include <hip/hip_runtime.h>
#include "porter_hip.h"

__device__ __forceinline__ float huber_9(float x) {
    return fabsf(x) < 1.0f ? 0.5f * x * x : fabsf(x) - 0.5f;
}

__device__ __forceinline__ float gelu_tanh_9(float x) {
    return 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: quick_gelu, arctan.
// Fused on the result: times huber of `side`, times gelu_tanh of `extra`.
// Launch a grid of ceil_div(heads, 3), and blocks of 96.
__global__ void decode_attention_9(
        float* dst, const float* q, const float* k_cache, const float* v_cache,
        const float* side, const float* extra, int heads, int tokens) {
    const int lane = threadIdx.x % 32;
    const int head = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (head >= heads) return;  // the whole warp leaves together

    float query = q[head * 32 + lane];
    query = query / (1.0f + __expf(-1.702f * query));
    query = 0.63661977f * atanf(query);
    float peak = -INFINITY, mass = 0.0f, value = 0.0f;
    for (int token = 0; token < tokens; ++token) {
        const int cached = (token * heads + head) * 32 + lane;
        float score = query * k_cache[cached] * 0.17677669f;
        #pragma unroll
        for (int delta = 16; delta > 0; delta >>= 1) {
            score += porter::shfl_xor_sync(0xffffffffu, score, delta);
        }
        const float new_peak = fmaxf(peak, score);
        const float correction = expf(peak - new_peak), weight = expf(score - new_peak);
        mass = mass * correction + weight;
        value = value * correction + weight * v_cache[cached];
        peak = new_peak;
    }
    value /= mass;
    float side_value = side[head * 32 + lane];
    side_value = huber_9(side_value);
    value *= side_value;
    float extra_value = extra[lane];
    extra_value = gelu_tanh_9(extra_value);
    value *= extra_value;
    dst[head * 32 + lane] = value;
}
