// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "rms_norm_squared_error_34.kernels.h"
#include "rms_norm_squared_error_34.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace rms_norm_squared_error_34_kernels {

static inline float prepare_34(float x, float shift) {
    x = 0.5f * (x + std::sqrt(x * x + 4.0f));
    return std::fma(x, 0.75f, shift);
}

// Normalises each row to a root mean square of 1, a block a row.
// Fused on the input: squareplus, affine.
// Fused on the result: plus softsign of `side`, squared_error.
// Launch a grid of rows, and blocks of 128.
static inline void rms_norm_squared_error_34_block(porter::Block block, int cols, float shift,
                                                   const float* input, const float* side,
                                                   const float* expected, float* dst) {
    float level_parts[4];
    const int BLOCK = 128;
    const int row = block.index.x;
    float level[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            level[thread_row.first + x] = 0.0f;
        }
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += BLOCK) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                const float value = prepare_34(input[row * cols + col], shift);
                level[thread_row.first + x] += value * value;
            }
        }
    }
    for (int delta = 16; delta > 0; delta >>= 1) {
        float shuffled[THREAD_SLOTS];
        porter::shuffle_xor(block, shuffled, level, delta, 32);
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                level[thread_row.first + x] += shuffled[thread_row.first + x];
            }
        }
    }
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int tid = x;
            if (tid % 32 == 0) level_parts[tid / 32] = level[thread_row.first + x];
        }
    }

    for (const porter::Row thread_row : block) {
        float inverse[THREAD_SLOTS];
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            level[thread_row.first + x] = level_parts[0];
            PORTER_UNROLL
            for (int part = 1; part < BLOCK / 32; ++part) {
                level[thread_row.first + x] += level_parts[part];
            }
            inverse[x] = porter_rsqrt(level[thread_row.first + x] / cols + 1e-5f);
        }

        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += BLOCK) {
            float side_value = side[row];
            side_value = side_value / (1.0f + std::fabs(side_value));
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                float value = prepare_34(input[row * cols + col], shift) * inverse[x];
                value += side_value;
                const float expected_value = expected[row * cols + col];
                value = 0.25f * (value - expected_value) * (value - expected_value);
                dst[row * cols + col] = value;
            }
        }
    }
}

void rms_norm_squared_error_34(const porter::Launch& launch, int cols, float shift, const float* input,
                               const float* side, const float* expected, float* dst) {
    porter::run_grid<rms_norm_squared_error_34_block>(launch, cols, shift, input, side, expected, dst);
}

}  // namespace rms_norm_squared_error_34_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"rms_norm_squared_error_34", porter::by_addresses<::rms_norm_squared_error_34_kernels::rms_norm_squared_error_34>},
    {nullptr, nullptr},
};
