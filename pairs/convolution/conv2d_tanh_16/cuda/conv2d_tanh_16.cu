// Convolves an image in HWC layout with a bank of filters, padding it with zeros.
// Fused on the input: gelu_tanh, times hypot of `side`, plus softplus of `extra`.
// Fused on the result: residual, gelu, tanh.
// Launch a grid of ceil_div(filters, 4) x ceil_div(out_width, 4) x ceil_div(out_height, 4), and
// blocks of 4 x 4 x 4.
__global__ void __launch_bounds__(64) conv2d_tanh_16(
        float* __restrict__ out, const float* __restrict__ image,
        const float* __restrict__ taps, const float* __restrict__ side,
        const float* __restrict__ imaginary, const float* __restrict__ extra,
        const float* __restrict__ residual, float alpha, int channels, int filters,
        int height, int width, int out_height, int out_width) {
    const int SIDE = 3;
    const int STRIDE = 2;
    const int PAD = 1;
    const int filter = blockIdx.x * blockDim.x + threadIdx.x;
    const int ox = blockIdx.y * blockDim.y + threadIdx.y;
    const int oy = blockIdx.z * blockDim.z + threadIdx.z;
    if (filter >= filters || ox >= out_width || oy >= out_height) return;

    float sum = 0.0f;
    for (int channel = 0; channel < channels; ++channel) {
        for (int ky = 0; ky < SIDE; ++ky) {
            for (int kx = 0; kx < SIDE; ++kx) {
                const int y = oy * STRIDE + ky - PAD, x = ox * STRIDE + kx - PAD;
                if (y < 0 || y >= height || x < 0 || x >= width) continue;
                float pixel = image[(y * width + x) * channels + channel];
                pixel = 0.5f * pixel * (1.0f + tanhf(0.7978846f * (pixel + 0.044715f * pixel * pixel * pixel)));
                float side_value = side[x];
                side_value = hypotf(side_value, imaginary[x]);
                pixel *= side_value;
                float extra_value = extra[(y * width + x) * channels + channel];
                extra_value = fmaxf(extra_value, 0.0f) + log1pf(expf(-fabsf(extra_value)));
                pixel += extra_value;
                sum += pixel * taps[((filter * channels + channel) * SIDE + ky) * SIDE + kx];
            }
        }
    }
    sum *= alpha;
    sum += residual[(oy * out_width + ox) * filters + filter];
    sum = 0.5f * sum * (1.0f + erff(sum * 0.70710678f));
    sum = tanhf(sum);
    out[(oy * out_width + ox) * filters + filter] = sum;
}
