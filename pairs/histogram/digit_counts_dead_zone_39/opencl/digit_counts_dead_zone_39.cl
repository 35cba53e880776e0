// OpenCL C 1.2. digit_counts_dead_zone_39.kernels.json describes each kernel's arguments.

// Counts one digit of each key. A thread takes a chunk, and adds a run of equal digits with one
// atomic.
// Fused on the result: blend, clip, shift, average, dead_zone, skip connection.
// Launch a grid of 3, and blocks of 256.
kernel void digit_counts_dead_zone_39(int n, int chunks, int limit, int zero_point, int threshold,
                                      global const int* restrict keys, global const int* restrict previous,
                                      global const int* restrict partner, global int* counts) {
    const int CHUNK = 8;
    const int RADIX = 5;
    const int grid_threads = get_global_size(0);
    for (int chunk = get_global_id(0); chunk < chunks; chunk += grid_threads) {
        int current = 0;
        int run = 0;
        for (int i = chunk * CHUNK; i < min((chunk + 1) * CHUNK, n); ++i) {
            int key = keys[i];
            const int skip = key;
            key = (3 * key + previous[i]) / 4;
            key = min(max(key, -limit), limit);
            key -= zero_point;
            key = hadd(key, partner[i]);
            key = (int)abs(key) < threshold ? 0 : key;
            key += skip;
            const int digit = (int)abs(key) % RADIX;
            if (digit != current && run > 0) {
                atomic_add(&counts[current], run);
                run = 0;
            }
            current = digit;
            ++run;
        }
        atomic_add(&counts[current], run);
    }
}
