#include <hip/hip_runtime.h>

// Reduces each column of a matrix. A block takes a strip of columns, and its rows of threads share
// the work.
// Fused on the input: centre, times sigmoid of `side`, tanh.
// Fused on the result: lorentz, compress, divide, skip connection.
// Launch a grid of ceil_div(cols, 16), and blocks of 16 x 4.
__global__ void reduce_columns_divide_23(
        float* __restrict__ output, const float* __restrict__ input,
        const float* __restrict__ centre, const float* __restrict__ side,
        const float* __restrict__ divisor, float alpha, int rows, int cols) {
    const int STRIP = 16;
    const int DEPTH = 4;
    __shared__ float partial[DEPTH][STRIP];
    const int col = blockIdx.x * STRIP + threadIdx.x;

    float column_min = INFINITY;
    for (int row = threadIdx.y; row < rows && col < cols; row += DEPTH) {
        float value = input[row * cols + col];
        value -= centre[col];
        float side_value = side[row * cols + col];
        side_value = 1.0f / (1.0f + expf(-side_value));
        value *= side_value;
        value = tanhf(value);
        column_min = fminf(column_min, value);
    }
    partial[threadIdx.y][threadIdx.x] = column_min;
    __syncthreads();

    if (threadIdx.y == 0 && col < cols) {
        #pragma unroll
        for (int y = 1; y < DEPTH; ++y) column_min = fminf(column_min, partial[y][threadIdx.x]);
        column_min *= alpha;
        column_min = 1.0f / (1.0f + column_min * column_min);
        const float skip = column_min;
        column_min = copysignf(log1pf(fabsf(column_min)), column_min);
        column_min /= divisor[col];
        column_min += skip;
        output[col] = column_min;
    }
}
