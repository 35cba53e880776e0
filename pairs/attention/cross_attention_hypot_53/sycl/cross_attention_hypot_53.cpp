#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float hard_swish_53(float x) {
    return x * sycl::fmin(sycl::fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// A block attends with one query. It keeps the scores in shared memory, and then mixes the values
// by them.
// Fused on the input: sine, soft_cap, times distance of `side`.
// Fused on the result: hard_swish, hypot.
// Launch a grid of queries, and blocks of 64, with 4 * (keys) bytes of shared memory.
void cross_attention_hypot_53_kernel(sycl::nd_item<3> item, porter::Local peak_parts_memory, porter::Local dynamic_memory,
        const float* q, const float* k, const float* v, const float* side,
        const float* target, const float* imaginary, float* output, int keys,
        int dim, float omega, float cap) {
    const int BLOCK = 64;
    auto& scores_53 = porter::local_as<float[]>(dynamic_memory);
    const int query = item.get_group(2), tid = item.get_local_id(2);

    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) {
        float score = 0.0f;
        for (int d = 0; d < dim; ++d) score += q[query * dim + d] * k[key * dim + d];
        score /= sycl::sqrt((float)dim);
        score = sycl::sin(omega * score);
        score = cap * sycl::tanh(score / cap);
        float side_value = side[query];
        side_value = sycl::fabs(side_value - target[query]);
        score *= side_value;
        scores_53[key] = score;
        peak = sycl::fmax(peak, score);
    }
    auto& peak_parts = porter::local_as<float[BLOCK]>(peak_parts_memory);
    peak_parts[tid] = peak;
    sycl::group_barrier(item.get_group());
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = sycl::fmax(peak_parts[left], peak_parts[left + reach]);
        sycl::group_barrier(item.get_group());
    }
    peak = peak_parts[0];

    for (int d = tid; d < dim; d += BLOCK) {
        float mass = 0.0f, value = 0.0f;
        for (int key = 0; key < keys; ++key) {
            const float weight = sycl::exp(scores_53[key] - peak);
            mass += weight;
            value += weight * v[key * dim + d];
        }
        value /= mass;
        value = hard_swish_53(value);
        value = sycl::hypot(value, imaginary[query]);
        output[query * dim + d] = value;
    }
}

void cross_attention_hypot_53(porter::Launch launch,
        const float* q, const float* k, const float* v, const float* side,
        const float* target, const float* imaginary, float* output, int keys,
        int dim, float omega, float cap) {
    launch.submit(porter::kernel(__func__, q, k, v, side, target, imaginary, output, keys, dim, omega,
            cap), [&](sycl::handler& handler) {
        const int BLOCK = 64;
        auto peak_parts_memory = porter::local_bytes(handler, sizeof(float[BLOCK]));
        auto dynamic_memory = launch.dynamic_memory(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            cross_attention_hypot_53_kernel(item, peak_parts_memory, dynamic_memory, q, k, v, side, target,
                    imaginary, output, keys, dim, omega, cap);
        });
    });
}
