// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "block_scan_divide_13.kernels.h"
#include "block_scan_divide_13.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace block_scan_divide_13_kernels {

// Computes an inclusive scan of each block's part of an array.
// Fused on the input: flip, distance.
// Fused on the result: plus average of `side`, divide.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
static inline void block_scan_divide_13_block(porter::Block block, int n, int unit, const int* input,
                                              const uint8_t* negate, const int* target, const int* side,
                                              const int* partner, const int* divisor, int* result) {
    int prefixes[64];
    const int BLOCK = 64;
    int running_min[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            running_min[row.first + x] = INT_MAX;
        }
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * BLOCK), n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)(block.index.x * BLOCK) + x;
                running_min[row.first + x] = input[i];
                running_min[row.first + x] = negate[i] ? -running_min[row.first + x]
                                             : running_min[row.first + x];
                running_min[row.first + x] = porter_abs_int(running_min[row.first + x] - target[i]);
            }
        }
    }
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                prefixes[tid] = running_min[row.first + x];
            }
        }

        for (const porter::Row row : block) {
            porter::Span inside = {0, row.size};
            if (inside.keep_from(0, reach)) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int tid = x;
                    running_min[row.first + x] = porter_min_int(running_min[row.first + x],
                                                                prefixes[tid - reach]);
                }
            }
        }
    }
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * BLOCK), n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)(block.index.x * BLOCK) + x;
                running_min[row.first + x] /= unit;
                int side_value = side[i];
                side_value = (int)(((std::int64_t)side_value + partner[i]) >> 1);
                running_min[row.first + x] += side_value;
                running_min[row.first + x] /= divisor[i];
                result[i] = running_min[row.first + x];
            }
        }
    }
}

void block_scan_divide_13(const porter::Launch& launch, int n, int unit, const int* input,
                          const uint8_t* negate, const int* target, const int* side, const int* partner,
                          const int* divisor, int* result) {
    porter::run_grid<block_scan_divide_13_block>(launch, n, unit, input, negate, target, side, partner,
                                                 divisor, result);
}

}  // namespace block_scan_divide_13_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"block_scan_divide_13", porter::by_addresses<::block_scan_divide_13_kernels::block_scan_divide_13>},
    {nullptr, nullptr},
};
