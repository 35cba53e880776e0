// Metal 3.1, to be compiled with fast math off. gemm_int8_gain_15.kernels.json has each kernel's bindings.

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

static float gelu_15(float x) {
    return 0.5f * x * (1.0f + porter_erf(x * 0.70710678f));
}

// Multiplies activations by weights of 8 bits, which are packed into words and have a scale for
// each column.
// Fused on the input: silu, square, blend.
// Fused on the result: plus gelu of `side`, flip, gain.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
kernel void gemm_int8_gain_15(
        device const uint* packed [[buffer(0)]],
        device const float* activations [[buffer(1)]],
        device const float* column_scales [[buffer(2)]],
        device const float* previous [[buffer(3)]],
        device const float* side [[buffer(4)]],
        device const uchar* negate [[buffer(5)]],
        device const float* gain [[buffer(6)]],
        device float* dst [[buffer(7)]],
        constant int& rows [[buffer(8)]],
        constant int& cols [[buffer(9)]],
        constant int& words [[buffer(10)]],
        constant int& inner [[buffer(11)]],
        constant float& alpha [[buffer(12)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int PER_WORD = 4;
    for (int row = global_id.y; row < rows; row += global_size.y) {
        for (int col = global_id.x; col < cols; col += global_size.x) {
            float sum = 0.0f;
            for (int word = 0; word < words; ++word) {
                const uint codes = packed[word * cols + col];
                for (int j = 0; j < PER_WORD; ++j) {
                    const int k = word * PER_WORD + j;
                    const int weight = (int)((codes >> (8 * j)) & 255u) - 128;
                    float left = activations[row * inner + k];
                    left = left / (1.0f + precise::exp(-left));
                    left = 0.5f * left * left;
                    const float previous_value = previous[row * inner + k];
                    left = previous_value + 0.625f * (left - previous_value);
                    sum += left * weight;
                }
            }
            sum *= column_scales[col];
            sum *= alpha;
            float side_value = side[row * cols + col];
            side_value = gelu_15(side_value);
            sum += side_value;
            sum = negate[row * cols + col] ? -sum : sum;
            sum *= gain[row * cols + col];
            dst[row * cols + col] = sum;
        }
    }
}
