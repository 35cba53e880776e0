// OpenCL C 1.2. transpose_bent_33.kernels.json describes each kernel's arguments.

static float bent_33(float x) {
    return x + 0.5f * x * x / (sqrt(x * x + 1.0f) + 1.0f);
}

// Transposes a matrix through a shared tile, so that reads and writes are both coalesced.
// Fused on the input: relu6, squareplus, square.
// Fused on the result: compress, bent.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 32), and blocks of 32 x 8.
kernel void transpose_bent_33(global float* dst, global const float* restrict input, int rows, int cols) {
    const int TILE = 32;
    const int STEP = 8;
    local float tile[32][33];  // the extra column avoids bank conflicts

    for (int y = get_local_id(1); y < TILE; y += STEP) {
        const int row = get_group_id(1) * TILE + y;
        const int col = get_group_id(0) * TILE + get_local_id(0);
        if (row < rows && col < cols) {
            float value = input[row * cols + col];
            value = fmin(fmax(value, 0.0f), 6.0f);
            value = 0.5f * (value + sqrt(value * value + 4.0f));
            value = 0.5f * value * value;
            tile[y][get_local_id(0)] = value;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int y = get_local_id(1); y < TILE; y += STEP) {
        const int col = get_group_id(0) * TILE + y;
        const int row = get_group_id(1) * TILE + get_local_id(0);
        if (row < rows && col < cols) {
            float value = tile[get_local_id(0)][y];
            value = copysign(log1p(fabs(value)), value);
            value = bent_33(value);
            dst[col * rows + row] = value;
        }
    }
}
