__device__ float bent_33(float x) {
    return x + 0.5f * x * x / (sqrtf(x * x + 1.0f) + 1.0f);
}

// Transposes a matrix through a shared tile, so that reads and writes are both coalesced.
// Fused on the input: relu6, squareplus, square.
// Fused on the result: compress, bent.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 32), and blocks of 32 x 8.
__global__ void __launch_bounds__(256) transpose_bent_33(
        float* __restrict__ dst, const float* __restrict__ input, int rows,
        int cols) {
    const int TILE = 32;
    const int STEP = 8;
    __shared__ float tile[TILE][TILE + 1];  // the extra column avoids bank conflicts

    for (int y = threadIdx.y; y < TILE; y += STEP) {
        const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + threadIdx.x;
        if (row < rows && col < cols) {
            float value = input[row * cols + col];
            value = fminf(fmaxf(value, 0.0f), 6.0f);
            value = 0.5f * (value + sqrtf(value * value + 4.0f));
            value = 0.5f * value * value;
            tile[y][threadIdx.x] = value;
        }
    }
    __syncthreads();

    for (int y = threadIdx.y; y < TILE; y += STEP) {
        const int col = blockIdx.x * TILE + y, row = blockIdx.y * TILE + threadIdx.x;
        if (row < rows && col < cols) {
            float value = tile[threadIdx.x][y];
            value = copysignf(log1pf(fabsf(value)), value);
            value = bent_33(value);
            dst[col * rows + row] = value;
        }
    }
}
