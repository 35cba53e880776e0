// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "compact_rows_centre_32.kernels.h"
#include "compact_rows_centre_32.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace compact_rows_centre_32_kernels {

// Packs the chosen values of each row to its front, a warp a row. A ballot gives each its place.
// Fused on the input: plus elu of `side`, gate, centre.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
static inline void compact_rows_centre_32_block(porter::Block block, const float* input, const float* bars,
                                                const float* side, const float* gate, const float* centre,
                                                float* packed, int* lengths, int rows, int cols) {
    int length[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            // the whole warp leaves together

            length[thread_row.first + x] = 0;
        }
    }
    for (int first = 0; first < cols; first += 32) {
        bool is_chosen[THREAD_SLOTS];
        bool offered[THREAD_SLOTS];
        unsigned votes[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x & 31;
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                const int col = first + lane;
                is_chosen[thread_row.first + x] = active && col < cols && input[row * cols + col] > bars[row];
                offered[thread_row.first + x] = active && is_chosen[thread_row.first + x];
            }
        }
        porter::warp_ballot(block, votes, 0xffffffffu, offered);
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x & 31;
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                const int col = first + lane;
                if (active) {
                    if (is_chosen[thread_row.first + x]) {
                        float value = input[row * cols + col];
                        float side_value = side[row * cols + col];
                        side_value = side_value > 0.0f ? side_value : std::expm1(side_value);
                        value += side_value;
                        value = value / (1.0f + porter_exp(-gate[row * cols + col]));
                        value -= centre[col];
                        packed[row * cols + length[thread_row.first + x] +
                               (int)porter_popcount(votes[thread_row.first + x] & ((1u << lane) - 1u))] =
                            value;
                    }
                    length[thread_row.first + x] += (int)porter_popcount(votes[thread_row.first + x]);
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int lane = (unsigned)x & 31;
            const int row = (block.index.x * block.size.x + x) >> 5;
            bool active = row < rows;
            if (active && lane == 0) lengths[row] = length[thread_row.first + x];
        }
    }
}

void compact_rows_centre_32(const porter::Launch& launch, const float* input, const float* bars,
                            const float* side, const float* gate, const float* centre, float* packed,
                            int* lengths, int rows, int cols) {
    porter::run_grid<compact_rows_centre_32_block>(launch, input, bars, side, gate, centre, packed, lengths,
                                                   rows, cols);
}

}  // namespace compact_rows_centre_32_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"compact_rows_centre_32", porter::by_addresses<::compact_rows_centre_32_kernels::compact_rows_centre_32>},
    {nullptr, nullptr},
};
