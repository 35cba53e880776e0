// OpenCL C 1.2. map_squareplus_55.kernels.json describes each kernel's arguments.

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: minimum, times square of `side`, squareplus.
// Launch a grid of rows, and blocks of 64.
kernel void map_squareplus_55(global const float* restrict input, global const float* restrict upper,
                              global const float* restrict side, global float* restrict saved,
                              global float* restrict out, int cols) {
    const int row = get_group_id(0);
    for (int col = get_local_id(0); col < cols; col += get_local_size(0)) {
        float value = input[row * cols + col];
        value = fmin(value, upper[row * cols + col]);
        float side_value = side[col];
        side_value = 0.5f * side_value * side_value;
        value *= side_value;
        saved[row * cols + col] = value;  // for a later pass
        value = 0.5f * (value + sqrt(value * value + 4.0f));
        out[row * cols + col] = value;
    }
}
