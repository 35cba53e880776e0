// OpenCL C 1.2. reduce_columns_divide_23.kernels.json describes each kernel's arguments.

// Reduces each column of a matrix. A block takes a strip of columns, and its rows of threads share
// the work.
// Fused on the input: centre, times sigmoid of `side`, tanh.
// Fused on the result: lorentz, compress, divide, skip connection.
// Launch a grid of ceil_div(cols, 16), and blocks of 16 x 4.
kernel void reduce_columns_divide_23(global float* output, global const float* restrict input,
                                     global const float* restrict centre, global const float* restrict side,
                                     global const float* restrict divisor, float alpha, int rows, int cols) {
    const int STRIP = 16;
    const int DEPTH = 4;
    local float partial[4][16];
    const int col = get_group_id(0) * STRIP + get_local_id(0);

    float column_min = INFINITY;
    for (int row = get_local_id(1); row < rows && col < cols; row += DEPTH) {
        float value = input[row * cols + col];
        value -= centre[col];
        float side_value = side[row * cols + col];
        side_value = 1.0f / (1.0f + exp(-side_value));
        value *= side_value;
        value = tanh(value);
        column_min = fmin(column_min, value);
    }
    partial[get_local_id(1)][get_local_id(0)] = column_min;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (get_local_id(1) == 0 && col < cols) {
        #pragma unroll
        for (int y = 1; y < DEPTH; ++y) {
            column_min = fmin(column_min, partial[y][get_local_id(0)]);
        }
        column_min *= alpha;
        column_min = 1.0f / (1.0f + column_min * column_min);
        const float skip = column_min;
        column_min = copysign(log1p(fabs(column_min)), column_min);
        column_min /= divisor[col];
        column_min += skip;
        output[col] = column_min;
    }
}
