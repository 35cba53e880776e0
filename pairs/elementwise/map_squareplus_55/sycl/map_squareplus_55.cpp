#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: minimum, times square of `side`, squareplus.
// Launch a grid of rows, and blocks of 64.
void map_squareplus_55_kernel(sycl::nd_item<3> item,
        const float* __restrict__ input, const float* __restrict__ upper,
        const float* __restrict__ side, float* __restrict__ saved,
        float* __restrict__ out, int cols) {
    const int row = item.get_group(2);
    for (int col = item.get_local_id(2); col < cols; col += unsigned(item.get_local_range(2))) {
        float value = input[row * cols + col];
        value = sycl::fmin(value, upper[row * cols + col]);
        float side_value = side[col];
        side_value = 0.5f * side_value * side_value;
        value *= side_value;
        saved[row * cols + col] = value;  // for a later pass
        value = 0.5f * (value + sycl::sqrt(value * value + 4.0f));
        out[row * cols + col] = value;
    }
}

void map_squareplus_55(porter::Launch launch,
        const float* __restrict__ input, const float* __restrict__ upper,
        const float* __restrict__ side, float* __restrict__ saved,
        float* __restrict__ out, int cols) {
    launch.submit(porter::kernel(__func__, input, upper, side, saved, out, cols), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            map_squareplus_55_kernel(item, input, upper, side, saved, out, cols);
        });
    });
}
