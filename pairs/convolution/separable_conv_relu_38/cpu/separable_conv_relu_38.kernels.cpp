// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "separable_conv_relu_38.kernels.h"
#include "separable_conv_relu_38.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace separable_conv_relu_38_kernels {

// Filters an image along its rows into shared memory, and then down its columns. Outside it are
// zeros.
// Fused on the input: maximum.
// Fused on the result: residual, divide, relu.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 8), and blocks of 8 x 8.
static inline void separable_conv_relu_38_block(porter::Block block, const int* image, const int* row_taps,
                                                const int* column_taps, const int* lower, const int* residual,
                                                const int* divisor, int* out, int unit, int height,
                                                int width) {
    int filtered[10][8];
    const int TILE = 8;
    const int RADIUS = 1;
    const int top_row = block.index.y * TILE;
    for (const porter::Row thread_row : block) {
        for (int line = thread_row.y; line < TILE + 2 * RADIUS; line += TILE) {
            const int y = top_row + line - RADIUS;
            for (int thread_x = 0; thread_x < thread_row.size; thread_x++) {
                const int col = block.index.x * TILE + thread_x;
                int sum = 0;
                if (y >= 0 && y < height) {
                    for (int x = porter_max_int(col - RADIUS, 0);
                         x <= porter_min_int(col + RADIUS, width - 1); ++x) {
                        int pixel = image[y * width + x];
                        pixel = porter_max_int(pixel, lower[y * width + x]);
                        sum += pixel * row_taps[x - col + RADIUS];
                    }
                }
                filtered[line][thread_x] = sum;
            }
        }
    }

    for (const porter::Row thread_row : block) {
        const int row = top_row + thread_row.y;
        porter::Span inside = {0, thread_row.size};
        if (row < height && inside.keep_below((int)(block.index.x * TILE), width)) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int col = (int)(block.index.x * TILE) + thread_x;
                int sum = 0;
                PORTER_UNROLL
                for (int k = 0; k <= 2 * RADIUS; ++k) {
                    sum += column_taps[k] * filtered[thread_row.y + k][thread_x];
                }
                sum /= unit;
                sum += residual[row * width + col];
                sum /= divisor[col];
                sum = porter_max_int(sum, 0);
                out[row * width + col] = sum;
            }
        }
    }
}

void separable_conv_relu_38(const porter::Launch& launch, const int* image, const int* row_taps,
                            const int* column_taps, const int* lower, const int* residual, const int* divisor,
                            int* out, int unit, int height, int width) {
    porter::run_grid<separable_conv_relu_38_block>(launch, image, row_taps, column_taps, lower, residual,
                                                   divisor, out, unit, height, width);
}

}  // namespace separable_conv_relu_38_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"separable_conv_relu_38", porter::by_addresses<::separable_conv_relu_38_kernels::separable_conv_relu_38>},
    {nullptr, nullptr},
};
