// Metal 3.1, to be compiled with fast math off. gemm_swiglu_59.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

static float softplus_59(float x) {
    return fmax(x, 0.0f) + porter_log1p(precise::exp(-fabs(x)));
}

// Multiplies a by the transpose of b, a thread an element.
// Fused on the input: times softplus of `side`, compress.
// Fused on the result: plus blend of `extra`, swiglu, accumulate.
// Launch a grid of 3, and blocks of 128.
kernel void gemm_swiglu_59(
        device const float* a [[buffer(0)]],
        device const float* b [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device const float* extra [[buffer(3)]],
        device const float* previous [[buffer(4)]],
        device const float* up [[buffer(5)]],
        device float* out [[buffer(6)]],
        constant int& rows [[buffer(7)]],
        constant int& cols [[buffer(8)]],
        constant int& inner [[buffer(9)]],
        constant float& alpha [[buffer(10)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int grid_threads = global_size.x;
    for (int flat = global_id.x; flat < rows * cols; flat += grid_threads) {
        const int col = flat % cols;
        const int row = flat / cols;
        float sum = 0.0f;
        for (int k = 0; k < inner; ++k) {
            float left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = softplus_59(side_value);
            left *= side_value;
            left = copysign(porter_log1p(fabs(left)), left);
            sum += left * b[col * inner + k];
        }
        sum *= alpha;
        float extra_value = extra[row * cols + col];
        const float previous_value = previous[row * cols + col];
        extra_value = previous_value + 0.625f * (extra_value - previous_value);
        sum += extra_value;
        const float up_value = up[row];
        sum = sum * up_value / (1.0f + fast::exp(-up_value));
        out[row * cols + col] += sum;
    }
}
