// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "scan_rows_scale_24.kernels.h"
#include "scan_rows_scale_24.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace scan_rows_scale_24_kernels {

static inline float prelu_24(float x, float y) {
    return porter_fmax(x, 0.0f) + y * porter_fmin(x, 0.0f);
}

// Scans each row of a matrix, a warp a row. A carry links the pieces of 32 columns.
// Fused on the input: magnitude, swiglu, prelu.
// Fused on the result: gain, scale.
// Launch a grid of ceil_div(rows, 4), and blocks of 128.
static inline void scan_rows_scale_24_block(porter::Block block, const float* input, const float* up,
                                            const float* slopes, const float* gain, float* output, int rows,
                                            int cols, float alpha, float scale) {
    float carry[THREAD_SLOTS];
    for (const porter::Row thread_row : block) {
        PORTER_SIMD
        for (int x = 0; x < thread_row.size; x++) {
            // the whole warp leaves together

            carry[thread_row.first + x] = 0.0f;
        }
    }
    for (int first = 0; first < cols; first += 32) {
        float running_sum[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x % 32;
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                const int col = first + lane;
                running_sum[thread_row.first + x] = 0.0f;
                if (active && col < cols) {
                    running_sum[thread_row.first + x] = input[row * cols + col];
                    running_sum[thread_row.first + x] = std::fabs(running_sum[thread_row.first + x]);
                    const float up_value = up[col];
                    running_sum[thread_row.first + x] =
                        running_sum[thread_row.first + x] * up_value / (1.0f + porter_exp(-up_value));
                    running_sum[thread_row.first + x] =
                        prelu_24(running_sum[thread_row.first + x], slopes[row * cols + col]);
                }
            }
        }
        for (int delta = 1; delta < 32; delta <<= 1) {
            float offered[THREAD_SLOTS];
            float below[THREAD_SLOTS];
            for (const porter::Row thread_row : block) {
                PORTER_SIMD
                for (int x = 0; x < thread_row.size; x++) {
                    const int row = (block.index.x * block.size.x + x) >> 5;
                    bool active = row < rows;
                    offered[thread_row.first + x] = active ? running_sum[thread_row.first + x] : 0.0f;
                }
            }
            porter::shuffle_up(block, below, offered, delta, 32);
            for (const porter::Row thread_row : block) {
                PORTER_SIMD
                for (int x = 0; x < thread_row.size; x++) {
                    const int lane = (unsigned)x % 32;
                    const int row = (block.index.x * block.size.x + x) >> 5;
                    bool active = row < rows;
                    if (active && lane >= delta) {
                        running_sum[thread_row.first + x] += below[thread_row.first + x];
                    }
                }
            }
        }
        float offered[THREAD_SLOTS];
        float shuffled[THREAD_SLOTS];
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                if (active) running_sum[thread_row.first + x] += carry[thread_row.first + x];
                offered[thread_row.first + x] = active ? running_sum[thread_row.first + x] : 0.0f;
            }
        }
        porter::shuffle(block, shuffled, offered, 31, 32);
        for (const porter::Row thread_row : block) {
            PORTER_SIMD
            for (int x = 0; x < thread_row.size; x++) {
                const int lane = (unsigned)x % 32;
                const int row = (block.index.x * block.size.x + x) >> 5;
                bool active = row < rows;
                const int col = first + lane;
                carry[thread_row.first + x] = shuffled[thread_row.first + x];
                if (active && col < cols) {
                    running_sum[thread_row.first + x] *= alpha;
                    running_sum[thread_row.first + x] *= gain[row * cols + col];
                    running_sum[thread_row.first + x] *= scale;
                    output[row * cols + col] = running_sum[thread_row.first + x];
                }
            }
        }
    }
}

void scan_rows_scale_24(const porter::Launch& launch, const float* input, const float* up,
                        const float* slopes, const float* gain, float* output, int rows, int cols,
                        float alpha, float scale) {
    porter::run_grid<scan_rows_scale_24_block>(launch, input, up, slopes, gain, output, rows, cols, alpha,
                                               scale);
}

}  // namespace scan_rows_scale_24_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"scan_rows_scale_24", porter::by_addresses<::scan_rows_scale_24_kernels::scan_rows_scale_24>},
    {nullptr, nullptr},
};
