// OpenCL C 1.2. conv2d_tanh_16.kernels.json describes each kernel's arguments.

// Convolves an image in HWC layout with a bank of filters, padding it with zeros.
// Fused on the input: gelu_tanh, times hypot of `side`, plus softplus of `extra`.
// Fused on the result: residual, gelu, tanh.
// Launch a grid of ceil_div(filters, 4) x ceil_div(out_width, 4) x ceil_div(out_height, 4), and
// blocks of 4 x 4 x 4.
kernel void conv2d_tanh_16(global float* restrict out, global const float* restrict image,
                           global const float* restrict taps, global const float* restrict side,
                           global const float* restrict imaginary_, global const float* restrict extra,
                           global const float* restrict residual, float alpha, int channels, int filters,
                           int height, int width, int out_height, int out_width) {
    const int SIDE = 3;
    const int STRIDE = 2;
    const int PAD = 1;
    const int filter = get_global_id(0);
    const int ox = get_global_id(1);
    const int oy = get_global_id(2);
    if (filter >= filters || ox >= out_width || oy >= out_height) return;

    float sum = 0.0f;
    for (int channel = 0; channel < channels; ++channel) {
        for (int ky = 0; ky < SIDE; ++ky) {
            for (int kx = 0; kx < SIDE; ++kx) {
                const int y = oy * STRIDE + ky - PAD;
                const int x = ox * STRIDE + kx - PAD;
                if (y < 0 || y >= height || x < 0 || x >= width) continue;
                float pixel = image[(y * width + x) * channels + channel];
                pixel = 0.5f * pixel *
                        (1.0f + tanh(0.7978846f * (pixel + 0.044715f * pixel * pixel * pixel)));
                float side_value = side[x];
                side_value = hypot(side_value, imaginary_[x]);
                pixel *= side_value;
                float extra_value = extra[(y * width + x) * channels + channel];
                extra_value = fmax(extra_value, 0.0f) + log1p(exp(-fabs(extra_value)));
                pixel += extra_value;
                sum += pixel * taps[((filter * channels + channel) * SIDE + ky) * SIDE + kx];
            }
        }
    }
    sum *= alpha;
    sum += residual[(oy * out_width + ox) * filters + filter];
    sum = 0.5f * sum * (1.0f + erf(sum * 0.70710678f));
    sum = tanh(sum);
    out[(oy * out_width + ox) * filters + filter] = sum;
}
