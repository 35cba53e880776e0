__device__ __forceinline__ float softplus_59(float x) {
    return fmaxf(x, 0.0f) + log1pf(expf(-fabsf(x)));
}

// Multiplies a by the transpose of b, a thread an element.
// Fused on the input: times softplus of `side`, compress.
// Fused on the result: plus blend of `extra`, swiglu, accumulate.
// Launch a grid of 3, and blocks of 128.
__global__ void gemm_swiglu_59(
        const float* a, const float* b, const float* side, const float* extra,
        const float* previous, const float* up, float* out, int rows, int cols,
        int inner, float alpha) {
    const int grid_threads = gridDim.x * blockDim.x;
    for (int flat = blockIdx.x * blockDim.x + threadIdx.x; flat < rows * cols; flat += grid_threads) {
        const int col = flat % cols;
        const int row = flat / cols;
        float sum = 0.0f;
        for (int k = 0; k < inner; ++k) {
            float left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = softplus_59(side_value);
            left *= side_value;
            left = copysignf(log1pf(fabsf(left)), left);
            sum += left * b[col * inner + k];
        }
        sum *= alpha;
        float extra_value = extra[row * cols + col];
        const float previous_value = previous[row * cols + col];
        extra_value = previous_value + 0.625f * (extra_value - previous_value);
        sum += extra_value;
        const float up_value = up[row];
        sum = sum * up_value / (1.0f + __expf(-up_value));
        out[row * cols + col] += sum;
    }
}
