// Metal 3.1, to be compiled with fast math off. reduce_rows_mish_45.kernels.json has each kernel's bindings.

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

// Reduces each row of a matrix, a block a row.
// Fused on the input: square, plus distance of `side`, gate.
// Fused on the result: sigmoid, squareplus, mish.
// Launch a grid of rows, and blocks of 32.
kernel void reduce_rows_mish_45(
        device const half* input [[buffer(0)]],
        device const half* side [[buffer(1)]],
        device const half* target [[buffer(2)]],
        device const half* gate [[buffer(3)]],
        device half* out [[buffer(4)]],
        constant float& alpha [[buffer(5)]],
        constant int& cols [[buffer(6)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 32;
    const int row = group_id.x;
    const int tid = local_id.x;

    float row_sum = 0.0f;
    for (int col = tid; col < cols; col += BLOCK) {
        float value = float(input[row * cols + col]);
        value = 0.5f * value * value;
        float side_value = float(side[col]);
        side_value = fabs(side_value - float(target[col]));
        value += side_value;
        value = value / (1.0f + precise::exp(-float(gate[col])));
        row_sum += value;
    }

    threadgroup float row_sum_parts[32];
    row_sum_parts[tid] = row_sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (int reach = BLOCK / 2; reach > 0; reach >>= 1) {
        if (tid < reach) row_sum_parts[tid] += row_sum_parts[tid + reach];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    row_sum = row_sum_parts[0];

    if (tid == 0) {
        row_sum *= alpha;
        row_sum = 1.0f / (1.0f + precise::exp(-row_sum));
        row_sum = 0.5f * (row_sum + precise::sqrt(row_sum * row_sum + 4.0f));
        row_sum *= precise::tanh(porter_log1p(precise::exp(row_sum)));
        out[row] = half(row_sum);
    }
}
