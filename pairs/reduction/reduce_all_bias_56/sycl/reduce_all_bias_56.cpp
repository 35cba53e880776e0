#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

int warp_min_56(sycl::nd_item<3> item, int x) {
    for (int delta = 1; delta < 32; delta <<= 1) {
        x = sycl::min(x, porter::shuffle_xor(item.get_sub_group(), x, delta));
    }
    return x;
}

// Reduces an array: each block takes a share of it, in strides of the grid.
// Fused on the input: reflect, halve, bias.
// Launch a grid of blocks, and blocks of 128.
template <int BLOCK>
void reduce_all_bias_56_kernel(sycl::nd_item<3> item, int (&block_min_parts)[BLOCK / 32],
        int n, int pivot, const signed char* input, const signed char* bias,
        int* partials) {
    const int tid = item.get_local_id(2), block = item.get_group(2);

    int block_min = INT_MAX;
    for (int i = block * BLOCK + tid; i < n; i += unsigned(item.get_group_range(2)) * BLOCK) {
        int value = input[i];
        value = value > pivot ? 2 * pivot - value : value;
        value = (value + (value > 0)) / 2;
        value += bias[i];
        block_min = sycl::min(block_min, value);
    }

    block_min = warp_min_56(item, block_min);
    if (tid % 32 == 0) block_min_parts[tid / 32] = block_min;
    sycl::group_barrier(item.get_group());
    block_min = block_min_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) block_min = sycl::min(block_min, block_min_parts[part]);

    if (tid == 0 && block * BLOCK < n) {
        partials[block] = block_min;
    }
}

template <int BLOCK>
void reduce_all_bias_56(porter::Launch launch,
        int n, int pivot, const signed char* input, const signed char* bias,
        int* partials) {
    launch.submit(porter::kernel(__func__, n, pivot, input, bias,
            partials).needing(porter::warps), [&](sycl::handler& handler) {
        sycl::local_accessor<int[BLOCK / 32], 0> block_min_parts(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            reduce_all_bias_56_kernel<BLOCK>(item, block_min_parts, n, pivot, input, bias, partials);
        });
    });
}

template void reduce_all_bias_56<128>(porter::Launch,
        int, int, const signed char*, const signed char*, int*);
