// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: minimum, times square of `side`, squareplus.
// Launch a grid of rows, and blocks of 64.
__global__ void map_squareplus_55(
        const float* __restrict__ input, const float* __restrict__ upper,
        const float* __restrict__ side, float* __restrict__ saved,
        float* __restrict__ out, int cols) {
    const int row = blockIdx.x;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        float value = input[row * cols + col];
        value = fminf(value, upper[row * cols + col]);
        float side_value = side[col];
        side_value = 0.5f * side_value * side_value;
        value *= side_value;
        saved[row * cols + col] = value;  // for a later pass
        value = 0.5f * (value + sqrtf(value * value + 4.0f));
        out[row * cols + col] = value;
    }
}
