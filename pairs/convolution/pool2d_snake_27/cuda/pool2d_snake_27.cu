// Pools windows of each channel of an image. Those at the edge are cut short.
// Fused on the input: affine.
// Fused on the result: gain, mish, snake.
// Launch a grid of ceil_div(out_width, 8) x ceil_div(out_height, 4) x ceil_div(channels, 2), and
// blocks of 8 x 4 x 2.
__global__ void pool2d_snake_27(
        const float* __restrict__ image, const float* __restrict__ gain,
        float* __restrict__ saved, float* __restrict__ output, float shift, float alpha,
        int channels, int height, int width, int out_height, int out_width) {
    const int WINDOW = 3;
    const int STRIDE = 2;
    const int ox = blockIdx.x * blockDim.x + threadIdx.x;
    const int oy = blockIdx.y * blockDim.y + threadIdx.y;
    const int channel = blockIdx.z * blockDim.z + threadIdx.z;
    if (ox < out_width && oy < out_height && channel < channels) {
        const int y_end = min(oy * STRIDE + WINDOW, height), x_end = min(ox * STRIDE + WINDOW, width);
        float window_min = INFINITY;
        for (int y = oy * STRIDE; y < y_end; ++y) {
            for (int x = ox * STRIDE; x < x_end; ++x) {
                float pixel = image[(channel * height + y) * width + x];
                pixel = fmaf(pixel, 0.75f, shift);
                window_min = fminf(window_min, pixel);
            }
        }
        window_min *= alpha;
        window_min *= gain[oy];
        window_min *= tanhf(log1pf(expf(window_min)));
        saved[(channel * out_height + oy) * out_width + ox] = window_min;  // for a later pass
        window_min = window_min + sinf(window_min) * sinf(window_min);
        output[(channel * out_height + oy) * out_width + ox] = window_min;
    }
}
