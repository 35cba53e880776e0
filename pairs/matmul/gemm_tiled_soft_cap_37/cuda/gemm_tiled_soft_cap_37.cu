// Multiplies a by b, through shared tiles.
// Fused on the input: plus silu of `side`, snake, times arctan of `extra`.
// Fused on the result: square, product, soft_cap, skip connection.
// Launch a grid of ceil_div(cols, 16) x ceil_div(rows, 16), and blocks of 16 x 16.
__global__ void gemm_tiled_soft_cap_37(
        float* dst, const float* a, const float* b, const float* side,
        const float* extra, const float* multiplier, float alpha, float cap, int rows,
        int cols, int inner) {
    constexpr int TILE = 16;
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;

    float sum = 0.0f;
    for (int first = 0; first < inner; first += TILE) {
        const int k = first + tx;
        float left = 0.0f;
        if (row < rows && k < inner) {
            left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = side_value / (1.0f + expf(-side_value));
            left += side_value;
            left = left + sinf(left) * sinf(left);
            float extra_value = extra[row];
            extra_value = 0.63661977f * atanf(extra_value);
            left *= extra_value;
        }
        a_tile[ty][tx] = left;
        b_tile[ty][tx] = first + ty < inner && col < cols ? b[(first + ty) * cols + col] : 0.0f;
        __syncthreads();
        #pragma unroll
        for (int j = 0; j < TILE; ++j) sum += a_tile[ty][j] * b_tile[j][tx];
        __syncthreads();
    }

    if (row < rows && col < cols) {
        sum *= alpha;
        sum = 0.5f * sum * sum;
        const float skip = sum;
        sum *= multiplier[col];
        sum = cap * tanhf(sum / cap);
        sum += skip;
        dst[row * cols + col] = sum;
    }
}
