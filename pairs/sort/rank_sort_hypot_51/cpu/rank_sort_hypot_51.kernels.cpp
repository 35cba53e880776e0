// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "rank_sort_hypot_51.kernels.h"
#include "rank_sort_hypot_51.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace rank_sort_hypot_51_kernels {

// Sorts each row's values by their keys, stably: an element's place is the number that go before
// it.
// Fused on the result: times swiglu of `side`, square, squareplus, hypot, skip connection.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 4), and blocks of 32 x 4.
static inline void rank_sort_hypot_51_block(porter::Block block, const float* keys, const float* values,
                                            const float* side, const float* up, const float* imaginary,
                                            float* out, int rows, int cols) {
    for (const porter::Row thread_row : block) {
        const int row = block.index.y * block.size.y + thread_row.y;
        porter::Span inside = {0, thread_row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), cols) && row < rows) {
            float key[THREAD_SLOTS];
            int rank[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int col = (int)(block.index.x * block.size.x) + x;

                key[x] = keys[row * cols + col];
                rank[x] = 0;
            }
            for (int other = 0; other < cols; ++other) {
                const float rival = keys[row * cols + other];
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int col = block.index.x * block.size.x + x;
                    if (rival < key[x] || (rival == key[x] && other < col)) ++rank[x];
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int col = (int)(block.index.x * block.size.x) + x;
                float value = values[row * cols + col];
                float side_value = side[row * cols + rank[x]];
                const float up_value = up[row * cols + rank[x]];
                side_value = side_value * up_value / (1.0f + porter_exp(-up_value));
                value *= side_value;
                const float skip = value;
                value = 0.5f * value * value;
                value = 0.5f * (value + std::sqrt(value * value + 4.0f));
                value = std::hypot(value, imaginary[row * cols + rank[x]]);
                value += skip;
                out[row * cols + rank[x]] = value;
            }
        }
    }
}

void rank_sort_hypot_51(const porter::Launch& launch, const float* keys, const float* values,
                        const float* side, const float* up, const float* imaginary, float* out, int rows,
                        int cols) {
    porter::run_grid<rank_sort_hypot_51_block>(launch, keys, values, side, up, imaginary, out, rows, cols);
}

}  // namespace rank_sort_hypot_51_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"rank_sort_hypot_51", porter::by_addresses<::rank_sort_hypot_51_kernels::rank_sort_hypot_51>},
    {nullptr, nullptr},
};
