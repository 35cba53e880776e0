#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Merges two sorted arrays. Each thread finds its element by a binary search along a diagonal.
// Fused on the result: normalise, silu, flip, selu, accumulate.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
void merge_selu_18_kernel(sycl::nd_item<3> item,
        int* __restrict__ sources, float* __restrict__ saved,
        float* __restrict__ result, const float* __restrict__ a, const float* __restrict__ b,
        const float* __restrict__ variance,
        const unsigned char* __restrict__ negate, int a_count, int b_count, int n) {
    const int i = item.get_global_id(2);
    if (i >= n) return;

    int low = sycl::max(0, i - b_count), high = sycl::min(i, a_count);
    while (low < high) {
        const int middle = low + ((high - low) >> 1);
        if (a[middle] <= b[i - middle - 1]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool from_a = low < a_count && (i - low >= b_count || a[low] <= b[i - low]);
    float value = from_a ? a[low] : b[i - low];
    sources[i] = from_a ? low : a_count + i - low;
    value *= sycl::rsqrt(variance[i] + 1e-5f);
    saved[i] = value;  // for a later pass
    value = value / (1.0f + sycl::exp(-value));
    value = negate[i] ? -value : value;
    value = 1.0507f * (value > 0.0f ? value : 1.6733f * (sycl::exp(value) - 1.0f));
    result[i] += value;
}

void merge_selu_18(porter::Launch launch,
        int* __restrict__ sources, float* __restrict__ saved,
        float* __restrict__ result, const float* __restrict__ a, const float* __restrict__ b,
        const float* __restrict__ variance,
        const unsigned char* __restrict__ negate, int a_count, int b_count, int n) {
    launch.submit(porter::kernel(__func__, sources, saved, result, a, b, variance, negate, a_count, b_count,
            n).at_most(64), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            merge_selu_18_kernel(item, sources, saved, result, a, b, variance, negate, a_count, b_count, n);
        });
    });
}
