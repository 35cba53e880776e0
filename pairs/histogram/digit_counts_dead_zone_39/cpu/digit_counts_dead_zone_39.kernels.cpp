// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "digit_counts_dead_zone_39.kernels.h"
#include "digit_counts_dead_zone_39.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace digit_counts_dead_zone_39_kernels {

// Counts one digit of each key. A thread takes a chunk, and adds a run of equal digits with one
// atomic.
// Fused on the result: blend, clip, shift, average, dead_zone, skip connection.
// Launch a grid of 3, and blocks of 256.
static inline void digit_counts_dead_zone_39_block(porter::Block block, int n, int chunks, int limit,
                                                   int zero_point, int threshold, const int* keys,
                                                   const int* previous, const int* partner, int* counts) {
    const int CHUNK = 8;
    const int RADIX = 5;
    const int grid_threads = block.grid.x * block.size.x;
    for (const porter::Row row : block) {
        for (int x = 0; x < row.size; x++) {
            for (int first_chunk = block.index.x * block.size.x; first_chunk + x < chunks;
                 first_chunk += grid_threads) {
                int chunk = first_chunk + x;
                int current = 0;
                int run = 0;
                for (int i = chunk * CHUNK; i < porter_min_int((chunk + 1) * CHUNK, n); ++i) {
                    int key = keys[i];
                    const int skip = key;
                    key = (int)(3u * key + previous[i]) / 4;
                    key = porter_min_int(porter_max_int(key, -limit), limit);
                    key -= zero_point;
                    key = (int)(((std::int64_t)key + partner[i]) >> 1);
                    key = porter_abs_int(key) < threshold ? 0 : key;
                    key += skip;
                    const int digit = porter_abs_int(key) % RADIX;
                    if (digit != current && run > 0) {
                        porter_atomic_add_global(&counts[current], run);
                        run = 0;
                    }
                    current = digit;
                    ++run;
                }
                porter_atomic_add_global(&counts[current], run);
            }
        }
    }
}

void digit_counts_dead_zone_39(const porter::Launch& launch, int n, int chunks, int limit, int zero_point,
                               int threshold, const int* keys, const int* previous, const int* partner,
                               int* counts) {
    porter::run_grid<digit_counts_dead_zone_39_block>(launch, n, chunks, limit, zero_point, threshold, keys,
                                                      previous, partner, counts);
}

}  // namespace digit_counts_dead_zone_39_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"digit_counts_dead_zone_39", porter::by_addresses<::digit_counts_dead_zone_39_kernels::digit_counts_dead_zone_39>},
    {nullptr, nullptr},
};
