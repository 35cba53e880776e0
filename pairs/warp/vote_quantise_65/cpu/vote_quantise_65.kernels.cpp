// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "vote_quantise_65.kernels.h"
#include "vote_quantise_65.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace vote_quantise_65_kernels {

// Packs the signs of each 32 values into a word, and gives each value the count of its word's set
// bits as a weight.
// Fused on the result: distance, shift, plus leaky_relu of `side`, gain, quantise, accumulate.
// Launch a grid of 2, and blocks of 96.
static inline void vote_quantise_65_block(porter::Block block, unsigned* signs, int* dst, const int* input,
                                          const int* target, const int* side, const int* gain, int zero_point,
                                          int quantum, int n, int words) {
    const int block_warps = block.size.x / 32;
    bool looping[THREAD_SLOTS];
    int word[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            looping[row.first + x] = true;
            word[row.first + x] = block.index.x * block_warps + (unsigned)x / 32;
        }
    }
    for (;;) {
        bool vote[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                vote[row.first + x] = looping[row.first + x] = looping[row.first + x] &&
                                                               word[row.first + x] < words;
            }
        }
        bool outcome = porter::block_any(block, vote);
        bool vote_2 = outcome;
        if (!vote_2) break;
        int i[THREAD_SLOTS];
        int value[THREAD_SLOTS];
        bool offered[THREAD_SLOTS];
        unsigned votes[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x & 31;
                i[row.first + x] = word[row.first + x] * 32 + lane;
                value[row.first + x] = looping[row.first + x]
                                       ? (i[row.first + x] < n ? input[i[row.first + x]] : 0) : 0;
                offered[row.first + x] = looping[row.first + x] && value[row.first + x] > 0;
            }
        }
        porter::warp_ballot(block, votes, 0xffffffffu, offered);
        int leader[THREAD_SLOTS];
        int offered_2[THREAD_SLOTS];
        int shuffled[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x & 31;
                if (looping[row.first + x] && lane == 0) {
                    signs[word[row.first + x]] = votes[row.first + x];
                }
                leader[row.first + x] = porter_max_int(porter_ffs_int((int)votes[row.first + x]) - 1, 0);
                // relative to the first positive value
                offered_2[row.first + x] = looping[row.first + x] ? value[row.first + x] : 0;
            }
        }
        porter::shuffle(block, shuffled, offered_2, leader, 32);
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                value[row.first + x] -= shuffled[row.first + x] / 2;
                if (looping[row.first + x] && i[row.first + x] < n) {
                    value[row.first +
                          x] = (int)((unsigned)value[row.first + x] *
                                     (int)porter_popcount(votes[row.first + x])) / 16;
                    value[row.first + x] = porter_abs_int(value[row.first + x] - target[i[row.first + x]]);
                    value[row.first + x] -= zero_point;
                    int side_value = side[i[row.first + x]];
                    int side_value_2 = side_value < 0 ? side_value / 4 : side_value;
                    value[row.first + x] += side_value_2;
                    value[row.first + x] = (int)((unsigned)value[row.first + x] * gain[i[row.first + x]]);
                    value[row.first + x] = value[row.first + x] / quantum * quantum;
                    dst[i[row.first + x]] += value[row.first + x];
                }
                word[row.first + x] += block.grid.x * block_warps;
            }
        }
    }
}

void vote_quantise_65(const porter::Launch& launch, unsigned* signs, int* dst, const int* input,
                      const int* target, const int* side, const int* gain, int zero_point, int quantum, int n,
                      int words) {
    porter::run_grid<vote_quantise_65_block>(launch, signs, dst, input, target, side, gain, zero_point,
                                             quantum, n, words);
}

}  // namespace vote_quantise_65_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"vote_quantise_65", porter::by_addresses<::vote_quantise_65_kernels::vote_quantise_65>},
    {nullptr, nullptr},
};
