#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Merges two sorted arrays. Each thread finds its element by a binary search along a diagonal.
// Fused on the result: normalise, silu, flip, selu, accumulate.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
__global__ void __launch_bounds__(64) merge_selu_18(
        int* __restrict__ sources, float* __restrict__ saved,
        float* __restrict__ result, const float* __restrict__ a, const float* __restrict__ b,
        const float* __restrict__ variance,
        const unsigned char* __restrict__ negate, int a_count, int b_count, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    int low = max(0, i - b_count), high = min(i, a_count);
    while (low < high) {
        const int middle = low + ((high - low) >> 1);
        if (a[middle] <= b[i - middle - 1]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool from_a = low < a_count && (i - low >= b_count || a[low] <= b[i - low]);
    float value = from_a ? a[low] : b[i - low];
    sources[i] = from_a ? low : a_count + i - low;
    value *= rsqrtf(variance[i] + 1e-5f);
    saved[i] = value;  // for a later pass
    value = value / (1.0f + expf(-value));
    value = negate[i] ? -value : value;
    value = 1.0507f * (value > 0.0f ? value : 1.6733f * (expf(value) - 1.0f));
    result[i] += value;
}
