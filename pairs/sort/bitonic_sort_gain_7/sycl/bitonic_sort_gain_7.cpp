#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Sorts each block's part of an array in descending order, with a bitonic network.
// Fused on the input: plus gaussian of `side`, plus sigmoid of `extra`.
// Fused on the result: soft_cap, divide, gain.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
template <int BLOCK>
void bitonic_sort_gain_7_kernel(sycl::nd_item<3> item, float (&keys)[BLOCK],
        float* __restrict__ output, const float* __restrict__ input,
        const float* __restrict__ side, const float* __restrict__ extra,
        const float* __restrict__ divisor, const float* __restrict__ gain, float cap,
        int n) {
    const int tid = item.get_local_id(2), i = item.get_group(2) * BLOCK + tid;

    float key = -INFINITY;  // padding ends up last
    if (i < n) {
        key = input[i];
        float side_value = side[i];
        side_value = sycl::exp(-0.25f * side_value * side_value);
        key += side_value;
        float extra_value = extra[i];
        extra_value = 1.0f / (1.0f + sycl::exp(-extra_value));
        key += extra_value;
    }
    keys[tid] = key;
    sycl::group_barrier(item.get_group());

    for (int run = 2; run <= BLOCK; run <<= 1) {
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            const int mate = tid ^ gap;
            if (mate > tid) {
                const float mine = keys[tid], theirs = keys[mate];
                if ((mine < theirs) == ((tid & run) == 0)) {
                    keys[tid] = theirs;
                    keys[mate] = mine;
                }
            }
            sycl::group_barrier(item.get_group());
        }
    }

    if (i < n) {
        key = keys[tid];
        key = cap * sycl::tanh(key / cap);
        key /= divisor[i];
        key *= gain[i];
        output[i] = key;
    }
}

template <int BLOCK>
void bitonic_sort_gain_7(porter::Launch launch,
        float* __restrict__ output, const float* __restrict__ input,
        const float* __restrict__ side, const float* __restrict__ extra,
        const float* __restrict__ divisor, const float* __restrict__ gain, float cap,
        int n) {
    launch.submit(porter::kernel(__func__, output, input, side, extra, divisor, gain, cap,
            n), [&](sycl::handler& handler) {
        sycl::local_accessor<float[BLOCK], 0> keys(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            bitonic_sort_gain_7_kernel<BLOCK>(item, keys, output, input, side, extra, divisor, gain, cap, n);
        });
    });
}

template void bitonic_sort_gain_7<64>(porter::Launch,
        float* __restrict__, const float* __restrict__, const float* __restrict__,
        const float* __restrict__, const float* __restrict__,
        const float* __restrict__, float, int);
