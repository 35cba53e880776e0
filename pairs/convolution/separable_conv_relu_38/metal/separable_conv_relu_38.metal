// Metal 3.1, to be compiled with fast math off. separable_conv_relu_38.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Filters an image along its rows into shared memory, and then down its columns. Outside it are
// zeros.
// Fused on the input: maximum.
// Fused on the result: residual, divide, relu.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 8), and blocks of 8 x 8.
kernel void separable_conv_relu_38(
        device const int* image [[buffer(0)]],
        device const int* row_taps [[buffer(1)]],
        device const int* column_taps [[buffer(2)]],
        device const int* lower [[buffer(3)]],
        device const int* residual [[buffer(4)]],
        device const int* divisor [[buffer(5)]],
        device int* out [[buffer(6)]],
        constant int& unit [[buffer(7)]],
        constant int& height [[buffer(8)]],
        constant int& width [[buffer(9)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int TILE = 8;
    const int RADIUS = 1;
    threadgroup int filtered[10][8];
    const int col = group_id.x * TILE + local_id.x;
    const int top_row = group_id.y * TILE;

    for (int line = local_id.y; line < TILE + 2 * RADIUS; line += TILE) {
        const int y = top_row + line - RADIUS;
        int sum = 0;
        if (y >= 0 && y < height) {
            for (int x = max(col - RADIUS, 0); x <= min(col + RADIUS, width - 1); ++x) {
                int pixel = image[y * width + x];
                pixel = max(pixel, lower[y * width + x]);
                sum += pixel * row_taps[x - col + RADIUS];
            }
        }
        filtered[line][local_id.x] = sum;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    const int row = top_row + local_id.y;
    if (row >= height || col >= width) return;
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; ++k) {
        sum += column_taps[k] * filtered[local_id.y + k][local_id.x];
    }
    sum /= unit;
    sum += residual[row * width + col];
    sum /= divisor[col];
    sum = max(sum, 0);
    out[row * width + col] = sum;
}
