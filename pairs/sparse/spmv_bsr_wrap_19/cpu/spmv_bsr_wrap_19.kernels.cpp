// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "spmv_bsr_wrap_19.kernels.h"
#include "spmv_bsr_wrap_19.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace spmv_bsr_wrap_19_kernels {

// Multiplies a matrix of small dense blocks, in BSR form, by a vector.
// Fused on the input: minimum.
// Fused on the result: plus collatz of `side`, wrap.
// Launch a grid of 2, and blocks of 256.
static inline void spmv_bsr_wrap_19_block(porter::Block thread_block, int block_rows, int unit, int period,
                                          const int* row_starts, const int* columns, const int* values,
                                          const int* vector, const int* upper, const int* side, int* result) {
    const int SIDE = 3;
    const int grid_threads = thread_block.grid.x * thread_block.size.x;
    for (const porter::Row row : thread_block) {
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            for (int first_flat = thread_block.index.x * thread_block.size.x;
                 first_flat + thread_x < block_rows * SIDE; first_flat += grid_threads) {
                int flat = first_flat + thread_x;
                const int y = flat % SIDE;
                const int block_row = flat / SIDE;
                int sum = 0;
                for (int block = row_starts[block_row]; block < row_starts[block_row + 1]; ++block) {
                    const int block_col = columns[block];
                    for (int x = 0; x < SIDE; ++x) {
                        int value = vector[block_col * SIDE + x];
                        value = porter_min_int(value, upper[x]);
                        sum += values[(block * SIDE + y) * SIDE + x] * value;
                    }
                }
                sum /= unit;
                int side_value = side[block_row];
                int side_value_2 = side_value % 2 == 0 ? side_value / 2 : (int)(3u * side_value + 1);
                sum += side_value_2;
                sum = (sum % period + period) % period;
                result[block_row * SIDE + y] = sum;
            }
        }
    }
}

void spmv_bsr_wrap_19(const porter::Launch& launch, int block_rows, int unit, int period,
                      const int* row_starts, const int* columns, const int* values, const int* vector,
                      const int* upper, const int* side, int* result) {
    porter::run_grid<spmv_bsr_wrap_19_block>(launch, block_rows, unit, period, row_starts, columns, values,
                                             vector, upper, side, result);
}

}  // namespace spmv_bsr_wrap_19_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"spmv_bsr_wrap_19", porter::by_addresses<::spmv_bsr_wrap_19_kernels::spmv_bsr_wrap_19>},
    {nullptr, nullptr},
};
