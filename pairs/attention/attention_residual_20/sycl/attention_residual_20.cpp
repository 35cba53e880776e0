#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Each query attends to a window of keys, a thread a query. The softmax is computed online, in one
// pass.
// Fused on the input: softsign, magnitude.
// Fused on the result: plus sigmoid of `side`, residual, accumulate.
// Launch a grid of ceil_div(heads * tokens, 256), and blocks of 256.
void attention_residual_20_kernel(sycl::nd_item<3> item,
        const float* q, const float* k, const float* v, const float* side,
        const float* residual, float* dst, int heads, int tokens, int window, float beta) {
    constexpr int DIM = 8;
    const int flat = item.get_global_id(2);
    if (flat >= heads * tokens) return;

    const int query = flat % tokens;
    const int head = flat / tokens;
    float sums[DIM] = {};
    float peak = -INFINITY, mass = 0.0f;
    for (int key = sycl::max(query - window, 0); key <= query; ++key) {
        float score = 0.0f;
        for (int d = 0; d < DIM; ++d) {
            score += q[(head * tokens + query) * DIM + d] * k[(head * tokens + key) * DIM + d];
        }
        score *= sycl::rsqrt((float)DIM);
        score = score / (1.0f + sycl::fabs(score));
        score = sycl::fabs(score);
        const float new_peak = sycl::fmax(peak, score);
        const float correction = sycl::exp(peak - new_peak), weight = sycl::exp(score - new_peak);
        mass = mass * correction + weight;
        for (int d = 0; d < DIM; ++d) {
            sums[d] = sums[d] * correction + weight * v[(head * tokens + key) * DIM + d];
        }
        peak = new_peak;
    }
    for (int d = 0; d < DIM; ++d) {
        float value = sums[d] / mass;
        float side_value = side[query];
        side_value = 1.0f / (1.0f + sycl::exp(-side_value));
        value += side_value;
        value += residual[(head * tokens + query) * DIM + d];
        dst[(head * tokens + query) * DIM + d] = value + beta * dst[(head * tokens + query) * DIM + d];
    }
}

void attention_residual_20(porter::Launch launch,
        const float* q, const float* k, const float* v, const float* side,
        const float* residual, float* dst, int heads, int tokens, int window, float beta) {
    launch.submit(porter::kernel(__func__, q, k, v, side, residual, dst, heads, tokens, window,
            beta), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            attention_residual_20_kernel(item, q, k, v, side, residual, dst, heads, tokens, window, beta);
        });
    });
}
