// Metal 3.1, to be compiled with fast math off. conv2d_tanh_16.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// For x >= 0, (1 + 2x) exp(x^2) erfc(x) is nearly a polynomial in (x - 2) / (x + 2).
static float porter_erfc(float signed_x) {
    const float terms[] = {-0.000407720188f, -0.00123799918f, 0.001320777f, 0.00864013843f, -0.00806250982f,
                           -0.0542070828f,   0.164055765f,    -0.166031137f, -0.0927640051f, 1.27697837f};
    float x = fabs(signed_x), q = (x - 2) / (x + 2), sum = 0, square = x * x;
    for (int i = 0; i < 10; ++i) sum = fma(sum, q, terms[i]);
    float scaled = sum / (1 + 2 * x);
    float tail = x > 10.2f ? 0.0f : fma(scaled, fma(-x, x, square), scaled) * precise::exp(-square);
    return signed_x < 0 ? 2 - tail : tail;
}

static float porter_erf(float x) {
    if (!(fabs(x) < 1)) return copysign(1 - porter_erfc(fabs(x)), x);
    const float terms[] = {7.84725926e-05f, -0.000800818962f, 0.00518809911f, -0.0268536918f,
                           0.112835824f,    -0.37612626f,     0.128379166f};
    float sum = 0;
    for (int i = 0; i < 7; ++i) sum = fma(sum, x * x, terms[i]);
    return fma(sum, x, x);
}

static float porter_hypot(float x, float y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    float larger = fmax(fabs(x), fabs(y));
    float scale = larger > 0x1p60f ? 0x1p-70f : larger < 0x1p-50f ? 0x1p90f : 1.0f;
    x *= scale, y *= scale;
    return precise::sqrt(fma(x, x, y * y)) / scale;
}

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

// Convolves an image in HWC layout with a bank of filters, padding it with zeros.
// Fused on the input: gelu_tanh, times hypot of `side`, plus softplus of `extra`.
// Fused on the result: residual, gelu, tanh.
// Launch a grid of ceil_div(filters, 4) x ceil_div(out_width, 4) x ceil_div(out_height, 4), and
// blocks of 4 x 4 x 4.
[[max_total_threads_per_threadgroup(64)]]
kernel void conv2d_tanh_16(
        device float* out [[buffer(0)]],
        device const float* image [[buffer(1)]],
        device const float* taps [[buffer(2)]],
        device const float* side [[buffer(3)]],
        device const float* imaginary_ [[buffer(4)]],
        device const float* extra [[buffer(5)]],
        device const float* residual [[buffer(6)]],
        constant float& alpha [[buffer(7)]],
        constant int& channels [[buffer(8)]],
        constant int& filters [[buffer(9)]],
        constant int& height [[buffer(10)]],
        constant int& width [[buffer(11)]],
        constant int& out_height [[buffer(12)]],
        constant int& out_width [[buffer(13)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int SIDE = 3;
    const int STRIDE = 2;
    const int PAD = 1;
    const int filter = global_id.x;
    const int ox = global_id.y;
    const int oy = global_id.z;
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
                        (1.0f + precise::tanh(0.7978846f * (pixel + 0.044715f * pixel * pixel * pixel)));
                float side_value = side[x];
                side_value = porter_hypot(side_value, imaginary_[x]);
                pixel *= side_value;
                float extra_value = extra[(y * width + x) * channels + channel];
                extra_value = fmax(extra_value, 0.0f) + porter_log1p(precise::exp(-fabs(extra_value)));
                pixel += extra_value;
                sum += pixel * taps[((filter * channels + channel) * SIDE + ky) * SIDE + kx];
            }
        }
    }
    sum *= alpha;
    sum += residual[(oy * out_width + ox) * filters + filter];
    sum = 0.5f * sum * (1.0f + porter_erf(sum * 0.70710678f));
    sum = precise::tanh(sum);
    out[(oy * out_width + ox) * filters + filter] = sum;
}
