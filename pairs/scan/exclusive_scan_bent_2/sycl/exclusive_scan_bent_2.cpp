#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float bent_2(float x) {
    return x + 0.5f * x * x / (sycl::sqrt(x * x + 1.0f) + 1.0f);
}

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: distance, scale, root, skip connection.
// Fused on the result: square, bent.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32, with 256 bytes of shared memory.
void exclusive_scan_bent_2_kernel(sycl::nd_item<3> item, porter::Local dynamic_memory,
        const float* input, const float* target, float* dst, float scale, float epsilon,
        float alpha, int n) {
    const int BLOCK = 32;
    auto& tree_2 = porter::local_as<float[]>(dynamic_memory);
    const int tid = item.get_local_id(2), first = item.get_group(2) * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value = sycl::fabs(value - target[i]);
            const float skip = value;
            value *= scale;
            value = sycl::sqrt(value + epsilon);
            value += skip;
        }
        tree_2[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        sycl::group_barrier(item.get_group());
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree_2[right] += tree_2[right - reach];
    }
    if (tid == 0) tree_2[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        sycl::group_barrier(item.get_group());
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree_2[right - reach];
            tree_2[right - reach] = tree_2[right];
            tree_2[right] += left_sum;
        }
    }
    sycl::group_barrier(item.get_group());

    for (int i = first + tid; i < sycl::min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree_2[i - first];
        prefix *= alpha;
        prefix = 0.5f * prefix * prefix;
        prefix = bent_2(prefix);
        dst[i] = prefix;
    }
}

void exclusive_scan_bent_2(porter::Launch launch,
        const float* input, const float* target, float* dst, float scale, float epsilon,
        float alpha, int n) {
    launch.submit(porter::kernel(__func__, input, target, dst, scale, epsilon, alpha,
            n), [&](sycl::handler& handler) {
        auto dynamic_memory = launch.dynamic_memory(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            exclusive_scan_bent_2_kernel(item, dynamic_memory, input, target, dst, scale, epsilon, alpha, n);
        });
    });
}
