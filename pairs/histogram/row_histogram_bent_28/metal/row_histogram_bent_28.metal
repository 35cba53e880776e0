// Metal 3.1, to be compiled with fast math off. row_histogram_bent_28.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

static float bent_28(float x) {
    return x + 0.5f * x * x / (precise::sqrt(x * x + 1.0f) + 1.0f);
}

// Makes a histogram of each row, with bins between sorted edges, and scales it to a density.
// Fused on the result: decay, plus isru of `side`, mish, scale, bent.
// Launch a grid of rows, and blocks of 96.
kernel void row_histogram_bent_28(
        device float* dst [[buffer(0)]],
        device const float* input [[buffer(1)]],
        device const float* edges [[buffer(2)]],
        device const float* side [[buffer(3)]],
        constant float& scale [[buffer(4)]],
        constant int& cols [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BINS = 8;
    threadgroup int counts[8];
    const int row = group_id.x;
    if (local_id.x < BINS) counts[local_id.x] = 0;
    threadgroup_barrier(mem_flags::mem_threadgroup);

    for (int col = local_id.x; col < cols; col += group_size.x) {
        const float value = input[row * cols + col];
        int low = 0;
        int high = BINS - 1;
        while (low < high) {
            const int middle = (low + high) / 2;
            if (value < edges[middle]) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        atomic_fetch_add_explicit((threadgroup atomic_int*)&counts[low], 1, memory_order_relaxed);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    const int bin = local_id.x;
    if (bin < BINS) {
        float density = (float)(counts[bin] * BINS) / cols;
        density = precise::exp2(-density);
        float side_value = side[row];
        side_value *= precise::rsqrt(1.0f + side_value * side_value);
        density += side_value;
        density *= precise::tanh(porter_log1p(precise::exp(density)));
        density *= scale;
        density = bent_28(density);
        dst[row * BINS + bin] = density;
    }
}
