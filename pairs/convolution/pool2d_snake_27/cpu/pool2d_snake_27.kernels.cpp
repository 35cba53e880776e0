// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "pool2d_snake_27.kernels.h"
#include "pool2d_snake_27.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace pool2d_snake_27_kernels {

// Pools windows of each channel of an image. Those at the edge are cut short.
// Fused on the input: affine.
// Fused on the result: gain, mish, snake.
// Launch a grid of ceil_div(out_width, 8) x ceil_div(out_height, 4) x ceil_div(channels, 2), and
// blocks of 8 x 4 x 2.
static inline void pool2d_snake_27_block(porter::Block block, const float* image, const float* gain,
                                         float* saved, float* output, float shift, float alpha, int channels,
                                         int height, int width, int out_height, int out_width) {
    const int WINDOW = 3;
    const int STRIDE = 2;
    for (const porter::Row row : block) {
        const int oy = block.index.y * block.size.y + row.y;
        const int channel = block.index.z * block.size.z + row.z;
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), out_width) && oy < out_height &&
            channel < channels) {
            const int y_end = porter_min_int(oy * STRIDE + WINDOW, height);
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int ox = block.index.x * block.size.x + thread_x;
                const int x_end = porter_min_int(ox * STRIDE + WINDOW, width);
                float window_min = INFINITY;
                for (int y = oy * STRIDE; y < y_end; ++y) {
                    for (int x = ox * STRIDE; x < x_end; ++x) {
                        float pixel = image[(channel * height + y) * width + x];
                        pixel = std::fma(pixel, 0.75f, shift);
                        window_min = porter_fmin(window_min, pixel);
                    }
                }
                window_min *= alpha;
                window_min *= gain[oy];
                window_min *= porter_tanh(std::log1p(porter_exp(window_min)));
                saved[(channel * out_height + oy) * out_width + ox] = window_min;  // for a later pass
                window_min = window_min + std::sin(window_min) * std::sin(window_min);
                output[(channel * out_height + oy) * out_width + ox] = window_min;
            }
        }
    }
}

void pool2d_snake_27(const porter::Launch& launch, const float* image, const float* gain, float* saved,
                     float* output, float shift, float alpha, int channels, int height, int width,
                     int out_height, int out_width) {
    porter::run_grid<pool2d_snake_27_block>(launch, image, gain, saved, output, shift, alpha, channels,
                                            height, width, out_height, out_width);
}

}  // namespace pool2d_snake_27_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"pool2d_snake_27", porter::by_addresses<::pool2d_snake_27_kernels::pool2d_snake_27>},
    {nullptr, nullptr},
};
