// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "hadamard_squareplus_21.kernels.h"
#include "hadamard_squareplus_21.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace hadamard_squareplus_21_kernels {

static inline float shrink_21(float x, float y) {
    return std::copysign(porter_fmax(std::fabs(x) - y, 0.0f), x);
}

// Takes the Walsh-Hadamard transform of each group of values, by exchanges between lanes.
// Fused on the input: scale, shrink.
// Fused on the result: normalise, centre, swiglu, squareplus, skip connection, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
static inline void hadamard_squareplus_21_block(porter::Block block, float* output, const float* input,
                                                const float* variance, const float* centre, const float* up,
                                                float scale, float lambda, float alpha, int rows) {
    const int GROUP = 16;
    float value[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int lane = (unsigned)x & 31;
            const int row = (block.index.x * block.size.x + x) >> 5;
            bool active = row < rows;  // the whole warp leaves together

            value[thread_row.first + x] = active ? input[row * 32 + lane] : 0.0f;
            if (active) {
                value[thread_row.first + x] *= scale;
                value[thread_row.first + x] = shrink_21(value[thread_row.first + x], lambda);
            }
        }
    }
    for (int bit = 1; bit < GROUP; bit <<= 1) {
        float offered[THREAD_SLOTS];
        float other[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                offered[thread_row.first + x] = active ? value[thread_row.first + x] : 0.0f;
            }
        }
        porter::shuffle_xor(block, other, offered, bit, 32);
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x & 31;
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                if (active) {
                    value[thread_row.first + x] = lane & bit
                                                  ? other[thread_row.first + x] - value[thread_row.first + x]
                                                  : other[thread_row.first + x] + value[thread_row.first + x];
                }
            }
        }
    }
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            const int lane = (unsigned)x & 31;
            const int row = (block.index.x * block.size.x + x) >> 5;
            bool active = row < rows;
            if (active) {
                value[thread_row.first + x] *= alpha;
                value[thread_row.first + x] *= porter_rsqrt(variance[row] + 1e-5f);
                value[thread_row.first + x] -= centre[row * 32 + lane];
                const float skip = value[thread_row.first + x];
                const float up_value = up[row * 32 + lane];
                value[thread_row.first + x] = value[thread_row.first + x] * up_value /
                                              (1.0f + porter_exp(-up_value));
                value[thread_row.first + x] = 0.5f *
                                              (value[thread_row.first + x] +
                                               std::sqrt(value[thread_row.first + x] *
                                                         value[thread_row.first + x] + 4.0f));
                value[thread_row.first + x] += skip;
                output[row * 32 + lane] += value[thread_row.first + x];
            }
        }
    }
}

void hadamard_squareplus_21(const porter::Launch& launch, float* output, const float* input,
                            const float* variance, const float* centre, const float* up, float scale,
                            float lambda, float alpha, int rows) {
    porter::run_grid<hadamard_squareplus_21_block>(launch, output, input, variance, centre, up, scale, lambda,
                                                   alpha, rows);
}

}  // namespace hadamard_squareplus_21_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"hadamard_squareplus_21", porter::by_addresses<::hadamard_squareplus_21_kernels::hadamard_squareplus_21>},
    {nullptr, nullptr},
};
