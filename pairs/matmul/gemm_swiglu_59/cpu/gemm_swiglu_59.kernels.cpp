// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "gemm_swiglu_59.kernels.h"
#include "gemm_swiglu_59.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace gemm_swiglu_59_kernels {

static inline float softplus_59(float x) {
    return porter_fmax(x, 0.0f) + std::log1p(porter_exp(-std::fabs(x)));
}

// Multiplies a by the transpose of b, a thread an element.
// Fused on the input: times softplus of `side`, compress.
// Fused on the result: plus blend of `extra`, swiglu, accumulate.
// Launch a grid of 3, and blocks of 128.
static inline void gemm_swiglu_59_block(porter::Block block, const float* a, const float* b,
                                        const float* side, const float* extra, const float* previous,
                                        const float* up, float* out, int rows, int cols, int inner,
                                        float alpha) {
    const int grid_threads = block.grid.x * block.size.x;
    for (const porter::Row thread_row : block) {
        for (int x = 0; x < thread_row.size; x++) {
            for (int first_flat = block.index.x * block.size.x; first_flat + x < rows * cols;
                 first_flat += grid_threads) {
                int flat = first_flat + x;
                const int col = flat % cols;
                const int row = flat / cols;
                float sum = 0.0f;
                for (int k = 0; k < inner; ++k) {
                    float left = a[row * inner + k];
                    float side_value = side[row * inner + k];
                    side_value = softplus_59(side_value);
                    left *= side_value;
                    left = std::copysign(std::log1p(std::fabs(left)), left);
                    sum += left * b[col * inner + k];
                }
                sum *= alpha;
                float extra_value = extra[row * cols + col];
                const float previous_value = previous[row * cols + col];
                extra_value = previous_value + 0.625f * (extra_value - previous_value);
                sum += extra_value;
                const float up_value = up[row];
                sum = sum * up_value / (1.0f + porter_exp(-up_value));
                out[row * cols + col] += sum;
            }
        }
    }
}

void gemm_swiglu_59(const porter::Launch& launch, const float* a, const float* b, const float* side,
                    const float* extra, const float* previous, const float* up, float* out, int rows,
                    int cols, int inner, float alpha) {
    porter::run_grid<gemm_swiglu_59_block>(launch, a, b, side, extra, previous, up, out, rows, cols, inner,
                                           alpha);
}

}  // namespace gemm_swiglu_59_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"gemm_swiglu_59", porter::by_addresses<::gemm_swiglu_59_kernels::gemm_swiglu_59>},
    {nullptr, nullptr},
};
