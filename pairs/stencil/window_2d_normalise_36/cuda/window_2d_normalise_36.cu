__device__ int mirror_36(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Reduces a window around each cell, from a shared tile with a halo. The edges are mirrored.
// Fused on the input: gain, times scale of `side`, gate, skip connection.
// Fused on the result: centre, huber, normalise, accumulate.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 4), and blocks of 8 x 4.
__global__ void window_2d_normalise_36(
        int height, int width, float scale, float alpha, float beta, const float* field,
        const float* gain, const float* side, const float* gate,
        const float* centre, const float* variance, float* dst) {
    const int TILE_X = 8;
    const int TILE_Y = 4;
    const int RADIUS = 1;
    __shared__ float tile[TILE_Y + 2 * RADIUS][TILE_X + 2 * RADIUS];
    const int x0 = blockIdx.x * TILE_X, y0 = blockIdx.y * TILE_Y;

    for (int ty = threadIdx.y; ty < min(TILE_Y, height - y0) + 2 * RADIUS; ty += TILE_Y) {
        for (int tx = threadIdx.x; tx < min(TILE_X, width - x0) + 2 * RADIUS; tx += TILE_X) {
            const int y = mirror_36(y0 + ty - RADIUS, height);
            const int x = mirror_36(x0 + tx - RADIUS, width);
            float value = field[y * width + x];
            const float skip = value;
            value *= gain[x];
            float side_value = side[y * width + x];
            side_value *= scale;
            value *= side_value;
            value = value / (1.0f + expf(-gate[y]));
            value += skip;
            tile[ty][tx] = value;
        }
    }
    __syncthreads();

    const int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
    if (x < width && y < height) {
        float window_sum = 0.0f;
        for (int dy = 0; dy <= 2 * RADIUS; ++dy) {
            for (int dx = 0; dx <= 2 * RADIUS; ++dx) {
                window_sum += tile[threadIdx.y + dy][threadIdx.x + dx];
            }
        }
        window_sum *= alpha;
        window_sum -= centre[y * width + x];
        window_sum = fabsf(window_sum) < 1.0f ? 0.5f * window_sum * window_sum : fabsf(window_sum) - 0.5f;
        window_sum *= rsqrtf(variance[y] + 1e-5f);
        dst[y * width + x] = window_sum + beta * dst[y * width + x];
    }
}
