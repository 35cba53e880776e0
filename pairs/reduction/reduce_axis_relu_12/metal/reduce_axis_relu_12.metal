// Metal 3.1, to be compiled with fast math off. reduce_axis_relu_12.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Reduces one axis of a tensor with three, a thread an output.
// Fused on the input: prelu, squareplus, plus gate of `side`, skip connection.
// Fused on the result: plus snake of `extra`, blend, relu, skip connection.
// Launch a grid of planes, and blocks of 32.
kernel void reduce_axis_relu_12(
        constant int& rows [[buffer(0)]],
        constant int& cols [[buffer(1)]],
        constant float& alpha [[buffer(2)]],
        device const float* input [[buffer(3)]],
        device const float* slopes [[buffer(4)]],
        device const float* side [[buffer(5)]],
        device const float* gate [[buffer(6)]],
        device const float* extra [[buffer(7)]],
        device const float* previous [[buffer(8)]],
        device float* result [[buffer(9)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int plane = group_id.x;
    for (int row = local_id.x; row < rows; row += group_size.x) {
        float running_sum = 0.0f;
        for (int col = 0; col < cols; ++col) {
            float value = input[(plane * rows + row) * cols + col];
            value = fmax(value, 0.0f) + slopes[col] * fmin(value, 0.0f);
            const float skip = value;
            value = 0.5f * (value + precise::sqrt(value * value + 4.0f));
            float side_value = side[row * cols + col];
            side_value = side_value / (1.0f + precise::exp(-gate[row]));
            value += side_value;
            value += skip;
            running_sum += value;
        }
        running_sum *= alpha;
        const float bypass = running_sum;
        float extra_value = extra[plane * rows + row];
        extra_value = extra_value + precise::sin(extra_value) * precise::sin(extra_value);
        running_sum += extra_value;
        const float previous_value = previous[plane * rows + row];
        running_sum = previous_value + 0.625f * (running_sum - previous_value);
        running_sum = fmax(running_sum, 0.0f);
        running_sum += bypass;
        result[plane * rows + row] = running_sum;
    }
}
