// Metal 3.1, to be compiled with fast math off. map_isru_0.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: silu, plus scale of `side`, bent, isru, skip connection.
// Launch a grid of 2, and blocks of 64.
kernel void map_isru_0(
        device const half* input [[buffer(0)]],
        device const half* side [[buffer(1)]],
        device half* output [[buffer(2)]],
        constant int& batch [[buffer(3)]],
        constant int& channels [[buffer(4)]],
        constant int& height [[buffer(5)]],
        constant int& width [[buffer(6)]],
        constant float& scale [[buffer(7)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int grid_threads = global_size.x;
    for (int flat = global_id.x; flat < batch * channels * height * width; flat += grid_threads) {
        const int x = flat % width;
        const int y = flat / width % height;
        const int channel = flat / (height * width) % channels;
        const int sample = flat / (channels * height * width);
        float value = float(input[((sample * channels + channel) * height + y) * width + x]);
        value = value / (1.0f + precise::exp(-value));
        const float skip = value;
        float side_value = float(side[((sample * channels + channel) * height + y) * width + x]);
        side_value *= scale;
        value += side_value;
        value = value + 0.5f * value * value / (precise::sqrt(value * value + 1.0f) + 1.0f);
        value *= precise::rsqrt(1.0f + value * value);
        value += skip;
        output[((sample * channels + channel) * height + y) * width + x] = half(value);
    }
}
