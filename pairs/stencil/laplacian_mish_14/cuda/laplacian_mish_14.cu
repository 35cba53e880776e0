__device__ __forceinline__ float gelu_tanh_14(float x) {
    return 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

__device__ float softplus_14(float x) {
    return fmaxf(x, 0.0f) + log1pf(expf(-fabsf(x)));
}

// Takes the Laplacian of a field. The edges are periodic.
// Fused on the result: gelu_tanh, softplus, mish.
// Launch a grid of ceil_div(height * width, 96), and blocks of 96.
__global__ void laplacian_mish_14(
        const float* field, float* dst, int height, int width, float alpha) {
    const int flat = blockIdx.x * blockDim.x + threadIdx.x;
    if (flat >= height * width) return;

    const int x = flat % width;
    const int y = flat / width;
    const int up = (y - 1 + height) % height, down = (y + 1 + height) % height;
    const int back = (x - 1 + width) % width, ahead = (x + 1 + width) % width;
    const float north = field[up * width + x], south = field[down * width + x];
    const float west = field[y * width + back], east = field[y * width + ahead];
    float value = north + south + west + east - 4.0f * field[y * width + x];
    value *= alpha;
    value = gelu_tanh_14(value);
    value = softplus_14(value);
    value *= tanhf(log1pf(expf(value)));
    dst[y * width + x] = value;
}
