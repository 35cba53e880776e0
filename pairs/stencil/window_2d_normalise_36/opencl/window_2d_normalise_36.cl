// OpenCL C 1.2. window_2d_normalise_36.kernels.json describes each kernel's arguments.

static int mirror_36(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Reduces a window around each cell, from a shared tile with a halo. The edges are mirrored.
// Fused on the input: gain, times scale of `side`, gate, skip connection.
// Fused on the result: centre, huber, normalise, accumulate.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 4), and blocks of 8 x 4.
kernel void window_2d_normalise_36(int height, int width, float scale, float alpha, float beta,
                                   global const float* field, global const float* gain,
                                   global const float* side, global const float* gate,
                                   global const float* centre, global const float* variance,
                                   global float* dst) {
    const int TILE_X = 8;
    const int TILE_Y = 4;
    const int RADIUS = 1;
    local float tile[6][10];
    const int x0 = get_group_id(0) * TILE_X;
    const int y0 = get_group_id(1) * TILE_Y;

    for (int ty = get_local_id(1); ty < min(TILE_Y, height - y0) + 2 * RADIUS; ty += TILE_Y) {
        for (int tx = get_local_id(0); tx < min(TILE_X, width - x0) + 2 * RADIUS; tx += TILE_X) {
            const int y = mirror_36(y0 + ty - RADIUS, height);
            const int x = mirror_36(x0 + tx - RADIUS, width);
            float value = field[y * width + x];
            const float skip = value;
            value *= gain[x];
            float side_value = side[y * width + x];
            side_value *= scale;
            value *= side_value;
            value = value / (1.0f + exp(-gate[y]));
            value += skip;
            tile[ty][tx] = value;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const int x = x0 + get_local_id(0);
    const int y = y0 + get_local_id(1);
    if (x < width && y < height) {
        float window_sum = 0.0f;
        for (int dy = 0; dy <= 2 * RADIUS; ++dy) {
            for (int dx = 0; dx <= 2 * RADIUS; ++dx) {
                window_sum += tile[(uint)get_local_id(1) + dy][(uint)get_local_id(0) + dx];
            }
        }
        window_sum *= alpha;
        window_sum -= centre[y * width + x];
        window_sum = fabs(window_sum) < 1.0f ? 0.5f * window_sum * window_sum : fabs(window_sum) - 0.5f;
        window_sum *= rsqrt(variance[y] + 1e-5f);
        dst[y * width + x] = window_sum + beta * dst[y * width + x];
    }
}
