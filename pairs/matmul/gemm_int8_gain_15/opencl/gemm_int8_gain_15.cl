// OpenCL C 1.2. gemm_int8_gain_15.kernels.json describes each kernel's arguments.

static float gelu_15(float x) {
    return 0.5f * x * (1.0f + erf(x * 0.70710678f));
}

// Multiplies activations by weights of 8 bits, which are packed into words and have a scale for
// each column.
// Fused on the input: silu, square, blend.
// Fused on the result: plus gelu of `side`, flip, gain.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
kernel void gemm_int8_gain_15(global const uint* packed, global const float* activations,
                              global const float* column_scales, global const float* previous,
                              global const float* side, global const uchar* negate, global const float* gain,
                              global float* dst, int rows, int cols, int words, int inner, float alpha) {
    const int PER_WORD = 4;
    for (int row = get_global_id(1); row < rows; row += get_global_size(1)) {
        for (int col = get_global_id(0); col < cols; col += get_global_size(0)) {
            float sum = 0.0f;
            for (int word = 0; word < words; ++word) {
                const uint codes = packed[word * cols + col];
                for (int j = 0; j < PER_WORD; ++j) {
                    const int k = word * PER_WORD + j;
                    const int weight = (int)((codes >> (8 * j)) & 255u) - 128;
                    float left = activations[row * inner + k];
                    left = left / (1.0f + exp(-left));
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
