// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "segmented_scan_crc_46.kernels.h"
#include "segmented_scan_crc_46.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace segmented_scan_crc_46_kernels {

// Scans each run of equal keys within a block's part of an array. The keys are sorted.
// Fused on the input: xorshift, odd_multiple.
// Fused on the result: rotate, fibonacci, byte_swap, crc.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
static inline void segmented_scan_crc_46_block(porter::Block block, unsigned* dst, const int* keys,
                                               const unsigned* input, const unsigned* multiplier,
                                               unsigned turn, int n) {
    unsigned values[64];
    int segments[64];
    const int BLOCK = 64;
    unsigned running_min[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int tid = x;
            const int i = (int)(block.index.x * BLOCK) + x;

            running_min[row.first + x] = UINT_MAX;
            segments[tid] = i < n ? keys[i] : -1;
        }
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * BLOCK), n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)(block.index.x * BLOCK) + x;
                running_min[row.first + x] = input[i];
                running_min[row.first + x] = running_min[row.first + x] ^ (running_min[row.first + x] << 13) ^
                                             (running_min[row.first + x] >> 17);
                running_min[row.first + x] = running_min[row.first + x] * (multiplier[i] | 1u);
            }
        }
    }
    for (int reach = 1; reach < BLOCK; reach <<= 1) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                values[tid] = running_min[row.first + x];
            }
        }

        for (const porter::Row row : block) {
            porter::Span inside = {0, row.size};
            if (inside.keep_from(0, reach)) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int tid = x;
                    if (segments[tid - reach] == segments[tid]) {
                        running_min[row.first + x] = porter_min_uint(running_min[row.first + x],
                                                                     values[tid - reach]);
                    }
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
                running_min[row.first + x] = (running_min[row.first + x] << turn) |
                                             (running_min[row.first + x] >> (32u - turn));
                running_min[row.first + x] *= 2654435761u;
                running_min[row.first + x] = porter_permute_bytes(running_min[row.first + x], 0u, 0x0123u);
                running_min[row.first + x] = (running_min[row.first + x] >> 1) ^
                                             (running_min[row.first + x] & 1u ? 0xedb88320u : 0u);
                dst[i] = running_min[row.first + x];
            }
        }
    }
}

void segmented_scan_crc_46(const porter::Launch& launch, unsigned* dst, const int* keys,
                           const unsigned* input, const unsigned* multiplier, unsigned turn, int n) {
    porter::run_grid<segmented_scan_crc_46_block>(launch, dst, keys, input, multiplier, turn, n);
}

}  // namespace segmented_scan_crc_46_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"segmented_scan_crc_46", porter::by_addresses<::segmented_scan_crc_46_kernels::segmented_scan_crc_46>},
    {nullptr, nullptr},
};
