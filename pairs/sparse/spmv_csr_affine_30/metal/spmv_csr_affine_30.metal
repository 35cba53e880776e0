// Metal 3.1, to be compiled with fast math off. spmv_csr_affine_30.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float porter_hypot(float x, float y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    float larger = fmax(fabs(x), fabs(y));
    float scale = larger > 0x1p60f ? 0x1p-70f : larger < 0x1p-50f ? 0x1p90f : 1.0f;
    x *= scale, y *= scale;
    return precise::sqrt(fma(x, x, y * y)) / scale;
}

// Multiplies a matrix in CSR form by a vector, a thread a row.
// Fused on the input: squared_error, swiglu.
// Fused on the result: affine, times hypot of `side`.
// Launch a grid of ceil_div(rows, 64), and blocks of 64.
kernel void spmv_csr_affine_30(
        constant int& rows [[buffer(0)]],
        constant float& shift [[buffer(1)]],
        device const int* row_starts [[buffer(2)]],
        device const int* columns [[buffer(3)]],
        device const float* values [[buffer(4)]],
        device const float* vector [[buffer(5)]],
        device const float* expected [[buffer(6)]],
        device const float* up [[buffer(7)]],
        device const float* side [[buffer(8)]],
        device const float* imaginary_ [[buffer(9)]],
        device float* out [[buffer(10)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int row = global_id.x;
    if (row < rows) {
        const int end = row_starts[row + 1];
        float sum = 0.0f;
        for (int entry = row_starts[row]; entry < end; ++entry) {
            const int col = columns[entry];
            float value = vector[col];
            const float expected_value = expected[col];
            value = 0.25f * (value - expected_value) * (value - expected_value);
            const float up_value = up[col];
            value = value * up_value / (1.0f + fast::exp(-up_value));
            sum += values[entry] * value;
        }
        sum = fma(sum, 0.75f, shift);
        float side_value = side[row];
        side_value = porter_hypot(side_value, imaginary_[row]);
        sum *= side_value;
        out[row] = sum;
    }
}
