// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "group_reduce_combine_43.kernels.h"
#include "group_reduce_combine_43.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace group_reduce_combine_43_kernels {

static inline unsigned crc_43(unsigned x) {
    return (x >> 1) ^ (x & 1u ? 0xedb88320u : 0u);
}

static inline unsigned combine_43(unsigned x, unsigned y) {
    return x ^ (y + 0x9e3779b9u + (x << 6) + (x >> 2));
}

// Reduces each short row with a group of lanes, so that a warp takes several rows.
// Fused on the input: xor crc of `side`, invert.
// Fused on the result: popcount, combine.
// Launch a grid of ceil_div(rows * 4, 64), and blocks of 64.
static inline void group_reduce_combine_43_block(porter::Block block, int rows, int cols,
                                                 const unsigned* input, const unsigned* side,
                                                 const unsigned* digest, unsigned* dst) {
    const int GROUP = 4;
    const int BLOCK = 64;
    int row[THREAD_SLOTS];
    int member[THREAD_SLOTS];
    unsigned row_xor[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        for (int x = 0; x < thread_row.size; x++) {
            row[thread_row.first + x] = (block.index.x * BLOCK + x) / GROUP;
            member[thread_row.first + x] = (unsigned)x % GROUP;

            // Lanes past the last row stay, since all must take part in the shuffles.
            row_xor[thread_row.first + x] = 0u;
            for (int col = member[thread_row.first + x]; row[thread_row.first + x] < rows && col < cols;
                 col += GROUP) {
                unsigned value = input[row[thread_row.first + x] * cols + col];
                unsigned side_value = side[row[thread_row.first + x]];
                side_value = crc_43(side_value);
                value ^= side_value;
                value = ~value;
                row_xor[thread_row.first + x] ^= value;
            }
        }
    }
    for (int delta = GROUP / 2; delta > 0; delta /= 2) {
        unsigned shuffled[THREAD_SLOTS];
        porter::shuffle_xor(block, shuffled, row_xor, delta, GROUP);
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                row_xor[thread_row.first + x] ^= shuffled[thread_row.first + x];
            }
        }
    }
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            if (member[thread_row.first + x] == 0 && row[thread_row.first + x] < rows) {
                row_xor[thread_row.first + x] += (int)porter_popcount(row_xor[thread_row.first + x]);
                row_xor[thread_row.first + x] = combine_43(row_xor[thread_row.first + x],
                                                           digest[row[thread_row.first + x]]);
                dst[row[thread_row.first + x]] = row_xor[thread_row.first + x];
            }
        }
    }
}

void group_reduce_combine_43(const porter::Launch& launch, int rows, int cols, const unsigned* input,
                             const unsigned* side, const unsigned* digest, unsigned* dst) {
    porter::run_grid<group_reduce_combine_43_block>(launch, rows, cols, input, side, digest, dst);
}

}  // namespace group_reduce_combine_43_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"group_reduce_combine_43", porter::by_addresses<::group_reduce_combine_43_kernels::group_reduce_combine_43>},
    {nullptr, nullptr},
};
