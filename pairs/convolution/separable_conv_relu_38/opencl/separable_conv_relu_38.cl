// OpenCL C 1.2. separable_conv_relu_38.kernels.json describes each kernel's arguments.

// Filters an image along its rows into shared memory, and then down its columns. Outside it are
// zeros.
// Fused on the input: maximum.
// Fused on the result: residual, divide, relu.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 8), and blocks of 8 x 8.
kernel void separable_conv_relu_38(global const int* image, global const int* row_taps,
                                   global const int* column_taps, global const int* lower,
                                   global const int* residual, global const int* divisor, global int* out,
                                   int unit, int height, int width) {
    const int TILE = 8;
    const int RADIUS = 1;
    local int filtered[10][8];
    const int col = get_group_id(0) * TILE + get_local_id(0);
    const int top_row = get_group_id(1) * TILE;

    for (int line = get_local_id(1); line < TILE + 2 * RADIUS; line += TILE) {
        const int y = top_row + line - RADIUS;
        int sum = 0;
        if (y >= 0 && y < height) {
            for (int x = max(col - RADIUS, 0); x <= min(col + RADIUS, width - 1); ++x) {
                int pixel = image[y * width + x];
                pixel = max(pixel, lower[y * width + x]);
                sum += pixel * row_taps[x - col + RADIUS];
            }
        }
        filtered[line][get_local_id(0)] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const int row = top_row + get_local_id(1);
    if (row >= height || col >= width) return;
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; ++k) {
        sum += column_taps[k] * filtered[(uint)get_local_id(1) + k][get_local_id(0)];
    }
    sum /= unit;
    sum += residual[row * width + col];
    sum /= divisor[col];
    sum = max(sum, 0);
    out[row * width + col] = sum;
}
