// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "lane_differences_snake_54.kernels.h"
#include "lane_differences_snake_54.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace lane_differences_snake_54_kernels {

// Takes differences between neighbours, which lanes pass to each other. Warps overlap by a lane at
// each end.
// Fused on the input: plus scale of `side`, mish.
// Fused on the result: arctan, snake.
// Launch a grid of 2, and blocks of 96.
static inline void lane_differences_snake_54_block(porter::Block block, const float* input, const float* side,
                                                   float* result, int n, int pieces, float scale) {
    const int block_warps = block.size.x / 32;
    bool looping[THREAD_SLOTS];
    int piece[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            looping[row.first + x] = true;
            piece[row.first + x] = block.index.x * block_warps + (unsigned)x / 32;
        }
    }
    for (;;) {
        bool vote[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                vote[row.first + x] = looping[row.first + x] = looping[row.first + x] &&
                                                               piece[row.first + x] < pieces;
            }
        }
        bool outcome = porter::block_any(block, vote);
        bool vote_2 = outcome;
        if (!vote_2) break;
        int i[THREAD_SLOTS];
        float value[THREAD_SLOTS];
        float offered[THREAD_SLOTS];
        float before[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x % 32;
                i[row.first + x] = piece[row.first + x] * 30 + lane - 1;
                value[row.first + x] = 0.0f;
                if (looping[row.first + x] && i[row.first + x] >= 0 && i[row.first + x] < n) {
                    value[row.first + x] = input[i[row.first + x]];
                    float side_value = side[i[row.first + x]];
                    side_value *= scale;
                    value[row.first + x] += side_value;
                    value[row.first + x] *= porter_tanh(std::log1p(porter_exp(value[row.first + x])));
                }
                offered[row.first + x] = looping[row.first + x] ? value[row.first + x] : 0.0f;
            }
        }
        porter::shuffle_up(block, before, offered, 1, 32);
        float offered_2[THREAD_SLOTS];
        float after[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                offered_2[row.first + x] = looping[row.first + x] ? value[row.first + x] : 0.0f;
            }
        }
        porter::shuffle_down(block, after, offered_2, 1, 32);
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x % 32;
                if (looping[row.first + x] && lane > 0 && lane < 31 && i[row.first + x] < n) {
                    float change = porter_fmax(before[row.first + x], after[row.first + x]) -
                                   value[row.first + x];
                    change = 0.63661977f * std::atan(change);
                    change = change + std::sin(change) * std::sin(change);
                    result[i[row.first + x]] = change;
                }
                piece[row.first + x] += block.grid.x * block_warps;
            }
        }
    }
}

void lane_differences_snake_54(const porter::Launch& launch, const float* input, const float* side,
                               float* result, int n, int pieces, float scale) {
    porter::run_grid<lane_differences_snake_54_block>(launch, input, side, result, n, pieces, scale);
}

}  // namespace lane_differences_snake_54_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"lane_differences_snake_54", porter::by_addresses<::lane_differences_snake_54_kernels::lane_differences_snake_54>},
    {nullptr, nullptr},
};
