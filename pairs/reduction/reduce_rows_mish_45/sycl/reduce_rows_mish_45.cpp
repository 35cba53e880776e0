#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Reduces each row of a matrix, a block a row.
// Fused on the input: square, plus distance of `side`, gate.
// Fused on the result: sigmoid, squareplus, mish.
// Launch a grid of rows, and blocks of 32.
void reduce_rows_mish_45_kernel(sycl::nd_item<3> item, porter::Local row_sum_parts_memory,
        const porter::Half* __restrict__ input, const porter::Half* __restrict__ side,
        const porter::Half* __restrict__ target, const porter::Half* __restrict__ gate,
        porter::Half* __restrict__ out, float alpha, int cols) {
    constexpr int BLOCK = 32;
    const int row = item.get_group(2), tid = item.get_local_id(2);

    float row_sum = 0.0f;
    for (int col = tid; col < cols; col += BLOCK) {
        float value = porter::half2float(input[row * cols + col]);
        value = 0.5f * value * value;
        float side_value = porter::half2float(side[col]);
        side_value = sycl::fabs(side_value - porter::half2float(target[col]));
        value += side_value;
        value = value / (1.0f + sycl::exp(-porter::half2float(gate[col])));
        row_sum += value;
    }

    auto& row_sum_parts = porter::local_as<float[BLOCK]>(row_sum_parts_memory);
    row_sum_parts[tid] = row_sum;
    sycl::group_barrier(item.get_group());
    for (int reach = BLOCK / 2; reach > 0; reach >>= 1) {
        if (tid < reach) row_sum_parts[tid] += row_sum_parts[tid + reach];
        sycl::group_barrier(item.get_group());
    }
    row_sum = row_sum_parts[0];

    if (tid == 0) {
        row_sum *= alpha;
        row_sum = 1.0f / (1.0f + sycl::exp(-row_sum));
        row_sum = 0.5f * (row_sum + sycl::sqrt(row_sum * row_sum + 4.0f));
        row_sum *= sycl::tanh(sycl::log1p(sycl::exp(row_sum)));
        out[row] = porter::float2half(row_sum);
    }
}

void reduce_rows_mish_45(porter::Launch launch,
        const porter::Half* __restrict__ input, const porter::Half* __restrict__ side,
        const porter::Half* __restrict__ target, const porter::Half* __restrict__ gate,
        porter::Half* __restrict__ out, float alpha, int cols) {
    launch.submit(porter::kernel(__func__, input, side, target, gate, out, alpha,
            cols), [&](sycl::handler& handler) {
        constexpr int BLOCK = 32;
        auto row_sum_parts_memory = porter::local_bytes(handler, sizeof(float[BLOCK]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            reduce_rows_mish_45_kernel(item, row_sum_parts_memory, input, side, target, gate, out, alpha, cols);
        });
    });
}
