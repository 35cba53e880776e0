// OpenCL C 1.2. pool2d_snake_27.kernels.json describes each kernel's arguments.

// Pools windows of each channel of an image. Those at the edge are cut short.
// Fused on the input: affine.
// Fused on the result: gain, mish, snake.
// Launch a grid of ceil_div(out_width, 8) x ceil_div(out_height, 4) x ceil_div(channels, 2), and
// blocks of 8 x 4 x 2.
kernel void pool2d_snake_27(global const float* restrict image, global const float* restrict gain,
                            global float* restrict saved, global float* restrict output, float shift,
                            float alpha, int channels, int height, int width, int out_height, int out_width) {
    const int WINDOW = 3;
    const int STRIDE = 2;
    const int ox = get_global_id(0);
    const int oy = get_global_id(1);
    const int channel = get_global_id(2);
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
        window_min *= tanh(log1p(exp(window_min)));
        saved[(channel * out_height + oy) * out_width + ox] = window_min;  // for a later pass
        window_min = window_min + sin(window_min) * sin(window_min);
        output[(channel * out_height + oy) * out_width + ox] = window_min;
    }
}
