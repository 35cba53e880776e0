#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Filters an image along its rows into shared memory, and then down its columns. Outside it are
// zeros.
// Fused on the input: maximum.
// Fused on the result: residual, divide, relu.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 8), and blocks of 8 x 8.
void separable_conv_relu_38_kernel(sycl::nd_item<3> item, porter::Local filtered_memory,
        const int* image, const int* row_taps, const int* column_taps,
        const int* lower, const int* residual, const int* divisor, int* out, int unit,
        int height, int width) {
    const int TILE = 8;
    const int RADIUS = 1;
    auto& filtered = porter::local_as<int[TILE + 2 * RADIUS][TILE]>(filtered_memory);
    const int col = item.get_group(2) * TILE + item.get_local_id(2), top_row = item.get_group(1) * TILE;

    for (int line = item.get_local_id(1); line < TILE + 2 * RADIUS; line += TILE) {
        const int y = top_row + line - RADIUS;
        int sum = 0;
        if (y >= 0 && y < height) {
            for (int x = sycl::max(col - RADIUS, 0); x <= sycl::min(col + RADIUS, width - 1); ++x) {
                int pixel = image[y * width + x];
                pixel = sycl::max(pixel, lower[y * width + x]);
                sum += pixel * row_taps[x - col + RADIUS];
            }
        }
        filtered[line][item.get_local_id(2)] = sum;
    }
    sycl::group_barrier(item.get_group());

    const int row = top_row + item.get_local_id(1);
    if (row >= height || col >= width) return;
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; ++k) sum += column_taps[k] * filtered[unsigned(item.get_local_id(1)) + k][item.get_local_id(2)];
    sum /= unit;
    sum += residual[row * width + col];
    sum /= divisor[col];
    sum = sycl::max(sum, 0);
    out[row * width + col] = sum;
}

void separable_conv_relu_38(porter::Launch launch,
        const int* image, const int* row_taps, const int* column_taps,
        const int* lower, const int* residual, const int* divisor, int* out, int unit,
        int height, int width) {
    launch.submit(porter::kernel(__func__, image, row_taps, column_taps, lower, residual, divisor, out, unit,
            height, width), [&](sycl::handler& handler) {
        const int TILE = 8;
        const int RADIUS = 1;
        auto filtered_memory = porter::local_bytes(handler, sizeof(int[TILE + 2 * RADIUS][TILE]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            separable_conv_relu_38_kernel(item, filtered_memory, image, row_taps, column_taps, lower, residual,
                    divisor, out, unit, height, width);
        });
    });
}
