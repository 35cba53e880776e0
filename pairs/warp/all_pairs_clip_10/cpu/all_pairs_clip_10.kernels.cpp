// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "all_pairs_clip_10.kernels.h"
#include "all_pairs_clip_10.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace all_pairs_clip_10_kernels {

// Compares each value with all 32 in its row, which the lanes pass round.
// Fused on the input: quantise.
// Fused on the result: distance, residual, clip, plus halve of `side`, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
static inline void all_pairs_clip_10_block(porter::Block block, int rows, int quantum, int unit, int limit,
                                           const short* input, const short* target, const short* residual,
                                           const short* side, int* dst) {
    int mine[THREAD_SLOTS];
    int sum[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int lane = (unsigned)x % 32;
            const int row = (block.index.x * block.size.x + x) / 32;
            bool active = row < rows;  // the whole warp leaves together

            mine[thread_row.first + x] = active ? input[row * 32 + lane] : 0;
            if (active) mine[thread_row.first + x] = mine[thread_row.first + x] / quantum * quantum;
            sum[thread_row.first + x] = 0;
        }
    }
    for (int step = 0; step < 32; ++step) {
        int offered[THREAD_SLOTS];
        int source[THREAD_SLOTS];
        int theirs[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x % 32;
                const int row = (block.index.x * block.size.x + x) / 32;
                bool active = row < rows;
                offered[thread_row.first + x] = active ? mine[thread_row.first + x] : 0;
                source[thread_row.first + x] = (lane + step) % 32;
            }
        }
        porter::shuffle(block, theirs, offered, source, 32);
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int row = (block.index.x * block.size.x + x) / 32;
                bool active = row < rows;
                if (active) {
                    sum[thread_row.first +
                        x] += porter_max_int(theirs[thread_row.first + x] - mine[thread_row.first + x], 0);
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int lane = (unsigned)x % 32;
            const int row = (block.index.x * block.size.x + x) / 32;
            bool active = row < rows;
            if (active) {
                sum[thread_row.first + x] /= unit;
                sum[thread_row.first +
                    x] = porter_abs_int(sum[thread_row.first + x] - target[row * 32 + lane]);
                sum[thread_row.first + x] += residual[row * 32 + lane];
                sum[thread_row.first + x] = porter_min_int(porter_max_int(sum[thread_row.first + x], -limit),
                                                           limit);
                int side_value = side[row * 32 + lane];
                int side_value_2 = (side_value + (side_value > 0)) / 2;
                sum[thread_row.first + x] += side_value_2;
                dst[row * 32 + lane] += sum[thread_row.first + x];
            }
        }
    }
}

void all_pairs_clip_10(const porter::Launch& launch, int rows, int quantum, int unit, int limit,
                       const short* input, const short* target, const short* residual, const short* side,
                       int* dst) {
    porter::run_grid<all_pairs_clip_10_block>(launch, rows, quantum, unit, limit, input, target, residual,
                                              side, dst);
}

}  // namespace all_pairs_clip_10_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"all_pairs_clip_10", porter::by_addresses<::all_pairs_clip_10_kernels::all_pairs_clip_10>},
    {nullptr, nullptr},
};
