// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "diffuse_blend_25.kernels.h"
#include "diffuse_blend_25.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace diffuse_blend_25_kernels {

// Takes several steps of diffusion in shared memory. Tiles overlap, since each step spoils a cell
// at each end.
// Fused on the input: magnitude, gamma, lorentz.
// Fused on the result: plus compress of `side`, squared_error, gain, blend, accumulate.
// Launch a grid of ceil_div(n, 64 - 2 * 3), and blocks of 64.
static inline void diffuse_blend_25_block(porter::Block block, const float* input, const float* side,
                                          const float* expected, const float* gain, const float* previous,
                                          float* saved, float* dst, float exponent, float beta, int n) {
    float cells[64];
    const int BLOCK = 64;
    const int STEPS = 3;
    float heat[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            heat[row.first + x] = 0.0f;
        }
        porter::Span inside = {0, row.size};
        if (inside.keep_from((int)block.index.x * (BLOCK - 2 * STEPS) - STEPS, 0) &&
            inside.keep_below((int)block.index.x * (BLOCK - 2 * STEPS) - STEPS, n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)block.index.x * (BLOCK - 2 * STEPS) + tid - STEPS;
                heat[row.first + x] = input[i];
                heat[row.first + x] = std::fabs(heat[row.first + x]);
                heat[row.first + x] = std::pow(heat[row.first + x] + 0.125f, exponent);
                heat[row.first + x] = 1.0f / (1.0f + heat[row.first + x] * heat[row.first + x]);
            }
        }
    }
    for (int step = 0; step < STEPS; ++step) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                cells[tid] = heat[row.first + x];
            }
        }

        for (const porter::Row row : block) {
            porter::Span inside = {0, row.size};
            if (inside.keep_from((int)block.index.x * (BLOCK - 2 * STEPS) - STEPS, 0) &&
                inside.keep_below((int)block.index.x * (BLOCK - 2 * STEPS) - STEPS, n) &&
                inside.keep_above(0, 0) && inside.keep_below(0, BLOCK - 1)) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int tid = x;
                    heat[row.first + x] += (cells[tid - 1] - 2.0f * heat[row.first + x] + cells[tid + 1]) /
                                           5.0f;
                }
            }
        }
    }
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_from((int)block.index.x * (BLOCK - 2 * STEPS) - STEPS, 0) &&
            inside.keep_below((int)block.index.x * (BLOCK - 2 * STEPS) - STEPS, n) &&
            inside.keep_from(0, STEPS) && inside.keep_below(0, BLOCK - STEPS)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int tid = x;
                const int i = (int)block.index.x * (BLOCK - 2 * STEPS) + tid - STEPS;
                float side_value = side[i];
                side_value = std::copysign(std::log1p(std::fabs(side_value)), side_value);
                heat[row.first + x] += side_value;
                const float expected_value = expected[i];
                heat[row.first + x] = 0.25f * (heat[row.first + x] - expected_value) *
                                      (heat[row.first + x] - expected_value);
                heat[row.first + x] *= gain[i];
                saved[i] = heat[row.first + x];  // for a later pass
                const float previous_value = previous[i];
                heat[row.first + x] = previous_value + 0.625f * (heat[row.first + x] - previous_value);
                dst[i] = heat[row.first + x] + beta * dst[i];
            }
        }
    }
}

void diffuse_blend_25(const porter::Launch& launch, const float* input, const float* side,
                      const float* expected, const float* gain, const float* previous, float* saved,
                      float* dst, float exponent, float beta, int n) {
    porter::run_grid<diffuse_blend_25_block>(launch, input, side, expected, gain, previous, saved, dst,
                                             exponent, beta, n);
}

}  // namespace diffuse_blend_25_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"diffuse_blend_25", porter::by_addresses<::diffuse_blend_25_kernels::diffuse_blend_25>},
    {nullptr, nullptr},
};
