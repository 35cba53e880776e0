#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float softplus_59(float x) {
    return sycl::fmax(x, 0.0f) + sycl::log1p(sycl::exp(-sycl::fabs(x)));
}

// Multiplies a by the transpose of b, a thread an element.
// Fused on the input: times softplus of `side`, compress.
// Fused on the result: plus blend of `extra`, swiglu, accumulate.
// Launch a grid of 3, and blocks of 128.
void gemm_swiglu_59_kernel(sycl::nd_item<3> item,
        const float* a, const float* b, const float* side, const float* extra,
        const float* previous, const float* up, float* out, int rows, int cols,
        int inner, float alpha) {
    const int grid_threads = item.get_global_range(2);
    for (int flat = item.get_global_id(2); flat < rows * cols; flat += grid_threads) {
        const int col = flat % cols;
        const int row = flat / cols;
        float sum = 0.0f;
        for (int k = 0; k < inner; ++k) {
            float left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = softplus_59(side_value);
            left *= side_value;
            left = sycl::copysign(sycl::log1p(sycl::fabs(left)), left);
            sum += left * b[col * inner + k];
        }
        sum *= alpha;
        float extra_value = extra[row * cols + col];
        const float previous_value = previous[row * cols + col];
        extra_value = previous_value + 0.625f * (extra_value - previous_value);
        sum += extra_value;
        const float up_value = up[row];
        sum = sum * up_value / (1.0f + sycl::exp(-up_value));
        out[row * cols + col] += sum;
    }
}

void gemm_swiglu_59(porter::Launch launch,
        const float* a, const float* b, const float* side, const float* extra,
        const float* previous, const float* up, float* out, int rows, int cols,
        int inner, float alpha) {
    launch.submit(porter::kernel(__func__, a, b, side, extra, previous, up, out, rows, cols, inner,
            alpha), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            gemm_swiglu_59_kernel(item, a, b, side, extra, previous, up, out, rows, cols, inner, alpha);
        });
    });
}
