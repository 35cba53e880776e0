// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "radix_sort_invert_40.kernels.h"
#include "radix_sort_invert_40.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace radix_sort_invert_40_kernels {

// Sorts each group of 32 keys by their low bits, a bit a pass. A ballot gives each key its new
// place.
// Fused on the input: reverse, xor crc of `side`.
// Fused on the result: xor add of `extra`, invert.
// Launch a grid of groups, and blocks of 32.
static inline void radix_sort_invert_40_block(porter::Block block, const unsigned* input,
                                              const unsigned* side, const unsigned* extra,
                                              const unsigned* addend, unsigned* output) {
    unsigned keys[32];
    const int BITS = 4;
    const int group = block.index.x;
    unsigned key[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = x;

            key[row.first + x] = input[group * 32 + lane];
            key[row.first + x] = porter_reverse_bits(key[row.first + x]);
            unsigned side_value = side[group * 32 + lane];
            unsigned side_value_2 = (side_value >> 1) ^ (side_value & 1u ? 0xedb88320u : 0u);
            key[row.first + x] ^= side_value_2;
        }
    }
    for (int bit = 0; bit < BITS; ++bit) {
        bool is_set[THREAD_SLOTS];
        unsigned ones[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                is_set[row.first + x] = (key[row.first + x] >> bit) & 1u;
            }
        }
        porter::warp_ballot(block, ones, 0xffffffffu, is_set);
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = x;
                const unsigned lanes_below = (1u << lane) - 1u;
                const int ones_below = (int)porter_popcount(ones[row.first + x] & lanes_below);
                keys[is_set[row.first + x] ? 32 - (int)porter_popcount(ones[row.first + x]) + ones_below
                     : lane - ones_below] = key[row.first + x];
            }
        }

        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = x;
                key[row.first + x] = keys[lane];
            }
        }
    }
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = x;
            unsigned extra_value = extra[lane];
            extra_value += addend[lane];
            key[row.first + x] ^= extra_value;
            key[row.first + x] = ~key[row.first + x];
            output[group * 32 + lane] = key[row.first + x];
        }
    }
}

void radix_sort_invert_40(const porter::Launch& launch, const unsigned* input, const unsigned* side,
                          const unsigned* extra, const unsigned* addend, unsigned* output) {
    porter::run_grid<radix_sort_invert_40_block>(launch, input, side, extra, addend, output);
}

}  // namespace radix_sort_invert_40_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"radix_sort_invert_40", porter::by_addresses<::radix_sort_invert_40_kernels::radix_sort_invert_40>},
    {nullptr, nullptr},
};
