// Counts one digit of each key. A thread takes a chunk, and adds a run of equal digits with one
// atomic.
// Fused on the result: blend, clip, shift, average, dead_zone, skip connection.
// Launch a grid of 3, and blocks of 256.
__global__ void digit_counts_dead_zone_39(
        int n, int chunks, int limit, int zero_point, int threshold,
        const int* __restrict__ keys, const int* __restrict__ previous,
        const int* __restrict__ partner, int* __restrict__ counts) {
    const int CHUNK = 8;
    const int RADIX = 5;
    const int grid_threads = gridDim.x * blockDim.x;
    for (int chunk = blockIdx.x * blockDim.x + threadIdx.x; chunk < chunks; chunk += grid_threads) {
        int current = 0, run = 0;
        for (int i = chunk * CHUNK; i < min((chunk + 1) * CHUNK, n); ++i) {
            int key = keys[i];
            const int skip = key;
            key = (3 * key + previous[i]) / 4;
            key = min(max(key, -limit), limit);
            key -= zero_point;
            key = __hadd(key, partner[i]);
            key = abs(key) < threshold ? 0 : key;
            key += skip;
            const int digit = abs(key) % RADIX;
            if (digit != current && run > 0) {
                atomicAdd(&counts[current], run);
                run = 0;
            }
            current = digit;
            ++run;
        }
        atomicAdd(&counts[current], run);
    }
}
