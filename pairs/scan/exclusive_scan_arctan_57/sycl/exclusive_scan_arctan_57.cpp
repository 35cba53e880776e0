#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: product, gaussian.
// Fused on the result: softsign, mish, arctan, skip connection, accumulate.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32.
void exclusive_scan_arctan_57_kernel(sycl::nd_item<3> item, porter::Local tree_memory,
        const float* __restrict__ input, const float* __restrict__ multiplier,
        float* __restrict__ dst, float alpha, int n) {
    constexpr int BLOCK = 32;
    auto& tree = porter::local_as<float[2 * BLOCK]>(tree_memory);
    const int tid = item.get_local_id(2), first = item.get_group(2) * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value *= multiplier[i];
            value = sycl::exp(-0.25f * value * value);
        }
        tree[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        sycl::group_barrier(item.get_group());
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree[right] += tree[right - reach];
    }
    if (tid == 0) tree[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        sycl::group_barrier(item.get_group());
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree[right - reach];
            tree[right - reach] = tree[right];
            tree[right] += left_sum;
        }
    }
    sycl::group_barrier(item.get_group());

    for (int i = first + tid; i < sycl::min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree[i - first];
        prefix *= alpha;
        const float skip = prefix;
        prefix = prefix / (1.0f + sycl::fabs(prefix));
        prefix *= sycl::tanh(sycl::log1p(sycl::exp(prefix)));
        prefix = 0.63661977f * sycl::atan(prefix);
        prefix += skip;
        dst[i] += prefix;
    }
}

void exclusive_scan_arctan_57(porter::Launch launch,
        const float* __restrict__ input, const float* __restrict__ multiplier,
        float* __restrict__ dst, float alpha, int n) {
    launch.submit(porter::kernel(__func__, input, multiplier, dst, alpha,
            n).at_most(32), [&](sycl::handler& handler) {
        constexpr int BLOCK = 32;
        auto tree_memory = porter::local_bytes(handler, sizeof(float[2 * BLOCK]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            exclusive_scan_arctan_57_kernel(item, tree_memory, input, multiplier, dst, alpha, n);
        });
    });
}
