// Metal 3.1, to be compiled with fast math off. map_squareplus_55.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: minimum, times square of `side`, squareplus.
// Launch a grid of rows, and blocks of 64.
kernel void map_squareplus_55(
        device const float* input [[buffer(0)]],
        device const float* upper [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device float* saved [[buffer(3)]],
        device float* out [[buffer(4)]],
        constant int& cols [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int row = group_id.x;
    for (int col = local_id.x; col < cols; col += group_size.x) {
        float value = input[row * cols + col];
        value = fmin(value, upper[row * cols + col]);
        float side_value = side[col];
        side_value = 0.5f * side_value * side_value;
        value *= side_value;
        saved[row * cols + col] = value;  // for a later pass
        value = 0.5f * (value + precise::sqrt(value * value + 4.0f));
        out[row * cols + col] = value;
    }
}
