#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Sorts each row by odd-even transposition, in dynamic shared memory.
// Fused on the input: divide, hard_swish, gain.
// Fused on the result: gate, flip.
// Launch a grid of rows, and blocks of 32, with 4 * (cols) bytes of shared memory.
void odd_even_sort_flip_29_kernel(sycl::nd_item<3> item, porter::Local dynamic_memory,
        int cols, const porter::Half* __restrict__ input,
        const porter::Half* __restrict__ divisor, const porter::Half* __restrict__ gain,
        const porter::Half* __restrict__ gate, const unsigned char* __restrict__ negate,
        float* __restrict__ dst) {
    auto& keys_29 = porter::local_as<float[]>(dynamic_memory);
    const int row = item.get_group(2);

    for (int col = item.get_local_id(2); col < cols; col += unsigned(item.get_local_range(2))) {
        float key = porter::half2float(input[row * cols + col]);
        key /= porter::half2float(divisor[row * cols + col]);
        key = key * sycl::fmin(sycl::fmax(key + 3.0f, 0.0f), 6.0f) / 6.0f;
        key *= porter::half2float(gain[row * cols + col]);
        keys_29[col] = key;
    }
    sycl::group_barrier(item.get_group());

    for (int phase = 0; phase < cols; ++phase) {
        for (int left = 2 * unsigned(item.get_local_id(2)) + phase % 2; left + 1 < cols; left += 2 * unsigned(item.get_local_range(2))) {
            const float one = keys_29[left], other = keys_29[left + 1];
            if (one < other) {
                keys_29[left] = other;
                keys_29[left + 1] = one;
            }
        }
        sycl::group_barrier(item.get_group());
    }

    for (int col = item.get_local_id(2); col < cols; col += unsigned(item.get_local_range(2))) {
        float key = keys_29[col];
        key = key / (1.0f + sycl::exp(-porter::half2float(gate[row * cols + col])));
        key = negate[row * cols + col] ? -key : key;
        dst[row * cols + col] = key;
    }
}

void odd_even_sort_flip_29(porter::Launch launch,
        int cols, const porter::Half* __restrict__ input,
        const porter::Half* __restrict__ divisor, const porter::Half* __restrict__ gain,
        const porter::Half* __restrict__ gate, const unsigned char* __restrict__ negate,
        float* __restrict__ dst) {
    launch.submit(porter::kernel(__func__, cols, input, divisor, gain, gate, negate,
            dst), [&](sycl::handler& handler) {
        auto dynamic_memory = launch.dynamic_memory(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            odd_even_sort_flip_29_kernel(item, dynamic_memory, cols, input, divisor, gain, gate, negate, dst);
        });
    });
}
