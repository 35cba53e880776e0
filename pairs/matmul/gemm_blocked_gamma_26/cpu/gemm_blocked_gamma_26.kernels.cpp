// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "gemm_blocked_gamma_26.kernels.h"
#include "gemm_blocked_gamma_26.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace gemm_blocked_gamma_26_kernels {

static inline float transform_26(float x, float lambda, float cap) {
    x = std::copysign(porter_fmax(std::fabs(x) - lambda, 0.0f), x);
    return cap * porter_tanh(x / cap);
}

// Multiplies a by b. Each thread keeps a patch of the product in registers, and adds outer products
// to it.
// Fused on the input: shrink, soft_cap.
// Fused on the result: gaussian, gamma.
// Launch a grid of ceil_div(patch_cols, 32) x ceil_div(patch_rows, 4), and blocks of 32 x 4.
static inline void gemm_blocked_gamma_26_block(porter::Block block, float* dst, const float* a,
                                               const float* b, float lambda, float cap, float alpha,
                                               float exponent, int rows, int cols, int inner, int patch_rows,
                                               int patch_cols) {
    const int PATCH_Y = 4;
    const int PATCH_X = 2;
    for (const porter::Row thread_row : block) {
        const int py = block.index.y * block.size.y + thread_row.y;
        porter::Span inside = {0, thread_row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), patch_cols) && py < patch_rows) {
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int px = block.index.x * block.size.x + thread_x;
                float sums[4][2] = {};
                for (int k = 0; k < inner; ++k) {
                    float right[2];
                    for (int x = 0; x < PATCH_X; ++x) {
                        right[x] = b[k * cols + porter_min_int(px * PATCH_X + x, cols - 1)];
                    }
                    for (int y = 0; y < PATCH_Y; ++y) {
                        const int row = porter_min_int(py * PATCH_Y + y, rows - 1);
                        const float left = transform_26(a[row * inner + k], lambda, cap);
                        for (int x = 0; x < PATCH_X; ++x) {
                            sums[y][x] += left * right[x];
                        }
                    }
                }
                for (int y = 0; y < PATCH_Y; ++y) {
                    for (int x = 0; x < PATCH_X; ++x) {
                        const int row = py * PATCH_Y + y;
                        const int col = px * PATCH_X + x;
                        if (row < rows) {
                            if (col < cols) {
                                float sum = sums[y][x];
                                sum *= alpha;
                                sum = porter_exp(-0.25f * sum * sum);
                                sum = std::pow(sum + 0.125f, exponent);
                                dst[row * cols + col] = sum;
                            }
                        }
                    }
                }
            }
        }
    }
}

void gemm_blocked_gamma_26(const porter::Launch& launch, float* dst, const float* a, const float* b,
                           float lambda, float cap, float alpha, float exponent, int rows, int cols,
                           int inner, int patch_rows, int patch_cols) {
    porter::run_grid<gemm_blocked_gamma_26_block>(launch, dst, a, b, lambda, cap, alpha, exponent, rows, cols,
                                                  inner, patch_rows, patch_cols);
}

}  // namespace gemm_blocked_gamma_26_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"gemm_blocked_gamma_26", porter::by_addresses<::gemm_blocked_gamma_26_kernels::gemm_blocked_gamma_26>},
    {nullptr, nullptr},
};
