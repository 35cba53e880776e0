// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "bin_totals_fibonacci_50.kernels.h"
#include "bin_totals_fibonacci_50.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace bin_totals_fibonacci_50_kernels {

// Reduces the values that fall in each bin, a warp a bin, so that it needs no atomics.
// Fused on the input: plus nibble_swap of `side`.
// Fused on the result: fold, whiten, gray, fibonacci.
// Launch a grid of ceil_div(bins, 2), and blocks of 64.
static inline void bin_totals_fibonacci_50_block(porter::Block block, int bins, int n, const int* bin_of,
                                                 const unsigned* input, const unsigned* side,
                                                 const unsigned* pad, unsigned* out) {
    unsigned bin_xor[THREAD_SLOTS];
    bool is_used[THREAD_SLOTS];
    for (const porter::Row row : block) {
        for (int x = 0; x < row.size; x++) {
            const int lane = (unsigned)x % 32;
            const int bin = (block.index.x * block.size.x + x) / 32;
            bool active = bin < bins;  // the whole warp leaves together

            bin_xor[row.first + x] = 0u;
            is_used[row.first + x] = false;
            if (active) {
                for (int i = lane; i < n; i += 32) {
                    if (bin_of[i] == bin) {
                        unsigned value = input[i];
                        unsigned side_value = side[i];
                        unsigned side_value_2 = ((side_value & 0x0f0f0f0fu) << 4) |
                                                ((side_value >> 4) & 0x0f0f0f0fu);
                        unsigned value_2 = value + side_value_2;
                        bin_xor[row.first + x] ^= value_2;
                        is_used[row.first + x] = true;
                    }
                }
            }
        }
    }
    for (int delta = 16; delta > 0; delta /= 2) {
        unsigned offered[THREAD_SLOTS];
        unsigned shuffled[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int bin = (block.index.x * block.size.x + x) / 32;
                bool active = bin < bins;
                offered[row.first + x] = active ? bin_xor[row.first + x] : 0u;
            }
        }
        porter::shuffle_down(block, shuffled, offered, delta, 32);
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                bin_xor[row.first + x] ^= shuffled[row.first + x];
            }
        }
    }
    unsigned offered[THREAD_SLOTS];
    unsigned shuffled[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int bin = (block.index.x * block.size.x + x) / 32;
            bool active = bin < bins;
            offered[row.first + x] = active ? bin_xor[row.first + x] : 0u;
        }
    }
    porter::shuffle(block, shuffled, offered, 0, 32);
    bool offered_2[THREAD_SLOTS];
    int vote[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int bin = (block.index.x * block.size.x + x) / 32;
            bool active = bin < bins;
            bin_xor[row.first + x] = shuffled[row.first + x];
            offered_2[row.first + x] = active && is_used[row.first + x];
        }
    }
    porter::warp_any(block, vote, 0xffffffffu, offered_2);
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = (unsigned)x % 32;
            const int bin = (block.index.x * block.size.x + x) / 32;
            bool active = bin < bins;
            if (active) {
                if (!vote[row.first + x]) bin_xor[row.first + x] = 0u;
                if (lane == 0) {
                    bin_xor[row.first +
                            x] = ((unsigned)((std::uint64_t)bin_xor[row.first + x] * 0x9e3779b9u >> 32)) ^
                                 (bin_xor[row.first + x] * 0x9e3779b9u);
                    bin_xor[row.first + x] ^= pad[bin];
                    bin_xor[row.first + x] = bin_xor[row.first + x] ^ (bin_xor[row.first + x] >> 1);
                    bin_xor[row.first + x] *= 2654435761u;
                    out[bin] = bin_xor[row.first + x];
                }
            }
        }
    }
}

void bin_totals_fibonacci_50(const porter::Launch& launch, int bins, int n, const int* bin_of,
                             const unsigned* input, const unsigned* side, const unsigned* pad,
                             unsigned* out) {
    porter::run_grid<bin_totals_fibonacci_50_block>(launch, bins, n, bin_of, input, side, pad, out);
}

}  // namespace bin_totals_fibonacci_50_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"bin_totals_fibonacci_50", porter::by_addresses<::bin_totals_fibonacci_50_kernels::bin_totals_fibonacci_50>},
    {nullptr, nullptr},
};
