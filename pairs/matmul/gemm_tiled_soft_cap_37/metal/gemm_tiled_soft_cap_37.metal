// Metal 3.1, to be compiled with fast math off. gemm_tiled_soft_cap_37.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Multiplies a by b, through shared tiles.
// Fused on the input: plus silu of `side`, snake, times arctan of `extra`.
// Fused on the result: square, product, soft_cap, skip connection.
// Launch a grid of ceil_div(cols, 16) x ceil_div(rows, 16), and blocks of 16 x 16.
kernel void gemm_tiled_soft_cap_37(
        device float* dst [[buffer(0)]],
        device const float* a [[buffer(1)]],
        device const float* b [[buffer(2)]],
        device const float* side [[buffer(3)]],
        device const float* extra [[buffer(4)]],
        device const float* multiplier [[buffer(5)]],
        constant float& alpha [[buffer(6)]],
        constant float& cap [[buffer(7)]],
        constant int& rows [[buffer(8)]],
        constant int& cols [[buffer(9)]],
        constant int& inner [[buffer(10)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int TILE = 16;
    threadgroup float a_tile[16][16];
    threadgroup float b_tile[16][16];
    const int tx = local_id.x;
    const int ty = local_id.y;
    const int row = group_id.y * TILE + ty;
    const int col = group_id.x * TILE + tx;

    float sum = 0.0f;
    for (int first = 0; first < inner; first += TILE) {
        const int k = first + tx;
        float left = 0.0f;
        if (row < rows && k < inner) {
            left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = side_value / (1.0f + precise::exp(-side_value));
            left += side_value;
            left = left + precise::sin(left) * precise::sin(left);
            float extra_value = extra[row];
            extra_value = 0.63661977f * precise::atan(extra_value);
            left *= extra_value;
        }
        a_tile[ty][tx] = left;
        b_tile[ty][tx] = first + ty < inner && col < cols ? b[(first + ty) * cols + col] : 0.0f;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        #pragma unroll
        for (int j = 0; j < TILE; ++j) {
            sum += a_tile[ty][j] * b_tile[j][tx];
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }

    if (row < rows && col < cols) {
        sum *= alpha;
        sum = 0.5f * sum * sum;
        const float skip = sum;
        sum *= multiplier[col];
        sum = cap * precise::tanh(sum / cap);
        sum += skip;
        dst[row * cols + col] = sum;
    }
}
