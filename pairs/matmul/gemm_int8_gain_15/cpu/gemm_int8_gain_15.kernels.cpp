// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "gemm_int8_gain_15.kernels.h"
#include "gemm_int8_gain_15.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace gemm_int8_gain_15_kernels {

static inline float gelu_15(float x) {
    return 0.5f * x * (1.0f + std::erf(x * 0.70710678f));
}

// Multiplies activations by weights of 8 bits, which are packed into words and have a scale for
// each column.
// Fused on the input: silu, square, blend.
// Fused on the result: plus gelu of `side`, flip, gain.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
static inline void gemm_int8_gain_15_block(porter::Block block, const unsigned* packed,
                                           const float* activations, const float* column_scales,
                                           const float* previous, const float* side, const uint8_t* negate,
                                           const float* gain, float* dst, int rows, int cols, int words,
                                           int inner, float alpha) {
    const int PER_WORD = 4;
    for (const porter::Row thread_row : block) {
        for (int row = block.index.y * block.size.y + thread_row.y; row < rows;
             row += block.grid.y * block.size.y) {
            porter::Span inside = {0, thread_row.size};
            for (int first_col = block.index.x * block.size.x; inside.keep_below(first_col, cols);
                 first_col += block.grid.x * block.size.x) {
                float sum[THREAD_SLOTS];
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    sum[x] = 0.0f;
                }
                for (int word = 0; word < words; ++word) {
                    PORTER_SIMD
                    for (int x = inside.begin; x < inside.end; x++) {
                        int col = first_col + x;
                        const unsigned codes = packed[word * cols + col];
                        PORTER_UNROLL
                        for (int j = 0; j < PER_WORD; ++j) {
                            const int k = word * PER_WORD + j;
                            const int weight = (int)((codes >> (8 * j)) & 255u) - 128;
                            float left = activations[row * inner + k];
                            left = left / (1.0f + porter_exp(-left));
                            left = 0.5f * left * left;
                            const float previous_value = previous[row * inner + k];
                            left = previous_value + 0.625f * (left - previous_value);
                            sum[x] += left * weight;
                        }
                    }
                }
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    int col = first_col + x;
                    sum[x] *= column_scales[col];
                    sum[x] *= alpha;
                    float side_value = side[row * cols + col];
                    side_value = gelu_15(side_value);
                    sum[x] += side_value;
                    sum[x] = negate[row * cols + col] ? -sum[x] : sum[x];
                    sum[x] *= gain[row * cols + col];
                    dst[row * cols + col] = sum[x];
                }
            }
        }
    }
}

void gemm_int8_gain_15(const porter::Launch& launch, const unsigned* packed, const float* activations,
                       const float* column_scales, const float* previous, const float* side,
                       const uint8_t* negate, const float* gain, float* dst, int rows, int cols, int words,
                       int inner, float alpha) {
    porter::run_grid<gemm_int8_gain_15_block>(launch, packed, activations, column_scales, previous, side,
                                              negate, gain, dst, rows, cols, words, inner, alpha);
}

}  // namespace gemm_int8_gain_15_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"gemm_int8_gain_15", porter::by_addresses<::gemm_int8_gain_15_kernels::gemm_int8_gain_15>},
    {nullptr, nullptr},
};
