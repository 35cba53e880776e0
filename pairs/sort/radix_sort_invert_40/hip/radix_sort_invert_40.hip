#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Sorts each group of 32 keys by their low bits, a bit a pass. A ballot gives each key its new
// place.
// Fused on the input: reverse, xor crc of `side`.
// Fused on the result: xor add of `extra`, invert.
// Launch a grid of groups, and blocks of 32.
__global__ void radix_sort_invert_40(
        const unsigned* input, const unsigned* side, const unsigned* extra,
        const unsigned* addend, unsigned* output) {
    constexpr int BITS = 4;
    __shared__ unsigned keys[32];
    const int group = blockIdx.x, lane = threadIdx.x;
    const unsigned lanes_below = (1u << lane) - 1u;

    unsigned key = input[group * 32 + lane];
    key = __brev(key);
    unsigned side_value = side[group * 32 + lane];
    side_value = (side_value >> 1) ^ (side_value & 1u ? 0xedb88320u : 0u);
    key ^= side_value;
    for (int bit = 0; bit < BITS; ++bit) {
        const bool is_set = (key >> bit) & 1u;
        const unsigned ones = porter::ballot_sync(0xffffffffu, is_set);
        const int ones_below = porter::popc(ones & lanes_below);
        keys[is_set ? 32 - porter::popc(ones) + ones_below : lane - ones_below] = key;
        __syncthreads();
        key = keys[lane];
        __syncthreads();
    }
    unsigned extra_value = extra[lane];
    extra_value += addend[lane];
    key ^= extra_value;
    key = ~key;
    output[group * 32 + lane] = key;
}
