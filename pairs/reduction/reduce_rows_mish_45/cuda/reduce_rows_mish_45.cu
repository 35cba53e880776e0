#include <cuda_fp16.h>

// Reduces each row of a matrix, a block a row.
// Fused on the input: square, plus distance of `side`, gate.
// Fused on the result: sigmoid, squareplus, mish.
// Launch a grid of rows, and blocks of 32.
__global__ void reduce_rows_mish_45(
        const __half* __restrict__ input, const __half* __restrict__ side,
        const __half* __restrict__ target, const __half* __restrict__ gate,
        __half* __restrict__ out, float alpha, int cols) {
    constexpr int BLOCK = 32;
    const int row = blockIdx.x, tid = threadIdx.x;

    float row_sum = 0.0f;
    for (int col = tid; col < cols; col += BLOCK) {
        float value = __half2float(input[row * cols + col]);
        value = 0.5f * value * value;
        float side_value = __half2float(side[col]);
        side_value = fabsf(side_value - __half2float(target[col]));
        value += side_value;
        value = value / (1.0f + expf(-__half2float(gate[col])));
        row_sum += value;
    }

    __shared__ float row_sum_parts[BLOCK];
    row_sum_parts[tid] = row_sum;
    __syncthreads();
    for (int reach = BLOCK / 2; reach > 0; reach >>= 1) {
        if (tid < reach) row_sum_parts[tid] += row_sum_parts[tid + reach];
        __syncthreads();
    }
    row_sum = row_sum_parts[0];

    if (tid == 0) {
        row_sum *= alpha;
        row_sum = 1.0f / (1.0f + expf(-row_sum));
        row_sum = 0.5f * (row_sum + sqrtf(row_sum * row_sum + 4.0f));
        row_sum *= tanhf(log1pf(expf(row_sum)));
        out[row] = __float2half(row_sum);
    }
}
