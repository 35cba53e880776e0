// Scans each run of equal keys within a block's part of an array. The keys are sorted.
// Fused on the input: xorshift, odd_multiple.
// Fused on the result: rotate, fibonacci, byte_swap, crc.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
__global__ void segmented_scan_crc_46(
        unsigned* __restrict__ dst, const int* __restrict__ keys,
        const unsigned* __restrict__ input, const unsigned* __restrict__ multiplier,
        unsigned turn, int n) {
    constexpr int BLOCK = 64;
    __shared__ unsigned values[BLOCK];
    __shared__ int segments[BLOCK];
    const int tid = threadIdx.x, i = blockIdx.x * BLOCK + tid;

    unsigned running_min = UINT_MAX;
    segments[tid] = i < n ? keys[i] : -1;
    if (i < n) {
        running_min = input[i];
        running_min = running_min ^ (running_min << 13) ^ (running_min >> 17);
        running_min = running_min * (multiplier[i] | 1u);
    }
    for (int reach = 1; reach < BLOCK; reach <<= 1) {
        values[tid] = running_min;
        __syncthreads();
        if (tid >= reach && segments[tid - reach] == segments[tid]) {
            running_min = min(running_min, values[tid - reach]);
        }
        __syncthreads();
    }
    if (i < n) {
        running_min = (running_min << turn) | (running_min >> (32u - turn));
        running_min *= 2654435761u;
        running_min = __byte_perm(running_min, 0u, 0x0123);
        running_min = (running_min >> 1) ^ (running_min & 1u ? 0xedb88320u : 0u);
        dst[i] = running_min;
    }
}
