// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "bitonic_sort_gain_7.kernels.h"
#include "bitonic_sort_gain_7.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace bitonic_sort_gain_7_kernels {

// Sorts each block's part of an array in descending order, with a bitonic network.
// Fused on the input: plus gaussian of `side`, plus sigmoid of `extra`.
// Fused on the result: soft_cap, divide, gain.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
static inline void bitonic_sort_gain_7_64_block(porter::Block block, float* output, const float* input,
                                                const float* side, const float* extra, const float* divisor,
                                                const float* gain, float cap, int n) {
    float keys[BLOCK];
    float key[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            key[row.first + x] = -INFINITY;  // padding ends up last
        }
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * 64), n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)(block.index.x * 64) + x;
                key[row.first + x] = input[i];
                float side_value = side[i];
                side_value = porter_exp(-0.25f * side_value * side_value);
                key[row.first + x] += side_value;
                float extra_value = extra[i];
                extra_value = 1.0f / (1.0f + porter_exp(-extra_value));
                key[row.first + x] += extra_value;
            }
        }
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int tid = x;
            keys[tid] = key[row.first + x];
        }
    }

    for (int run = 2; run <= 64; run <<= 1) {
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            for (const porter::Row row : block) {
                PORTER_SIMD
                for (int x = 0; x < row.size; x++) {
                    const int tid = x;
                    const int mate = tid ^ gap;
                    if (mate > tid) {
                        const float mine = keys[tid];
                        const float theirs = keys[mate];
                        if ((mine < theirs) == ((tid & run) == 0)) {
                            keys[tid] = theirs;
                            keys[mate] = mine;
                        }
                    }
                }
            }
        }
    }
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * 64), n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)(block.index.x * 64) + x;
                key[row.first + x] = keys[tid];
                key[row.first + x] = cap * porter_tanh(key[row.first + x] / cap);
                key[row.first + x] /= divisor[i];
                key[row.first + x] *= gain[i];
                output[i] = key[row.first + x];
            }
        }
    }
}

void bitonic_sort_gain_7_64(const porter::Launch& launch, float* output, const float* input,
                            const float* side, const float* extra, const float* divisor, const float* gain,
                            float cap, int n) {
    porter::run_grid<bitonic_sort_gain_7_64_block>(launch, output, input, side, extra, divisor, gain, cap, n);
}

}  // namespace bitonic_sort_gain_7_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"bitonic_sort_gain_7_64", porter::by_addresses<::bitonic_sort_gain_7_kernels::bitonic_sort_gain_7_64>},
    {nullptr, nullptr},
};
