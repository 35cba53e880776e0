// Metal 3.1, to be compiled with fast math off. pool2d_snake_27.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

// Pools windows of each channel of an image. Those at the edge are cut short.
// Fused on the input: affine.
// Fused on the result: gain, mish, snake.
// Launch a grid of ceil_div(out_width, 8) x ceil_div(out_height, 4) x ceil_div(channels, 2), and
// blocks of 8 x 4 x 2.
kernel void pool2d_snake_27(
        device const float* image [[buffer(0)]],
        device const float* gain [[buffer(1)]],
        device float* saved [[buffer(2)]],
        device float* output [[buffer(3)]],
        constant float& shift [[buffer(4)]],
        constant float& alpha [[buffer(5)]],
        constant int& channels [[buffer(6)]],
        constant int& height [[buffer(7)]],
        constant int& width [[buffer(8)]],
        constant int& out_height [[buffer(9)]],
        constant int& out_width [[buffer(10)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int WINDOW = 3;
    const int STRIDE = 2;
    const int ox = global_id.x;
    const int oy = global_id.y;
    const int channel = global_id.z;
    if (ox < out_width && oy < out_height && channel < channels) {
        const int y_end = min(oy * STRIDE + WINDOW, height);
        const int x_end = min(ox * STRIDE + WINDOW, width);
        float window_min = INFINITY;
        for (int y = oy * STRIDE; y < y_end; ++y) {
            for (int x = ox * STRIDE; x < x_end; ++x) {
                float pixel = image[(channel * height + y) * width + x];
                pixel = fma(pixel, 0.75f, shift);
                window_min = fmin(window_min, pixel);
            }
        }
        window_min *= alpha;
        window_min *= gain[oy];
        window_min *= precise::tanh(porter_log1p(precise::exp(window_min)));
        saved[(channel * out_height + oy) * out_width + ox] = window_min;  // for a later pass
        window_min = window_min + precise::sin(window_min) * precise::sin(window_min);
        output[(channel * out_height + oy) * out_width + ox] = window_min;
    }
}
