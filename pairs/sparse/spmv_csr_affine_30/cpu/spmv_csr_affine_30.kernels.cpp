// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "spmv_csr_affine_30.kernels.h"
#include "spmv_csr_affine_30.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace spmv_csr_affine_30_kernels {

// Multiplies a matrix in CSR form by a vector, a thread a row.
// Fused on the input: squared_error, swiglu.
// Fused on the result: affine, times hypot of `side`.
// Launch a grid of ceil_div(rows, 64), and blocks of 64.
static inline void spmv_csr_affine_30_block(porter::Block block, int rows, float shift, const int* row_starts,
                                            const int* columns, const float* values, const float* vector,
                                            const float* expected, const float* up, const float* side,
                                            const float* imaginary, float* out) {
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), rows)) {
            for (int x = inside.begin; x < inside.end; x++) {
                const int row = block.index.x * block.size.x + x;
                const int end = row_starts[row + 1];
                float sum = 0.0f;
                for (int entry = row_starts[row]; entry < end; ++entry) {
                    const int col = columns[entry];
                    float value = vector[col];
                    const float expected_value = expected[col];
                    value = 0.25f * (value - expected_value) * (value - expected_value);
                    const float up_value = up[col];
                    value = value * up_value / (1.0f + porter_exp(-up_value));
                    sum += values[entry] * value;
                }
                sum = std::fma(sum, 0.75f, shift);
                float side_value = side[row];
                side_value = std::hypot(side_value, imaginary[row]);
                sum *= side_value;
                out[row] = sum;
            }
        }
    }
}

void spmv_csr_affine_30(const porter::Launch& launch, int rows, float shift, const int* row_starts,
                        const int* columns, const float* values, const float* vector, const float* expected,
                        const float* up, const float* side, const float* imaginary, float* out) {
    porter::run_grid<spmv_csr_affine_30_block>(launch, rows, shift, row_starts, columns, values, vector,
                                               expected, up, side, imaginary, out);
}

}  // namespace spmv_csr_affine_30_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"spmv_csr_affine_30", porter::by_addresses<::spmv_csr_affine_30_kernels::spmv_csr_affine_30>},
    {nullptr, nullptr},
};
