// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "gemm_tiled_soft_cap_37.kernels.h"
#include "gemm_tiled_soft_cap_37.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace gemm_tiled_soft_cap_37_kernels {

// Multiplies a by b, through shared tiles.
// Fused on the input: plus silu of `side`, snake, times arctan of `extra`.
// Fused on the result: square, product, soft_cap, skip connection.
// Launch a grid of ceil_div(cols, 16) x ceil_div(rows, 16), and blocks of 16 x 16.
static inline void gemm_tiled_soft_cap_37_block(porter::Block block, float* dst, const float* a,
                                                const float* b, const float* side, const float* extra,
                                                const float* multiplier, float alpha, float cap, int rows,
                                                int cols, int inner) {
    float a_tile[16][16];
    float b_tile[16][16];
    const int TILE = 16;
    float sum[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            sum[thread_row.first + x] = 0.0f;
        }
    }
    for (int first = 0; first < inner; first += TILE) {
        for (const porter::Row thread_row : block) {
            const int ty = thread_row.y;
            const int row = block.index.y * TILE + ty;
            float left[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                left[x] = 0.0f;
            }
            porter::Span inside = {0, thread_row.size};
            if (row < rows && inside.keep_below(first, inner)) {
                float extra_value = extra[row];
                extra_value = 0.63661977f * std::atan(extra_value);
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int tx = x;
                    const int k = first + tx;
                    left[x] = a[row * inner + k];
                    float side_value = side[row * inner + k];
                    side_value = side_value / (1.0f + porter_exp(-side_value));
                    left[x] += side_value;
                    left[x] = left[x] + std::sin(left[x]) * std::sin(left[x]);
                    left[x] *= extra_value;
                }
            }
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int tx = x;
                const int col = (int)(block.index.x * TILE) + x;
                a_tile[ty][tx] = left[x];
                b_tile[ty][tx] = first + ty < inner && col < cols ? b[(first + ty) * cols + col] : 0.0f;
            }
        }

        for (const porter::Row thread_row : block) {
            const int ty = thread_row.y;
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int tx = x;
                PORTER_UNROLL
                for (int j = 0; j < TILE; ++j) {
                    sum[thread_row.first + x] += a_tile[ty][j] * b_tile[j][tx];
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        const int ty = thread_row.y;
        const int row = block.index.y * TILE + ty;

        porter::Span inside = {0, thread_row.size};
        if (row < rows && inside.keep_below((int)(block.index.x * TILE), cols)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tx = x;
                const int col = (int)(block.index.x * TILE) + x;
                sum[thread_row.first + x] *= alpha;
                sum[thread_row.first + x] = 0.5f * sum[thread_row.first + x] * sum[thread_row.first + x];
                const float skip = sum[thread_row.first + x];
                sum[thread_row.first + x] *= multiplier[col];
                sum[thread_row.first + x] = cap * porter_tanh(sum[thread_row.first + x] / cap);
                sum[thread_row.first + x] += skip;
                dst[row * cols + col] = sum[thread_row.first + x];
            }
        }
    }
}

void gemm_tiled_soft_cap_37(const porter::Launch& launch, float* dst, const float* a, const float* b,
                            const float* side, const float* extra, const float* multiplier, float alpha,
                            float cap, int rows, int cols, int inner) {
    porter::run_grid<gemm_tiled_soft_cap_37_block>(launch, dst, a, b, side, extra, multiplier, alpha, cap,
                                                   rows, cols, inner);
}

}  // namespace gemm_tiled_soft_cap_37_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"gemm_tiled_soft_cap_37", porter::by_addresses<::gemm_tiled_soft_cap_37_kernels::gemm_tiled_soft_cap_37>},
    {nullptr, nullptr},
};
