// OpenCL C 1.2. spmv_ell_residual_8.kernels.json describes each kernel's arguments.

// Multiplies a matrix in ELLPACK form, padded with negative columns, by a vector.
// Fused on the input: squared_error, affine.
// Fused on the result: times scale of `side`, silu, tanh, residual, accumulate.
// Launch a grid of ceil_div(rows, 96), and blocks of 96.
kernel void spmv_ell_residual_8(global float* saved, global float* output, global const float* values,
                                global const float* vector, global const int* columns,
                                global const float* expected, global const float* side,
                                global const float* residual, float shift, float scale, int rows, int slots) {
    const int row = get_global_id(0);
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
    sum = sum / (1.0f + exp(-sum));
    sum = tanh(sum);
    saved[row] = sum;  // for a later pass
    sum += residual[row];
    output[row] += sum;
}
