// Metal 3.1, to be compiled with fast math off. sddmm_swiglu_52.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Computes the entries of a times the transpose of b that a sparse pattern names.
// Fused on the input: squared_error, bent.
// Fused on the result: gelu_tanh, silu, tanh, swiglu.
// Launch a grid of 3, and blocks of 128.
kernel void sddmm_swiglu_52(
        device const int* entry_rows [[buffer(0)]],
        device const int* entry_cols [[buffer(1)]],
        device const float* a [[buffer(2)]],
        device const float* b [[buffer(3)]],
        device const float* expected [[buffer(4)]],
        device const float* up [[buffer(5)]],
        device float* out [[buffer(6)]],
        constant int& inner [[buffer(7)]],
        constant int& entries [[buffer(8)]],
        constant float& alpha [[buffer(9)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int grid_threads = global_size.x;
    for (int entry = global_id.x; entry < entries; entry += grid_threads) {
        const int row = entry_rows[entry];
        const int col = entry_cols[entry];
        float sum = 0.0f;
        for (int k = 0; k < inner; ++k) {
            float left = a[row * inner + k];
            const float expected_value = expected[row * inner + k];
            left = 0.25f * (left - expected_value) * (left - expected_value);
            left = left + 0.5f * left * left / (precise::sqrt(left * left + 1.0f) + 1.0f);
            sum += left * b[col * inner + k];
        }
        sum *= alpha;
        sum = 0.5f * sum * (1.0f + precise::tanh(0.7978846f * (sum + 0.044715f * sum * sum * sum)));
        sum = sum / (1.0f + precise::exp(-sum));
        sum = precise::tanh(sum);
        const float up_value = up[entry];
        sum = sum * up_value / (1.0f + fast::exp(-up_value));
        out[entry] = sum;
    }
}
