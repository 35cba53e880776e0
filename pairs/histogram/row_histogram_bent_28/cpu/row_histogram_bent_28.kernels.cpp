// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "row_histogram_bent_28.kernels.h"
#include "row_histogram_bent_28.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace row_histogram_bent_28_kernels {

static inline float bent_28(float x) {
    return x + 0.5f * x * x / (std::sqrt(x * x + 1.0f) + 1.0f);
}

// Makes a histogram of each row, with bins between sorted edges, and scales it to a density.
// Fused on the result: decay, plus isru of `side`, mish, scale, bent.
// Launch a grid of rows, and blocks of 96.
static inline void row_histogram_bent_28_block(porter::Block block, float* dst, const float* input,
                                               const float* edges, const float* side, float scale, int cols) {
    int counts[8];
    const int BINS = 8;
    const int row = block.index.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        if (inside.keep_below(0u, (unsigned)BINS)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                counts[x] = 0;
            }
        }
    }

    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += block.size.x) {
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                const float value = input[row * cols + col];
                int low = 0;
                int high = BINS - 1;
                while (low < high) {
                    const int middle = (low + high) / 2;
                    if (value < edges[middle]) {
                        high = middle;
                    } else {
                        low = middle + 1;
                    }
                }
                porter_atomic_add_shared(&counts[low], 1);
            }
        }
    }

    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        if (inside.keep_below(0, BINS)) {
            float side_value = side[row];
            side_value *= porter_rsqrt(1.0f + side_value * side_value);
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int bin = x;
                float density = (float)(counts[bin] * BINS) / cols;
                density = porter_exp2(-density);
                density += side_value;
                density *= porter_tanh(std::log1p(porter_exp(density)));
                density *= scale;
                density = bent_28(density);
                dst[row * BINS + bin] = density;
            }
        }
    }
}

void row_histogram_bent_28(const porter::Launch& launch, float* dst, const float* input, const float* edges,
                           const float* side, float scale, int cols) {
    porter::run_grid<row_histogram_bent_28_block>(launch, dst, input, edges, side, scale, cols);
}

}  // namespace row_histogram_bent_28_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"row_histogram_bent_28", porter::by_addresses<::row_histogram_bent_28_kernels::row_histogram_bent_28>},
    {nullptr, nullptr},
};
