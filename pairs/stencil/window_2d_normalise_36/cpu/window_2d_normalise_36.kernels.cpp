// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "window_2d_normalise_36.kernels.h"
#include "window_2d_normalise_36.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace window_2d_normalise_36_kernels {

static inline int mirror_36(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Reduces a window around each cell, from a shared tile with a halo. The edges are mirrored.
// Fused on the input: gain, times scale of `side`, gate, skip connection.
// Fused on the result: centre, huber, normalise, accumulate.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 4), and blocks of 8 x 4.
static inline void window_2d_normalise_36_block(porter::Block block, int height, int width, float scale,
                                                float alpha, float beta, const float* field,
                                                const float* gain, const float* side, const float* gate,
                                                const float* centre, const float* variance, float* dst) {
    float tile[6][10];
    const int TILE_X = 8;
    const int TILE_Y = 4;
    const int RADIUS = 1;
    const int x0 = block.index.x * TILE_X;
    const int y0 = block.index.y * TILE_Y;
    for (const porter::Row row : block) {
        for (int ty = row.y; ty < porter_min_int(TILE_Y, height - y0) + 2 * RADIUS; ty += TILE_Y) {
            porter::Span inside = {0, row.size};
            for (int first_tx = 0;
                 inside.keep_below(first_tx, porter_min_int(TILE_X, width - x0) + 2 * RADIUS);
                 first_tx += TILE_X) {
                const int y = mirror_36(y0 + ty - RADIUS, height);
                PORTER_SIMD
                for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                    int tx = first_tx + thread_x;
                    const int x = mirror_36(x0 + tx - RADIUS, width);
                    float value = field[y * width + x];
                    const float skip = value;
                    value *= gain[x];
                    float side_value = side[y * width + x];
                    side_value *= scale;
                    value *= side_value;
                    value = value / (1.0f + porter_exp(-gate[y]));
                    value += skip;
                    tile[ty][tx] = value;
                }
            }
        }
    }

    for (const porter::Row row : block) {
        const int y = y0 + row.y;

        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(unsigned)x0, width) && y < height) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int x = (int)(unsigned)x0 + thread_x;
                float window_sum = 0.0f;
                PORTER_UNROLL
                for (int dy = 0; dy <= 2 * RADIUS; ++dy) {
                    PORTER_UNROLL
                    for (int dx = 0; dx <= 2 * RADIUS; ++dx) {
                        window_sum += tile[row.y + dy][porter::index((unsigned)thread_x + dx, thread_x)];
                    }
                }
                window_sum *= alpha;
                window_sum -= centre[y * width + x];
                window_sum = std::fabs(window_sum) < 1.0f ? 0.5f * window_sum * window_sum
                             : std::fabs(window_sum) - 0.5f;
                window_sum *= porter_rsqrt(variance[y] + 1e-5f);
                dst[y * width + x] = window_sum + beta * dst[y * width + x];
            }
        }
    }
}

void window_2d_normalise_36(const porter::Launch& launch, int height, int width, float scale, float alpha,
                            float beta, const float* field, const float* gain, const float* side,
                            const float* gate, const float* centre, const float* variance, float* dst) {
    porter::run_grid<window_2d_normalise_36_block>(launch, height, width, scale, alpha, beta, field, gain,
                                                   side, gate, centre, variance, dst);
}

}  // namespace window_2d_normalise_36_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"window_2d_normalise_36", porter::by_addresses<::window_2d_normalise_36_kernels::window_2d_normalise_36>},
    {nullptr, nullptr},
};
