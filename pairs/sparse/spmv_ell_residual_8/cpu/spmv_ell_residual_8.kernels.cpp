// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "spmv_ell_residual_8.kernels.h"
#include "spmv_ell_residual_8.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace spmv_ell_residual_8_kernels {

// Multiplies a matrix in ELLPACK form, padded with negative columns, by a vector.
// Fused on the input: squared_error, affine.
// Fused on the result: times scale of `side`, silu, tanh, residual, accumulate.
// Launch a grid of ceil_div(rows, 96), and blocks of 96.
static inline void spmv_ell_residual_8_block(porter::Block block, float* saved, float* output,
                                             const float* values, const float* vector, const int* columns,
                                             const float* expected, const float* side, const float* residual,
                                             float shift, float scale, int rows, int slots) {
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), rows)) {
            float sum[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                sum[x] = 0.0f;
            }
            for (int slot = 0; slot < slots; ++slot) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int row = (int)(block.index.x * block.size.x) + x;
                    const int col = columns[slot * rows + row];
                    if (col >= 0) {
                        float value = vector[col];
                        const float expected_value = expected[col];
                        value = 0.25f * (value - expected_value) * (value - expected_value);
                        value = std::fma(value, 0.75f, shift);
                        sum[x] += values[slot * rows + row] * value;
                    }
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int row = (int)(block.index.x * block.size.x) + x;
                float side_value = side[row];
                side_value *= scale;
                sum[x] *= side_value;
                sum[x] = sum[x] / (1.0f + porter_exp(-sum[x]));
                sum[x] = porter_tanh(sum[x]);
                saved[row] = sum[x];  // for a later pass
                sum[x] += residual[row];
                output[row] += sum[x];
            }
        }
    }
}

void spmv_ell_residual_8(const porter::Launch& launch, float* saved, float* output, const float* values,
                         const float* vector, const int* columns, const float* expected, const float* side,
                         const float* residual, float shift, float scale, int rows, int slots) {
    porter::run_grid<spmv_ell_residual_8_block>(launch, saved, output, values, vector, columns, expected,
                                                side, residual, shift, scale, rows, slots);
}

}  // namespace spmv_ell_residual_8_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"spmv_ell_residual_8", porter::by_addresses<::spmv_ell_residual_8_kernels::spmv_ell_residual_8>},
    {nullptr, nullptr},
};
