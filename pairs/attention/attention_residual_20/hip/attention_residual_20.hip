#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Each query attends to a window of keys, a thread a query. The softmax is computed online, in one
// pass.
// Fused on the input: softsign, magnitude.
// Fused on the result: plus sigmoid of `side`, residual, accumulate.
// Launch a grid of ceil_div(heads * tokens, 256), and blocks of 256.
__global__ void attention_residual_20(
        const float* q, const float* k, const float* v, const float* side,
        const float* residual, float* dst, int heads, int tokens, int window, float beta) {
    constexpr int DIM = 8;
    const int flat = threadIdx.x + blockDim.x * blockIdx.x;
    if (flat >= heads * tokens) return;

    const int query = flat % tokens;
    const int head = flat / tokens;
    float sums[DIM] = {};
    float peak = -INFINITY, mass = 0.0f;
    for (int key = max(query - window, 0); key <= query; ++key) {
        float score = 0.0f;
        for (int d = 0; d < DIM; ++d) {
            score += q[(head * tokens + query) * DIM + d] * k[(head * tokens + key) * DIM + d];
        }
        score *= rsqrtf((float)DIM);
        score = score / (1.0f + fabsf(score));
        score = fabsf(score);
        const float new_peak = fmaxf(peak, score);
        const float correction = expf(peak - new_peak), weight = expf(score - new_peak);
        mass = mass * correction + weight;
        for (int d = 0; d < DIM; ++d) {
            sums[d] = sums[d] * correction + weight * v[(head * tokens + key) * DIM + d];
        }
        peak = new_peak;
    }
    for (int d = 0; d < DIM; ++d) {
        float value = sums[d] / mass;
        float side_value = side[query];
        side_value = 1.0f / (1.0f + expf(-side_value));
        value += side_value;
        value += residual[(head * tokens + query) * DIM + d];
        dst[(head * tokens + query) * DIM + d] = value + beta * dst[(head * tokens + query) * DIM + d];
    }
}
