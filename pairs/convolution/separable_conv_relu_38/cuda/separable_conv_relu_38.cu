// Filters an image along its rows into shared memory, and then down its columns. Outside it are
// zeros.
// Fused on the input: maximum.
// Fused on the result: residual, divide, relu.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 8), and blocks of 8 x 8.
__global__ void separable_conv_relu_38(
        const int* image, const int* row_taps, const int* column_taps,
        const int* lower, const int* residual, const int* divisor, int* out, int unit,
        int height, int width) {
    const int TILE = 8;
    const int RADIUS = 1;
    __shared__ int filtered[TILE + 2 * RADIUS][TILE];
    const int col = blockIdx.x * TILE + threadIdx.x, top_row = blockIdx.y * TILE;

    for (int line = threadIdx.y; line < TILE + 2 * RADIUS; line += TILE) {
        const int y = top_row + line - RADIUS;
        int sum = 0;
        if (y >= 0 && y < height) {
            for (int x = max(col - RADIUS, 0); x <= min(col + RADIUS, width - 1); ++x) {
                int pixel = image[y * width + x];
                pixel = max(pixel, lower[y * width + x]);
                sum += pixel * row_taps[x - col + RADIUS];
            }
        }
        filtered[line][threadIdx.x] = sum;
    }
    __syncthreads();

    const int row = top_row + threadIdx.y;
    if (row >= height || col >= width) return;
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; ++k) sum += column_taps[k] * filtered[threadIdx.y + k][threadIdx.x];
    sum /= unit;
    sum += residual[row * width + col];
    sum /= divisor[col];
    sum = max(sum, 0);
    out[row * width + col] = sum;
}
