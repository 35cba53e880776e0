#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Multiplies a matrix in CSR form by a vector, a thread a row.
// Fused on the input: squared_error, swiglu.
// Fused on the result: affine, times hypot of `side`.
// Launch a grid of ceil_div(rows, 64), and blocks of 64.
void spmv_csr_affine_30_kernel(sycl::nd_item<3> item,
        int rows, float shift, const int* __restrict__ row_starts,
        const int* __restrict__ columns, const float* __restrict__ values,
        const float* __restrict__ vector, const float* __restrict__ expected,
        const float* __restrict__ up, const float* __restrict__ side,
        const float* __restrict__ imaginary, float* __restrict__ out) {
    const int row = item.get_global_id(2);
    if (row < rows) {
        const int end = row_starts[row + 1];
        float sum = 0.0f;
        for (int entry = row_starts[row]; entry < end; ++entry) {
            const int col = columns[entry];
            float value = vector[col];
            const float expected_value = expected[col];
            value = 0.25f * (value - expected_value) * (value - expected_value);
            const float up_value = up[col];
            value = value * up_value / (1.0f + sycl::exp(-up_value));
            sum += values[entry] * value;
        }
        sum = sycl::fma(sum, 0.75f, shift);
        float side_value = side[row];
        side_value = sycl::hypot(side_value, imaginary[row]);
        sum *= side_value;
        out[row] = sum;
    }
}

void spmv_csr_affine_30(porter::Launch launch,
        int rows, float shift, const int* __restrict__ row_starts,
        const int* __restrict__ columns, const float* __restrict__ values,
        const float* __restrict__ vector, const float* __restrict__ expected,
        const float* __restrict__ up, const float* __restrict__ side,
        const float* __restrict__ imaginary, float* __restrict__ out) {
    launch.submit(porter::kernel(__func__, rows, shift, row_starts, columns, values, vector, expected, up, side,
            imaginary, out), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            spmv_csr_affine_30_kernel(item, rows, shift, row_starts, columns, values, vector, expected, up, side,
                    imaginary, out);
        });
    });
}
