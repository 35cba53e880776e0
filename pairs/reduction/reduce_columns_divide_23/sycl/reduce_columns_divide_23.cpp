#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Reduces each column of a matrix. A block takes a strip of columns, and its rows of threads share
// the work.
// Fused on the input: centre, times sigmoid of `side`, tanh.
// Fused on the result: lorentz, compress, divide, skip connection.
// Launch a grid of ceil_div(cols, 16), and blocks of 16 x 4.
void reduce_columns_divide_23_kernel(sycl::nd_item<3> item, porter::Local partial_memory,
        float* __restrict__ output, const float* __restrict__ input,
        const float* __restrict__ centre, const float* __restrict__ side,
        const float* __restrict__ divisor, float alpha, int rows, int cols) {
    const int STRIP = 16;
    const int DEPTH = 4;
    auto& partial = porter::local_as<float[DEPTH][STRIP]>(partial_memory);
    const int col = item.get_group(2) * STRIP + item.get_local_id(2);

    float column_min = INFINITY;
    for (int row = item.get_local_id(1); row < rows && col < cols; row += DEPTH) {
        float value = input[row * cols + col];
        value -= centre[col];
        float side_value = side[row * cols + col];
        side_value = 1.0f / (1.0f + sycl::exp(-side_value));
        value *= side_value;
        value = sycl::tanh(value);
        column_min = sycl::fmin(column_min, value);
    }
    partial[item.get_local_id(1)][item.get_local_id(2)] = column_min;
    sycl::group_barrier(item.get_group());

    if (item.get_local_id(1) == 0 && col < cols) {
        #pragma unroll
        for (int y = 1; y < DEPTH; ++y) column_min = sycl::fmin(column_min, partial[y][item.get_local_id(2)]);
        column_min *= alpha;
        column_min = 1.0f / (1.0f + column_min * column_min);
        const float skip = column_min;
        column_min = sycl::copysign(sycl::log1p(sycl::fabs(column_min)), column_min);
        column_min /= divisor[col];
        column_min += skip;
        output[col] = column_min;
    }
}

void reduce_columns_divide_23(porter::Launch launch,
        float* __restrict__ output, const float* __restrict__ input,
        const float* __restrict__ centre, const float* __restrict__ side,
        const float* __restrict__ divisor, float alpha, int rows, int cols) {
    launch.submit(porter::kernel(__func__, output, input, centre, side, divisor, alpha, rows,
            cols), [&](sycl::handler& handler) {
        const int STRIP = 16;
        const int DEPTH = 4;
        auto partial_memory = porter::local_bytes(handler, sizeof(float[DEPTH][STRIP]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            reduce_columns_divide_23_kernel(item, partial_memory, output, input, centre, side, divisor, alpha,
                    rows, cols);
        });
    });
}
