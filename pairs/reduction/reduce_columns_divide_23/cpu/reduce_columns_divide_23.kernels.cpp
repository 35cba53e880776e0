// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "reduce_columns_divide_23.kernels.h"
#include "reduce_columns_divide_23.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace reduce_columns_divide_23_kernels {

// Reduces each column of a matrix. A block takes a strip of columns, and its rows of threads share
// the work.
// Fused on the input: centre, times sigmoid of `side`, tanh.
// Fused on the result: lorentz, compress, divide, skip connection.
// Launch a grid of ceil_div(cols, 16), and blocks of 16 x 4.
static inline void reduce_columns_divide_23_block(porter::Block block, float* output, const float* input,
                                                  const float* centre, const float* side,
                                                  const float* divisor, float alpha, int rows, int cols) {
    float partial[4][16];
    const int STRIP = 16;
    const int DEPTH = 4;
    float column_min[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            column_min[thread_row.first + x] = INFINITY;
        }
        porter::Span inside = {0, thread_row.size};
        for (int row = thread_row.y; row < rows && inside.keep_below((int)(block.index.x * STRIP), cols);
             row += DEPTH) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int col = (int)(block.index.x * STRIP) + x;
                float value = input[row * cols + col];
                value -= centre[col];
                float side_value = side[row * cols + col];
                side_value = 1.0f / (1.0f + porter_exp(-side_value));
                value *= side_value;
                value = porter_tanh(value);
                column_min[thread_row.first + x] = porter_fmin(column_min[thread_row.first + x], value);
            }
        }
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            partial[thread_row.y][x] = column_min[thread_row.first + x];
        }
    }

    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        if (thread_row.y == 0 && inside.keep_below((int)(block.index.x * STRIP), cols)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int col = (int)(block.index.x * STRIP) + x;
                PORTER_UNROLL
                for (int y = 1; y < DEPTH; ++y) {
                    column_min[thread_row.first + x] = porter_fmin(column_min[thread_row.first + x],
                                                                   partial[y][x]);
                }
                column_min[thread_row.first + x] *= alpha;
                column_min[thread_row.first + x] = 1.0f /
                                                   (1.0f +
                                                    column_min[thread_row.first + x] *
                                                    column_min[thread_row.first + x]);
                const float skip = column_min[thread_row.first + x];
                column_min[thread_row.first +
                           x] = std::copysign(std::log1p(std::fabs(column_min[thread_row.first + x])),
                                              column_min[thread_row.first + x]);
                column_min[thread_row.first + x] /= divisor[col];
                column_min[thread_row.first + x] += skip;
                output[col] = column_min[thread_row.first + x];
            }
        }
    }
}

void reduce_columns_divide_23(const porter::Launch& launch, float* output, const float* input,
                              const float* centre, const float* side, const float* divisor, float alpha,
                              int rows, int cols) {
    porter::run_grid<reduce_columns_divide_23_block>(launch, output, input, centre, side, divisor, alpha,
                                                     rows, cols);
}

}  // namespace reduce_columns_divide_23_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"reduce_columns_divide_23", porter::by_addresses<::reduce_columns_divide_23_kernels::reduce_columns_divide_23>},
    {nullptr, nullptr},
};
