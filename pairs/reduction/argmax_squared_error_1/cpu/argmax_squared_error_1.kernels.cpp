// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "argmax_squared_error_1.kernels.h"
#include "argmax_squared_error_1.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace argmax_squared_error_1_kernels {

// Finds the maximum of each row and its column. Of equal values the first wins.
// Fused on the result: arctan, flip, squared_error.
// Launch a grid of rows, and blocks of 128.
static inline void argmax_squared_error_1_128_block(porter::Block block, const double* input,
                                                    const uint8_t* negate, const double* expected,
                                                    int* winners, double* result, double alpha, int cols) {
    double bests[BLOCK];
    int columns[BLOCK];
    const int row = block.index.x;
    double best[THREAD_SLOTS];
    int best_col[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            best[thread_row.first + x] = -INFINITY;
            best_col[thread_row.first + x] = cols;
        }
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += 128) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                const double value = input[row * cols + col];
                if (value > best[thread_row.first + x]) {
                    best[thread_row.first + x] = value;
                    best_col[thread_row.first + x] = col;
                }
            }
        }
    }
    for (int reach = 128 / 2; reach > 0; reach /= 2) {
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int tid = x;
                bests[tid] = best[thread_row.first + x];
                columns[tid] = best_col[thread_row.first + x];
            }
        }

        for (const porter::Row thread_row : block) {
            porter::Span inside = {0, thread_row.size};
            if (inside.keep_below(0, reach)) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int tid = x;
                    const double rival = bests[tid + reach];
                    if (rival > best[thread_row.first + x] ||
                        (rival == best[thread_row.first + x] &&
                         columns[tid + reach] < best_col[thread_row.first + x])) {
                        best[thread_row.first + x] = rival;
                        best_col[thread_row.first + x] = columns[tid + reach];
                    }
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        porter::Span chosen = {0, thread_row.size};
        if (chosen.keep_at(0, 0)) {
            for (int x = chosen.begin; x < chosen.end; x++) {
                winners[row] = best_col[thread_row.first + x];
                best[thread_row.first + x] *= alpha;
                best[thread_row.first + x] = 0.63661977 * std::atan(best[thread_row.first + x]);
                best[thread_row.first + x] = negate[row] ? -best[thread_row.first + x]
                                             : best[thread_row.first + x];
                const double expected_value = expected[row];
                best[thread_row.first + x] = 0.25 * (best[thread_row.first + x] - expected_value) *
                                             (best[thread_row.first + x] - expected_value);
                result[row] = best[thread_row.first + x];
            }
        }
    }
}

void argmax_squared_error_1_128(const porter::Launch& launch, const double* input, const uint8_t* negate,
                                const double* expected, int* winners, double* result, double alpha,
                                int cols) {
    porter::run_grid<argmax_squared_error_1_128_block>(launch, input, negate, expected, winners, result,
                                                       alpha, cols);
}

}  // namespace argmax_squared_error_1_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"argmax_squared_error_1_128", porter::by_addresses<::argmax_squared_error_1_kernels::argmax_squared_error_1_128>},
    {nullptr, nullptr},
};
