// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "gemv_48.kernels.h"
#include "gemv_48.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace gemv_48_kernels {

// Multiplies a matrix by a vector, a warp a row.
// Fused on the input: elu, times softplus of `side`.
// Fused on the result: times huber of `extra`, plus snake of `aux`, plus isru of `side2`.
// Launch a grid of 2, and blocks of 128.
static inline void gemv_48_block(porter::Block block, const float* matrix, const float* vector,
                                 const float* side, const float* extra, const float* aux, const float* side2,
                                 float* saved, float* output, int rows, int cols, float alpha) {
    const int block_warps = block.size.x / 32;
    bool looping[THREAD_SLOTS];
    int row[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            looping[thread_row.first + x] = true;
            row[thread_row.first + x] = block.index.x * block_warps + (unsigned)x / 32;
        }
    }
    for (;;) {
        bool vote[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                vote[thread_row.first + x] = looping[thread_row.first + x] = looping[thread_row.first + x] &&
                                                 row[thread_row.first + x] < rows;
            }
        }
        bool outcome = porter::block_any(block, vote);
        bool vote_2 = outcome;
        if (!vote_2) break;
        float sum[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x & 31;
                sum[thread_row.first + x] = 0.0f;
                if (looping[thread_row.first + x]) {
                    for (int col = lane; col < cols; col += 32) {
                        float value = vector[col];
                        value = value > 0.0f ? value : std::expm1(value);
                        float side_value = side[col];
                        side_value = porter_fmax(side_value, 0.0f) +
                                     std::log1p(porter_exp(-std::fabs(side_value)));
                        value *= side_value;
                        sum[thread_row.first + x] += matrix[row[thread_row.first + x] * cols + col] * value;
                    }
                }
            }
        }
        for (int delta = 16; delta > 0; delta >>= 1) {
            float offered[THREAD_SLOTS];
            float shuffled[THREAD_SLOTS];
            for (const porter::Row thread_row : block) {
                PORTER_SIMD
                for (int x = 0; x < thread_row.size; x++) {
                    offered[thread_row.first + x] = looping[thread_row.first + x] ? sum[thread_row.first + x]
                                                    : 0.0f;
                }
            }
            porter::shuffle_xor(block, shuffled, offered, delta, 32);
            for (const porter::Row thread_row : block) {
                PORTER_SIMD
                for (int x = 0; x < thread_row.size; x++) {
                    sum[thread_row.first + x] += shuffled[thread_row.first + x];
                }
            }
        }
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x & 31;
                if (looping[thread_row.first + x] && lane == 0) {
                    sum[thread_row.first + x] *= alpha;
                    float extra_value = extra[row[thread_row.first + x]];
                    extra_value = std::fabs(extra_value) < 1.0f ? 0.5f * extra_value * extra_value
                                  : std::fabs(extra_value) - 0.5f;
                    sum[thread_row.first + x] *= extra_value;
                    saved[row[thread_row.first + x]] = sum[thread_row.first + x];  // for a later pass
                    float aux_value = aux[row[thread_row.first + x]];
                    aux_value = aux_value + std::sin(aux_value) * std::sin(aux_value);
                    sum[thread_row.first + x] += aux_value;
                    float side2_value = side2[row[thread_row.first + x]];
                    side2_value *= porter_rsqrt(1.0f + side2_value * side2_value);
                    sum[thread_row.first + x] += side2_value;
                    output[row[thread_row.first + x]] = sum[thread_row.first + x];
                }
                row[thread_row.first + x] += block.grid.x * block_warps;
            }
        }
    }
}

void gemv_48(const porter::Launch& launch, const float* matrix, const float* vector, const float* side,
             const float* extra, const float* aux, const float* side2, float* saved, float* output, int rows,
             int cols, float alpha) {
    porter::run_grid<gemv_48_block>(launch, matrix, vector, side, extra, aux, side2, saved, output, rows,
                                    cols, alpha);
}

}  // namespace gemv_48_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"gemv_48", porter::by_addresses<::gemv_48_kernels::gemv_48>},
    {nullptr, nullptr},
};
