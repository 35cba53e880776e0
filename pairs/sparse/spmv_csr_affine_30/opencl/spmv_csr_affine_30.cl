// OpenCL C 1.2. spmv_csr_affine_30.kernels.json describes each kernel's arguments.

// Multiplies a matrix in CSR form by a vector, a thread a row.
// Fused on the input: squared_error, swiglu.
// Fused on the result: affine, times hypot of `side`.
// Launch a grid of ceil_div(rows, 64), and blocks of 64.
kernel void spmv_csr_affine_30(int rows, float shift, global const int* restrict row_starts,
                               global const int* restrict columns, global const float* restrict values,
                               global const float* restrict vector, global const float* restrict expected,
                               global const float* restrict up, global const float* restrict side,
                               global const float* restrict imaginary_, global float* restrict out) {
    const int row = get_global_id(0);
    if (row < rows) {
        const int end = row_starts[row + 1];
        float sum = 0.0f;
        for (int entry = row_starts[row]; entry < end; ++entry) {
            const int col = columns[entry];
            float value = vector[col];
            const float expected_value = expected[col];
            value = 0.25f * (value - expected_value) * (value - expected_value);
            const float up_value = up[col];
            value = value * up_value / (1.0f + exp(-up_value));
            sum += values[entry] * value;
        }
        sum = fma(sum, 0.75f, shift);
        float side_value = side[row];
        side_value = hypot(side_value, imaginary_[row]);
        sum *= side_value;
        out[row] = sum;
    }
}
