#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

int mirror_36(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Reduces a window around each cell, from a shared tile with a halo. The edges are mirrored.
// Fused on the input: gain, times scale of `side`, gate, skip connection.
// Fused on the result: centre, huber, normalise, accumulate.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 4), and blocks of 8 x 4.
void window_2d_normalise_36_kernel(sycl::nd_item<3> item, porter::Local tile_memory,
        int height, int width, float scale, float alpha, float beta, const float* field,
        const float* gain, const float* side, const float* gate,
        const float* centre, const float* variance, float* dst) {
    const int TILE_X = 8;
    const int TILE_Y = 4;
    const int RADIUS = 1;
    auto& tile = porter::local_as<float[TILE_Y + 2 * RADIUS][TILE_X + 2 * RADIUS]>(tile_memory);
    const int x0 = item.get_group(2) * TILE_X, y0 = item.get_group(1) * TILE_Y;

    for (int ty = item.get_local_id(1); ty < sycl::min(TILE_Y, height - y0) + 2 * RADIUS; ty += TILE_Y) {
        for (int tx = item.get_local_id(2); tx < sycl::min(TILE_X, width - x0) + 2 * RADIUS; tx += TILE_X) {
            const int y = mirror_36(y0 + ty - RADIUS, height);
            const int x = mirror_36(x0 + tx - RADIUS, width);
            float value = field[y * width + x];
            const float skip = value;
            value *= gain[x];
            float side_value = side[y * width + x];
            side_value *= scale;
            value *= side_value;
            value = value / (1.0f + sycl::exp(-gate[y]));
            value += skip;
            tile[ty][tx] = value;
        }
    }
    sycl::group_barrier(item.get_group());

    const int x = x0 + item.get_local_id(2), y = y0 + item.get_local_id(1);
    if (x < width && y < height) {
        float window_sum = 0.0f;
        for (int dy = 0; dy <= 2 * RADIUS; ++dy) {
            for (int dx = 0; dx <= 2 * RADIUS; ++dx) {
                window_sum += tile[unsigned(item.get_local_id(1)) + dy][unsigned(item.get_local_id(2)) + dx];
            }
        }
        window_sum *= alpha;
        window_sum -= centre[y * width + x];
        window_sum = sycl::fabs(window_sum) < 1.0f ? 0.5f * window_sum * window_sum : sycl::fabs(window_sum) - 0.5f;
        window_sum *= sycl::rsqrt(variance[y] + 1e-5f);
        dst[y * width + x] = window_sum + beta * dst[y * width + x];
    }
}

void window_2d_normalise_36(porter::Launch launch,
        int height, int width, float scale, float alpha, float beta, const float* field,
        const float* gain, const float* side, const float* gate,
        const float* centre, const float* variance, float* dst) {
    launch.submit(porter::kernel(__func__, height, width, scale, alpha, beta, field, gain, side, gate, centre,
            variance, dst), [&](sycl::handler& handler) {
        const int TILE_X = 8;
        const int TILE_Y = 4;
        const int RADIUS = 1;
        auto tile_memory = porter::local_bytes(handler, sizeof(float[TILE_Y + 2 * RADIUS][TILE_X + 2 * RADIUS]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            window_2d_normalise_36_kernel(item, tile_memory, height, width, scale, alpha, beta, field, gain,
                    side, gate, centre, variance, dst);
        });
    });
}
