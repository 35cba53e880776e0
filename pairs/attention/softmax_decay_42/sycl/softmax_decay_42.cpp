#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float prepare_42(float x) {
    return x / (1.0f + sycl::exp(-x));
}

float warp_sum_42(sycl::nd_item<3> item, float x) {
    #pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
        x += porter::shuffle_xor(item.get_sub_group(), x, delta);
    }
    return x;
}

// Takes the softmax of each row of scores, a block a row.
// Fused on the input: silu.
// Fused on the result: scale, root, decay, skip connection.
// Launch a grid of queries, and blocks of 64.
void softmax_decay_42_kernel(sycl::nd_item<3> item, porter::Local peak_parts_memory, porter::Local mass_parts_memory,
        const float* scores, float* dst, int keys, float scale, float epsilon) {
    constexpr int BLOCK = 64;
    const int query = item.get_group(2), tid = item.get_local_id(2);
    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) peak = sycl::fmax(peak, prepare_42(scores[query * keys + key]));
    auto& peak_parts = porter::local_as<float[BLOCK]>(peak_parts_memory);
    peak_parts[tid] = peak;
    sycl::group_barrier(item.get_group());
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = sycl::fmax(peak_parts[left], peak_parts[left + reach]);
        sycl::group_barrier(item.get_group());
    }
    peak = peak_parts[0];

    float mass = 0.0f;
    for (int key = tid; key < keys; key += BLOCK) mass += sycl::exp(prepare_42(scores[query * keys + key]) - peak);
    auto& mass_parts = porter::local_as<float[BLOCK / 32]>(mass_parts_memory);
    mass = warp_sum_42(item, mass);
    if (tid % 32 == 0) mass_parts[tid / 32] = mass;
    sycl::group_barrier(item.get_group());
    mass = mass_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) mass += mass_parts[part];

    for (int key = tid; key < keys; key += BLOCK) {
        float weight = sycl::exp(prepare_42(scores[query * keys + key]) - peak) / mass;
        const float skip = weight;
        weight *= scale;
        weight = sycl::sqrt(weight + epsilon);
        weight = sycl::exp2(-weight);
        weight += skip;
        dst[query * keys + key] = weight;
    }
}

void softmax_decay_42(porter::Launch launch,
        const float* scores, float* dst, int keys, float scale, float epsilon) {
    launch.submit(porter::kernel(__func__, scores, dst, keys, scale,
            epsilon).needing(porter::warps), [&](sycl::handler& handler) {
        constexpr int BLOCK = 64;
        auto peak_parts_memory = porter::local_bytes(handler, sizeof(float[BLOCK]));
        auto mass_parts_memory = porter::local_bytes(handler, sizeof(float[BLOCK / 32]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            softmax_decay_42_kernel(item, peak_parts_memory, mass_parts_memory, scores, dst, keys, scale,
                    epsilon);
        });
    });
}
