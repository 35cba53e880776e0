// Metal 3.1, to be compiled with fast math off. reduce_columns_divide_23.kernels.json has each kernel's bindings.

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

// Reduces each column of a matrix. A block takes a strip of columns, and its rows of threads share
// the work.
// Fused on the input: centre, times sigmoid of `side`, tanh.
// Fused on the result: lorentz, compress, divide, skip connection.
// Launch a grid of ceil_div(cols, 16), and blocks of 16 x 4.
kernel void reduce_columns_divide_23(
        device float* output [[buffer(0)]],
        device const float* input [[buffer(1)]],
        device const float* centre [[buffer(2)]],
        device const float* side [[buffer(3)]],
        device const float* divisor [[buffer(4)]],
        constant float& alpha [[buffer(5)]],
        constant int& rows [[buffer(6)]],
        constant int& cols [[buffer(7)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int STRIP = 16;
    const int DEPTH = 4;
    threadgroup float partial[4][16];
    const int col = group_id.x * STRIP + local_id.x;

    float column_min = INFINITY;
    for (int row = local_id.y; row < rows && col < cols; row += DEPTH) {
        float value = input[row * cols + col];
        value -= centre[col];
        float side_value = side[row * cols + col];
        side_value = 1.0f / (1.0f + precise::exp(-side_value));
        value *= side_value;
        value = precise::tanh(value);
        column_min = fmin(column_min, value);
    }
    partial[local_id.y][local_id.x] = column_min;
    threadgroup_barrier(mem_flags::mem_threadgroup);

    if (local_id.y == 0 && col < cols) {
        #pragma unroll
        for (int y = 1; y < DEPTH; ++y) {
            column_min = fmin(column_min, partial[y][local_id.x]);
        }
        column_min *= alpha;
        column_min = 1.0f / (1.0f + column_min * column_min);
        const float skip = column_min;
        column_min = copysign(porter_log1p(fabs(column_min)), column_min);
        column_min /= divisor[col];
        column_min += skip;
        output[col] = column_min;
    }
}
