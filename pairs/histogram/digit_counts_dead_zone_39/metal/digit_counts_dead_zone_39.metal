// Metal 3.1, to be compiled with fast math off. digit_counts_dead_zone_39.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Counts one digit of each key. A thread takes a chunk, and adds a run of equal digits with one
// atomic.
// Fused on the result: blend, clip, shift, average, dead_zone, skip connection.
// Launch a grid of 3, and blocks of 256.
kernel void digit_counts_dead_zone_39(
        constant int& n [[buffer(0)]],
        constant int& chunks [[buffer(1)]],
        constant int& limit [[buffer(2)]],
        constant int& zero_point [[buffer(3)]],
        constant int& threshold [[buffer(4)]],
        device const int* keys [[buffer(5)]],
        device const int* previous [[buffer(6)]],
        device const int* partner [[buffer(7)]],
        device int* counts [[buffer(8)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int CHUNK = 8;
    const int RADIX = 5;
    const int grid_threads = global_size.x;
    for (int chunk = global_id.x; chunk < chunks; chunk += grid_threads) {
        int current = 0;
        int run = 0;
        for (int i = chunk * CHUNK; i < min((chunk + 1) * CHUNK, n); ++i) {
            int key = keys[i];
            const int skip = key;
            key = (3 * key + previous[i]) / 4;
            key = min(max(key, -limit), limit);
            key -= zero_point;
            key = hadd(key, partner[i]);
            key = abs(key) < threshold ? 0 : key;
            key += skip;
            const int digit = abs(key) % RADIX;
            if (digit != current && run > 0) {
                atomic_fetch_add_explicit((device atomic_int*)&counts[current], run, memory_order_relaxed);
                run = 0;
            }
            current = digit;
            ++run;
        }
        atomic_fetch_add_explicit((device atomic_int*)&counts[current], run, memory_order_relaxed);
    }
}
