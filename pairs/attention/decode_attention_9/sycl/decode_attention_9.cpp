#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float huber_9(float x) {
    return sycl::fabs(x) < 1.0f ? 0.5f * x * x : sycl::fabs(x) - 0.5f;
}

inline float gelu_tanh_9(float x) {
    return 0.5f * x * (1.0f + sycl::tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: quick_gelu, arctan.
// Fused on the result: times huber of `side`, times gelu_tanh of `extra`.
// Launch a grid of ceil_div(heads, 3), and blocks of 96.
void decode_attention_9_kernel(sycl::nd_item<3> item,
        float* dst, const float* q, const float* k_cache, const float* v_cache,
        const float* side, const float* extra, int heads, int tokens) {
    const int lane = unsigned(item.get_local_id(2)) % 32;
    const int head = (unsigned(item.get_global_id(2))) / 32;
    if (head >= heads) return;  // the whole warp leaves together

    float query = q[head * 32 + lane];
    query = query / (1.0f + sycl::exp(-1.702f * query));
    query = 0.63661977f * sycl::atan(query);
    float peak = -INFINITY, mass = 0.0f, value = 0.0f;
    for (int token = 0; token < tokens; ++token) {
        const int cached = (token * heads + head) * 32 + lane;
        float score = query * k_cache[cached] * 0.17677669f;
        #pragma unroll
        for (int delta = 16; delta > 0; delta >>= 1) {
            score += porter::shuffle_xor(item.get_sub_group(), score, delta);
        }
        const float new_peak = sycl::fmax(peak, score);
        const float correction = sycl::exp(peak - new_peak), weight = sycl::exp(score - new_peak);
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

void decode_attention_9(porter::Launch launch,
        float* dst, const float* q, const float* k_cache, const float* v_cache,
        const float* side, const float* extra, int heads, int tokens) {
    launch.submit(porter::kernel(__func__, dst, q, k_cache, v_cache, side, extra, heads,
            tokens).needing(porter::warps), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            decode_attention_9_kernel(item, dst, q, k_cache, v_cache, side, extra, heads, tokens);
        });
    });
}
