// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "gemm_divide_4.kernels.h"
#include "gemm_divide_4.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace gemm_divide_4_kernels {

// Multiplies a by b, a thread an element.
// Fused on the input: saturate, distance.
// Fused on the result: quantise, plus gain of `side`, halve, divide.
// Launch a grid of rows, and blocks of 32.
static inline void gemm_divide_4_block(porter::Block block, int cols, int inner, int unit, int quantum,
                                       const int* a, const int* b, const int* target, const int* side,
                                       const int* gain, const int* divisor, int* output) {
    const int row = block.index.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += block.size.x) {
            int sum[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                sum[x] = 0;
            }
            for (int k = 0; k < inner; ++k) {
                int left = a[row * inner + k];
                left = left > 127 ? 127 : left < -128 ? -128 : left;
                left = porter_abs_int(left - target[k]);
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    int col = first_col + x;
                    sum[x] += left * b[k * cols + col];
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                sum[x] /= unit;
                sum[x] = sum[x] / quantum * quantum;
                int side_value = side[row * cols + col];
                side_value = (int)((unsigned)side_value * gain[row]);
                sum[x] += side_value;
                sum[x] = (sum[x] + (sum[x] > 0)) / 2;
                sum[x] /= divisor[row];
                output[row * cols + col] = sum[x];
            }
        }
    }
}

void gemm_divide_4(const porter::Launch& launch, int cols, int inner, int unit, int quantum, const int* a,
                   const int* b, const int* target, const int* side, const int* gain, const int* divisor,
                   int* output) {
    porter::run_grid<gemm_divide_4_block>(launch, cols, inner, unit, quantum, a, b, target, side, gain,
                                          divisor, output);
}

}  // namespace gemm_divide_4_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"gemm_divide_4", porter::by_addresses<::gemm_divide_4_kernels::gemm_divide_4>},
    {nullptr, nullptr},
};
