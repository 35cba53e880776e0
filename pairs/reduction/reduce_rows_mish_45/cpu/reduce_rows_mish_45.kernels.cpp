// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "reduce_rows_mish_45.kernels.h"
#include "reduce_rows_mish_45.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace reduce_rows_mish_45_kernels {

// Reduces each row of a matrix, a block a row.
// Fused on the input: square, plus distance of `side`, gate.
// Fused on the result: sigmoid, squareplus, mish.
// Launch a grid of rows, and blocks of 32.
static inline void reduce_rows_mish_45_block(porter::Block block, const porter_half* input,
                                             const porter_half* side, const porter_half* target,
                                             const porter_half* gate, porter_half* out, float alpha,
                                             int cols) {
    float row_sum_parts[32];
    const int BLOCK = 32;
    const int row = block.index.x;
    float row_sum[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            row_sum[thread_row.first + x] = 0.0f;
        }
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += BLOCK) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                float value = porter_from_half(input[row * cols + col]);
                value = 0.5f * value * value;
                float side_value = porter_from_half(side[col]);
                side_value = std::fabs(side_value - porter_from_half(target[col]));
                value += side_value;
                value = value / (1.0f + porter_exp(-porter_from_half(gate[col])));
                row_sum[thread_row.first + x] += value;
            }
        }
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int tid = x;
            row_sum_parts[tid] = row_sum[thread_row.first + x];
        }
    }

    for (int reach = BLOCK / 2; reach > 0; reach >>= 1) {
        for (const porter::Row thread_row : block) {
            porter::Span inside = {0, thread_row.size};
            if (inside.keep_below(0, reach)) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int tid = x;
                    row_sum_parts[tid] += row_sum_parts[tid + reach];
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            row_sum[thread_row.first + x] = row_sum_parts[0];
        }

        porter::Span chosen = {0, thread_row.size};
        if (chosen.keep_at(0, 0)) {
            for (int x = chosen.begin; x < chosen.end; x++) {
                row_sum[thread_row.first + x] *= alpha;
                row_sum[thread_row.first + x] = 1.0f / (1.0f + porter_exp(-row_sum[thread_row.first + x]));
                row_sum[thread_row.first + x] = 0.5f *
                                                (row_sum[thread_row.first + x] +
                                                 std::sqrt(row_sum[thread_row.first + x] *
                                                           row_sum[thread_row.first + x] + 4.0f));
                row_sum[thread_row.first +
                        x] *= porter_tanh(std::log1p(porter_exp(row_sum[thread_row.first + x])));
                out[row] = porter_to_half(row_sum[thread_row.first + x]);
            }
        }
    }
}

void reduce_rows_mish_45(const porter::Launch& launch, const porter_half* input, const porter_half* side,
                         const porter_half* target, const porter_half* gate, porter_half* out, float alpha,
                         int cols) {
    porter::run_grid<reduce_rows_mish_45_block>(launch, input, side, target, gate, out, alpha, cols);
}

}  // namespace reduce_rows_mish_45_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"reduce_rows_mish_45", porter::by_addresses<::reduce_rows_mish_45_kernels::reduce_rows_mish_45>},
    {nullptr, nullptr},
};
