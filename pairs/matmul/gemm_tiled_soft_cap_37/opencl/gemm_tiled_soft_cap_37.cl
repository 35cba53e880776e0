// OpenCL C 1.2. gemm_tiled_soft_cap_37.kernels.json describes each kernel's arguments.

// Multiplies a by b, through shared tiles.
// Fused on the input: plus silu of `side`, snake, times arctan of `extra`.
// Fused on the result: square, product, soft_cap, skip connection.
// Launch a grid of ceil_div(cols, 16) x ceil_div(rows, 16), and blocks of 16 x 16.
kernel void gemm_tiled_soft_cap_37(global float* dst, global const float* a, global const float* b,
                                   global const float* side, global const float* extra,
                                   global const float* multiplier, float alpha, float cap, int rows, int cols,
                                   int inner) {
    const int TILE = 16;
    local float a_tile[16][16];
    local float b_tile[16][16];
    const int tx = get_local_id(0);
    const int ty = get_local_id(1);
    const int row = get_group_id(1) * TILE + ty;
    const int col = get_group_id(0) * TILE + tx;

    float sum = 0.0f;
    for (int first = 0; first < inner; first += TILE) {
        const int k = first + tx;
        float left = 0.0f;
        if (row < rows && k < inner) {
            left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = side_value / (1.0f + exp(-side_value));
            left += side_value;
            left = left + sin(left) * sin(left);
            float extra_value = extra[row];
            extra_value = 0.63661977f * atan(extra_value);
            left *= extra_value;
        }
        a_tile[ty][tx] = left;
        b_tile[ty][tx] = first + ty < inner && col < cols ? b[(first + ty) * cols + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        #pragma unroll
        for (int j = 0; j < TILE; ++j) {
            sum += a_tile[ty][j] * b_tile[j][tx];
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }

    if (row < rows && col < cols) {
        sum *= alpha;
        sum = 0.5f * sum * sum;
        const float skip = sum;
        sum *= multiplier[col];
        sum = cap * tanh(sum / cap);
        sum += skip;
        dst[row * cols + col] = sum;
    }
}
