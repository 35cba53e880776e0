#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Pools windows of each channel of an image. Those at the edge are cut short.
// Fused on the input: affine.
// Fused on the result: gain, mish, snake.
// Launch a grid of ceil_div(out_width, 8) x ceil_div(out_height, 4) x ceil_div(channels, 2), and
// blocks of 8 x 4 x 2.
void pool2d_snake_27_kernel(sycl::nd_item<3> item,
        const float* __restrict__ image, const float* __restrict__ gain,
        float* __restrict__ saved, float* __restrict__ output, float shift, float alpha,
        int channels, int height, int width, int out_height, int out_width) {
    const int WINDOW = 3;
    const int STRIDE = 2;
    const int ox = item.get_global_id(2);
    const int oy = item.get_global_id(1);
    const int channel = item.get_global_id(0);
    if (ox < out_width && oy < out_height && channel < channels) {
        const int y_end = sycl::min(oy * STRIDE + WINDOW, height), x_end = sycl::min(ox * STRIDE + WINDOW, width);
        float window_min = INFINITY;
        for (int y = oy * STRIDE; y < y_end; ++y) {
            for (int x = ox * STRIDE; x < x_end; ++x) {
                float pixel = image[(channel * height + y) * width + x];
                pixel = sycl::fma(pixel, 0.75f, shift);
                window_min = sycl::fmin(window_min, pixel);
            }
        }
        window_min *= alpha;
        window_min *= gain[oy];
        window_min *= sycl::tanh(sycl::log1p(sycl::exp(window_min)));
        saved[(channel * out_height + oy) * out_width + ox] = window_min;  // for a later pass
        window_min = window_min + sycl::sin(window_min) * sycl::sin(window_min);
        output[(channel * out_height + oy) * out_width + ox] = window_min;
    }
}

void pool2d_snake_27(porter::Launch launch,
        const float* __restrict__ image, const float* __restrict__ gain,
        float* __restrict__ saved, float* __restrict__ output, float shift, float alpha,
        int channels, int height, int width, int out_height, int out_width) {
    launch.submit(porter::kernel(__func__, image, gain, saved, output, shift, alpha, channels, height, width,
            out_height, out_width), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            pool2d_snake_27_kernel(item, image, gain, saved, output, shift, alpha, channels, height, width,
                    out_height, out_width);
        });
    });
}
