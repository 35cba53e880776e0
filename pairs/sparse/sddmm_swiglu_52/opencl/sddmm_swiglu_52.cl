// OpenCL C 1.2. sddmm_swiglu_52.kernels.json describes each kernel's arguments.

// Computes the entries of a times the transpose of b that a sparse pattern names.
// Fused on the input: squared_error, bent.
// Fused on the result: gelu_tanh, silu, tanh, swiglu.
// Launch a grid of 3, and blocks of 128.
kernel void sddmm_swiglu_52(global const int* entry_rows, global const int* entry_cols, global const float* a,
                            global const float* b, global const float* expected, global const float* up,
                            global float* out, int inner, int entries, float alpha) {
    const int grid_threads = get_global_size(0);
    for (int entry = get_global_id(0); entry < entries; entry += grid_threads) {
        const int row = entry_rows[entry];
        const int col = entry_cols[entry];
        float sum = 0.0f;
        for (int k = 0; k < inner; ++k) {
            float left = a[row * inner + k];
            const float expected_value = expected[row * inner + k];
            left = 0.25f * (left - expected_value) * (left - expected_value);
            left = left + 0.5f * left * left / (sqrt(left * left + 1.0f) + 1.0f);
            sum += left * b[col * inner + k];
        }
        sum *= alpha;
        sum = 0.5f * sum * (1.0f + tanh(0.7978846f * (sum + 0.044715f * sum * sum * sum)));
        sum = sum / (1.0f + exp(-sum));
        sum = tanh(sum);
        const float up_value = up[entry];
        sum = sum * up_value / (1.0f + exp(-up_value));
        out[entry] = sum;
    }
}
