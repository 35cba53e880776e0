// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "spmv_coo_gain_63.kernels.h"
#include "spmv_coo_gain_63.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace spmv_coo_gain_63_kernels {

// Adds the product of a matrix in coordinate form and a vector to `sums`, a thread an entry.
// Fused on the input: residual, average, plus divide of `side`, skip connection.
// Fused on the result: bias, plus centre of `extra`, gain.
// Launch a grid of ceil_div(entries, 96 * 3), and blocks of 96.
static inline void spmv_coo_gain_63_3_block(porter::Block block, const int* entry_rows, const int* entry_cols,
                                            const int* values, const int* vector, const int* residual,
                                            const int* partner, const int* side, const int* divisor,
                                            const int* bias, const int* extra, const int* centre,
                                            const int* gain, int* sums, int entries) {
    for (const porter::Row thread_row : block) {
        for (int x = 0; x < thread_row.size; x++) {
            for (int item = 0; item < 3; ++item) {
                const int entry = (block.index.x * 3 + item) * block.size.x + x;
                if (entry >= entries) break;
                const int row = entry_rows[entry];
                const int col = entry_cols[entry];
                int value = vector[col];
                const int skip = value;
                value += residual[col];
                value = (int)(((std::int64_t)value + partner[col]) >> 1);
                int side_value = side[col];
                side_value /= divisor[col];
                value += side_value;
                value += skip;
                int term = values[entry] * value;
                term += bias[entry];
                int extra_value = extra[entry];
                extra_value -= centre[entry];
                term += extra_value;
                term = (int)((unsigned)term * gain[entry]);
                porter_atomic_add_global(&sums[row], term);
            }
        }
    }
}

void spmv_coo_gain_63_3(const porter::Launch& launch, const int* entry_rows, const int* entry_cols,
                        const int* values, const int* vector, const int* residual, const int* partner,
                        const int* side, const int* divisor, const int* bias, const int* extra,
                        const int* centre, const int* gain, int* sums, int entries) {
    porter::run_grid<spmv_coo_gain_63_3_block>(launch, entry_rows, entry_cols, values, vector, residual,
                                               partner, side, divisor, bias, extra, centre, gain, sums,
                                               entries);
}

}  // namespace spmv_coo_gain_63_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"spmv_coo_gain_63_3", porter::by_addresses<::spmv_coo_gain_63_kernels::spmv_coo_gain_63_3>},
    {nullptr, nullptr},
};
