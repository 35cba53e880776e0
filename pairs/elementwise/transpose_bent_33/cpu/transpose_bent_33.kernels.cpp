// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "transpose_bent_33.kernels.h"
#include "transpose_bent_33.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace transpose_bent_33_kernels {

static inline float bent_33(float x) {
    return x + 0.5f * x * x / (std::sqrt(x * x + 1.0f) + 1.0f);
}

// Transposes a matrix through a shared tile, so that reads and writes are both coalesced.
// Fused on the input: relu6, squareplus, square.
// Fused on the result: compress, bent.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 32), and blocks of 32 x 8.
static inline void transpose_bent_33_block(porter::Block block, float* dst, const float* input, int rows,
                                           int cols) {
    float tile[32][33];  // the extra column avoids bank conflicts
    const int TILE = 32;
    const int STEP = 8;
    for (const porter::Row thread_row : block) {
        for (int y = thread_row.y; y < TILE; y += STEP) {
            const int row = block.index.y * TILE + y;
            porter::Span inside = {0, thread_row.size};
            if (row < rows && inside.keep_below((int)(block.index.x * TILE), cols)) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int col = (int)(block.index.x * TILE) + x;
                    float value = input[row * cols + col];
                    value = porter_fmin(porter_fmax(value, 0.0f), 6.0f);
                    value = 0.5f * (value + std::sqrt(value * value + 4.0f));
                    value = 0.5f * value * value;
                    tile[y][x] = value;
                }
            }
        }
    }

    for (const porter::Row thread_row : block) {
        for (int y = thread_row.y; y < TILE; y += STEP) {
            const int col = block.index.x * TILE + y;
            porter::Span inside = {0, thread_row.size};
            if (inside.keep_below((int)(block.index.y * TILE), rows) && col < cols) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    const int row = (int)(block.index.y * TILE) + x;
                    float value = tile[x][y];
                    value = std::copysign(std::log1p(std::fabs(value)), value);
                    value = bent_33(value);
                    dst[col * rows + row] = value;
                }
            }
        }
    }
}

void transpose_bent_33(const porter::Launch& launch, float* dst, const float* input, int rows, int cols) {
    porter::run_grid<transpose_bent_33_block>(launch, dst, input, rows, cols);
}

}  // namespace transpose_bent_33_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"transpose_bent_33", porter::by_addresses<::transpose_bent_33_kernels::transpose_bent_33>},
    {nullptr, nullptr},
};
