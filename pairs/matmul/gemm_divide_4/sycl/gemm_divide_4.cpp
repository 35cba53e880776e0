#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Multiplies a by b, a thread an element.
// Fused on the input: saturate, distance.
// Fused on the result: quantise, plus gain of `side`, halve, divide.
// Launch a grid of rows, and blocks of 32.
void gemm_divide_4_kernel(sycl::nd_item<3> item,
        int cols, int inner, int unit, int quantum, const int* __restrict__ a,
        const int* __restrict__ b, const int* __restrict__ target,
        const int* __restrict__ side, const int* __restrict__ gain,
        const int* __restrict__ divisor, int* __restrict__ output) {
    const int row = item.get_group(2);
    for (int col = item.get_local_id(2); col < cols; col += unsigned(item.get_local_range(2))) {
        int sum = 0;
        for (int k = 0; k < inner; ++k) {
            int left = a[row * inner + k];
            left = left > 127 ? 127 : left < -128 ? -128 : left;
            left = sycl::abs(left - target[k]);
            sum += left * b[k * cols + col];
        }
        sum /= unit;
        sum = sum / quantum * quantum;
        int side_value = side[row * cols + col];
        side_value *= gain[row];
        sum += side_value;
        sum = (sum + (sum > 0)) / 2;
        sum /= divisor[row];
        output[row * cols + col] = sum;
    }
}

void gemm_divide_4(porter::Launch launch,
        int cols, int inner, int unit, int quantum, const int* __restrict__ a,
        const int* __restrict__ b, const int* __restrict__ target,
        const int* __restrict__ side, const int* __restrict__ gain,
        const int* __restrict__ divisor, int* __restrict__ output) {
    launch.submit(porter::kernel(__func__, cols, inner, unit, quantum, a, b, target, side, gain, divisor,
            output), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            gemm_divide_4_kernel(item, cols, inner, unit, quantum, a, b, target, side, gain, divisor, output);
        });
    });
}
