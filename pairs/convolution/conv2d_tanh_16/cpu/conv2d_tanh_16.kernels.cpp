// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "conv2d_tanh_16.kernels.h"
#include "conv2d_tanh_16.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace conv2d_tanh_16_kernels {

// Convolves an image in HWC layout with a bank of filters, padding it with zeros.
// Fused on the input: gelu_tanh, times hypot of `side`, plus softplus of `extra`.
// Fused on the result: residual, gelu, tanh.
// Launch a grid of ceil_div(filters, 4) x ceil_div(out_width, 4) x ceil_div(out_height, 4), and
// blocks of 4 x 4 x 4.
static inline void conv2d_tanh_16_block(porter::Block block, float* out, const float* image,
                                        const float* taps, const float* side, const float* imaginary,
                                        const float* extra, const float* residual, float alpha, int channels,
                                        int filters, int height, int width, int out_height, int out_width) {
    const int SIDE = 3;
    const int STRIDE = 2;
    const int PAD = 1;
    for (const porter::Row row : block) {
        const int ox = block.index.y * block.size.y + row.y;
        const int oy = block.index.z * block.size.z + row.z;
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), filters) && ox < out_width &&
            oy < out_height) {
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int filter = block.index.x * block.size.x + thread_x;

                float sum = 0.0f;
                for (int channel = 0; channel < channels; ++channel) {
                    for (int ky = 0; ky < SIDE; ++ky) {
                        for (int kx = 0; kx < SIDE; ++kx) {
                            const int y = oy * STRIDE + ky - PAD;
                            const int x = ox * STRIDE + kx - PAD;
                            if (y >= 0 && y < height && x >= 0 && x < width) {
                                float pixel = image[(y * width + x) * channels + channel];
                                pixel = 0.5f * pixel *
                                        (1.0f +
                                         porter_tanh(0.7978846f *
                                                     (pixel + 0.044715f * pixel * pixel * pixel)));
                                float side_value = side[x];
                                side_value = std::hypot(side_value, imaginary[x]);
                                pixel *= side_value;
                                float extra_value = extra[(y * width + x) * channels + channel];
                                extra_value = porter_fmax(extra_value, 0.0f) +
                                              std::log1p(porter_exp(-std::fabs(extra_value)));
                                pixel += extra_value;
                                sum += pixel * taps[((filter * channels + channel) * SIDE + ky) * SIDE + kx];
                            }
                        }
                    }
                }
                sum *= alpha;
                sum += residual[(oy * out_width + ox) * filters + filter];
                sum = 0.5f * sum * (1.0f + std::erf(sum * 0.70710678f));
                sum = porter_tanh(sum);
                out[(oy * out_width + ox) * filters + filter] = sum;
            }
        }
    }
}

void conv2d_tanh_16(const porter::Launch& launch, float* out, const float* image, const float* taps,
                    const float* side, const float* imaginary, const float* extra, const float* residual,
                    float alpha, int channels, int filters, int height, int width, int out_height,
                    int out_width) {
    porter::run_grid<conv2d_tanh_16_block>(launch, out, image, taps, side, imaginary, extra, residual, alpha,
                                           channels, filters, height, width, out_height, out_width);
}

}  // namespace conv2d_tanh_16_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"conv2d_tanh_16", porter::by_addresses<::conv2d_tanh_16_kernels::conv2d_tanh_16>},
    {nullptr, nullptr},
};
