#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Counts one digit of each key. A thread takes a chunk, and adds a run of equal digits with one
// atomic.
// Fused on the result: blend, clip, shift, average, dead_zone, skip connection.
// Launch a grid of 3, and blocks of 256.
void digit_counts_dead_zone_39_kernel(sycl::nd_item<3> item,
        int n, int chunks, int limit, int zero_point, int threshold,
        const int* __restrict__ keys, const int* __restrict__ previous,
        const int* __restrict__ partner, int* __restrict__ counts) {
    const int CHUNK = 8;
    const int RADIX = 5;
    const int grid_threads = item.get_global_range(2);
    for (int chunk = item.get_global_id(2); chunk < chunks; chunk += grid_threads) {
        int current = 0, run = 0;
        for (int i = chunk * CHUNK; i < sycl::min((chunk + 1) * CHUNK, n); ++i) {
            int key = keys[i];
            const int skip = key;
            key = (3 * key + previous[i]) / 4;
            key = sycl::min(sycl::max(key, -limit), limit);
            key -= zero_point;
            key = porter::hadd(key, partner[i]);
            key = sycl::abs(key) < threshold ? 0 : key;
            key += skip;
            const int digit = sycl::abs(key) % RADIX;
            if (digit != current && run > 0) {
                porter::atomic_add(&counts[current], run);
                run = 0;
            }
            current = digit;
            ++run;
        }
        porter::atomic_add(&counts[current], run);
    }
}

void digit_counts_dead_zone_39(porter::Launch launch,
        int n, int chunks, int limit, int zero_point, int threshold,
        const int* __restrict__ keys, const int* __restrict__ previous,
        const int* __restrict__ partner, int* __restrict__ counts) {
    launch.submit(porter::kernel(__func__, n, chunks, limit, zero_point, threshold, keys, previous, partner,
            counts), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            digit_counts_dead_zone_39_kernel(item, n, chunks, limit, zero_point, threshold, keys, previous,
                    partner, counts);
        });
    });
}
