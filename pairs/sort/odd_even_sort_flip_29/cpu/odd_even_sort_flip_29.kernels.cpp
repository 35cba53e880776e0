// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "odd_even_sort_flip_29.kernels.h"
#include "odd_even_sort_flip_29.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace odd_even_sort_flip_29_kernels {

// Sorts each row by odd-even transposition, in dynamic shared memory.
// Fused on the input: divide, hard_swish, gain.
// Fused on the result: gate, flip.
// Launch a grid of rows, and blocks of 32, with 4 * (cols) bytes of shared memory.
static inline void odd_even_sort_flip_29_block(porter::Block block, int cols, const porter_half* input,
                                               const porter_half* divisor, const porter_half* gain,
                                               const porter_half* gate, const uint8_t* negate, float* dst) {
    float* keys_29 = (float*)block.shared;
    const int row = block.index.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += block.size.x) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                float key = porter_from_half(input[row * cols + col]);
                key /= porter_from_half(divisor[row * cols + col]);
                key = key * porter_fmin(porter_fmax(key + 3.0f, 0.0f), 6.0f) / 6.0f;
                key *= porter_from_half(gain[row * cols + col]);
                keys_29[col] = key;
            }
        }
    }

    for (int phase = 0; phase < cols; ++phase) {
        for (const porter::Row thread_row : block) {
            for (int x = 0; x < thread_row.size; x++) {
                for (int left = 2u * x + phase % 2; left + 1 < cols; left += 2 * block.size.x) {
                    const float one = keys_29[left];
                    const float other = keys_29[left + 1];
                    if (one < other) {
                        keys_29[left] = other;
                        keys_29[left + 1] = one;
                    }
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += block.size.x) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                float key = keys_29[col];
                key = key / (1.0f + porter_exp(-porter_from_half(gate[row * cols + col])));
                key = negate[row * cols + col] ? -key : key;
                dst[row * cols + col] = key;
            }
        }
    }
}

void odd_even_sort_flip_29(const porter::Launch& launch, int cols, const porter_half* input,
                           const porter_half* divisor, const porter_half* gain, const porter_half* gate,
                           const uint8_t* negate, float* dst) {
    porter::run_grid<odd_even_sort_flip_29_block>(launch, cols, input, divisor, gain, gate, negate, dst);
}

}  // namespace odd_even_sort_flip_29_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"odd_even_sort_flip_29", porter::by_addresses<::odd_even_sort_flip_29_kernels::odd_even_sort_flip_29>},
    {nullptr, nullptr},
};
