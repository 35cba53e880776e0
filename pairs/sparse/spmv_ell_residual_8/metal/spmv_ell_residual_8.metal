// Metal 3.1, to be compiled with fast math off. spmv_ell_residual_8.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Multiplies a matrix in ELLPACK form, padded with negative columns, by a vector.
// Fused on the input: squared_error, affine.
// Fused on the result: times scale of `side`, silu, tanh, residual, accumulate.
// Launch a grid of ceil_div(rows, 96), and blocks of 96.
kernel void spmv_ell_residual_8(
        device float* saved [[buffer(0)]],
        device float* output [[buffer(1)]],
        device const float* values [[buffer(2)]],
        device const float* vector [[buffer(3)]],
        device const int* columns [[buffer(4)]],
        device const float* expected [[buffer(5)]],
        device const float* side [[buffer(6)]],
        device const float* residual [[buffer(7)]],
        constant float& shift [[buffer(8)]],
        constant float& scale [[buffer(9)]],
        constant int& rows [[buffer(10)]],
        constant int& slots [[buffer(11)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int row = global_id.x;
    if (row >= rows) return;

    float sum = 0.0f;
    for (int slot = 0; slot < slots; ++slot) {
        const int col = columns[slot * rows + row];
        if (col < 0) continue;
        float value = vector[col];
        const float expected_value = expected[col];
        value = 0.25f * (value - expected_value) * (value - expected_value);
        value = fma(value, 0.75f, shift);
        sum += values[slot * rows + row] * value;
    }
    float side_value = side[row];
    side_value *= scale;
    sum *= side_value;
    sum = sum / (1.0f + precise::exp(-sum));
    sum = precise::tanh(sum);
    saved[row] = sum;  // for a later pass
    sum += residual[row];
    output[row] += sum;
}
