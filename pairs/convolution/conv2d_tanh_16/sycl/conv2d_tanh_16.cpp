#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Convolves an image in HWC layout with a bank of filters, padding it with zeros.
// Fused on the input: gelu_tanh, times hypot of `side`, plus softplus of `extra`.
// Fused on the result: residual, gelu, tanh.
// Launch a grid of ceil_div(filters, 4) x ceil_div(out_width, 4) x ceil_div(out_height, 4), and
// blocks of 4 x 4 x 4.
void conv2d_tanh_16_kernel(sycl::nd_item<3> item,
        float* __restrict__ out, const float* __restrict__ image,
        const float* __restrict__ taps, const float* __restrict__ side,
        const float* __restrict__ imaginary, const float* __restrict__ extra,
        const float* __restrict__ residual, float alpha, int channels, int filters,
        int height, int width, int out_height, int out_width) {
    const int SIDE = 3;
    const int STRIDE = 2;
    const int PAD = 1;
    const int filter = item.get_global_id(2);
    const int ox = item.get_global_id(1);
    const int oy = item.get_global_id(0);
    if (filter >= filters || ox >= out_width || oy >= out_height) return;

    float sum = 0.0f;
    for (int channel = 0; channel < channels; ++channel) {
        for (int ky = 0; ky < SIDE; ++ky) {
            for (int kx = 0; kx < SIDE; ++kx) {
                const int y = oy * STRIDE + ky - PAD, x = ox * STRIDE + kx - PAD;
                if (y < 0 || y >= height || x < 0 || x >= width) continue;
                float pixel = image[(y * width + x) * channels + channel];
                pixel = 0.5f * pixel * (1.0f + sycl::tanh(0.7978846f * (pixel + 0.044715f * pixel * pixel * pixel)));
                float side_value = side[x];
                side_value = sycl::hypot(side_value, imaginary[x]);
                pixel *= side_value;
                float extra_value = extra[(y * width + x) * channels + channel];
                extra_value = sycl::fmax(extra_value, 0.0f) + sycl::log1p(sycl::exp(-sycl::fabs(extra_value)));
                pixel += extra_value;
                sum += pixel * taps[((filter * channels + channel) * SIDE + ky) * SIDE + kx];
            }
        }
    }
    sum *= alpha;
    sum += residual[(oy * out_width + ox) * filters + filter];
    sum = 0.5f * sum * (1.0f + sycl::erf(sum * 0.70710678f));
    sum = sycl::tanh(sum);
    out[(oy * out_width + ox) * filters + filter] = sum;
}

void conv2d_tanh_16(porter::Launch launch,
        float* __restrict__ out, const float* __restrict__ image,
        const float* __restrict__ taps, const float* __restrict__ side,
        const float* __restrict__ imaginary, const float* __restrict__ extra,
        const float* __restrict__ residual, float alpha, int channels, int filters,
        int height, int width, int out_height, int out_width) {
    launch.submit(porter::kernel(__func__, out, image, taps, side, imaginary, extra, residual, alpha, channels,
            filters, height, width, out_height, out_width).at_most(64), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            conv2d_tanh_16_kernel(item, out, image, taps, side, imaginary, extra, residual, alpha, channels,
                    filters, height, width, out_height, out_width);
        });
    });
}
