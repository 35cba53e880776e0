#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Reduces the values that fall in each bin, a warp a bin, so that it needs no atomics.
// Fused on the input: plus nibble_swap of `side`.
// Fused on the result: fold, whiten, gray, fibonacci.
// Launch a grid of ceil_div(bins, 2), and blocks of 64.
__global__ void bin_totals_fibonacci_50(
        int bins, int n, const int* bin_of, const unsigned* input,
        const unsigned* side, const unsigned* pad, unsigned* out) {
    const int lane = threadIdx.x % 32;
    const int bin = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (bin >= bins) return;  // the whole warp leaves together

    unsigned bin_xor = 0u;
    bool is_used = false;
    for (int i = lane; i < n; i += 32) {
        if (bin_of[i] != bin) continue;
        unsigned value = input[i];
        unsigned side_value = side[i];
        side_value = ((side_value & 0x0f0f0f0fu) << 4) | ((side_value >> 4) & 0x0f0f0f0fu);
        value += side_value;
        bin_xor ^= value;
        is_used = true;
    }
    for (int delta = 16; delta > 0; delta /= 2) {
        bin_xor ^= porter::shfl_down_sync(0xffffffffu, bin_xor, delta);
    }
    bin_xor = porter::shfl_sync(0xffffffffu, bin_xor, 0);
    if (!porter::any_sync(0xffffffffu, is_used)) bin_xor = 0u;
    if (lane == 0) {
        bin_xor = __umulhi(bin_xor, 0x9e3779b9u) ^ (bin_xor * 0x9e3779b9u);
        bin_xor ^= pad[bin];
        bin_xor = bin_xor ^ (bin_xor >> 1);
        bin_xor *= 2654435761u;
        out[bin] = bin_xor;
    }
}
