// OpenCL C 1.2. gemm_swiglu_59.kernels.json describes each kernel's arguments.

static float softplus_59(float x) {
    return fmax(x, 0.0f) + log1p(exp(-fabs(x)));
}

// Multiplies a by the transpose of b, a thread an element.
// Fused on the input: times softplus of `side`, compress.
// Fused on the result: plus blend of `extra`, swiglu, accumulate.
// Launch a grid of 3, and blocks of 128.
kernel void gemm_swiglu_59(global const float* a, global const float* b, global const float* side,
                           global const float* extra, global const float* previous, global const float* up,
                           global float* out, int rows, int cols, int inner, float alpha) {
    const int grid_threads = get_global_size(0);
    for (int flat = get_global_id(0); flat < rows * cols; flat += grid_threads) {
        const int col = flat % cols;
        const int row = flat / cols;
        float sum = 0.0f;
        for (int k = 0; k < inner; ++k) {
            float left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = softplus_59(side_value);
            left *= side_value;
            left = copysign(log1p(fabs(left)), left);
            sum += left * b[col * inner + k];
        }
        sum *= alpha;
        float extra_value = extra[row * cols + col];
        const float previous_value = previous[row * cols + col];
        extra_value = previous_value + 0.625f * (extra_value - previous_value);
        sum += extra_value;
        const float up_value = up[row];
        sum = sum * up_value / (1.0f + exp(-up_value));
        out[row * cols + col] += sum;
    }
}
