// Metal 3.1, to be compiled with fast math off. window_2d_normalise_36.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static int mirror_36(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Reduces a window around each cell, from a shared tile with a halo. The edges are mirrored.
// Fused on the input: gain, times scale of `side`, gate, skip connection.
// Fused on the result: centre, huber, normalise, accumulate.
// Launch a grid of ceil_div(width, 8) x ceil_div(height, 4), and blocks of 8 x 4.
kernel void window_2d_normalise_36(
        constant int& height [[buffer(0)]],
        constant int& width [[buffer(1)]],
        constant float& scale [[buffer(2)]],
        constant float& alpha [[buffer(3)]],
        constant float& beta [[buffer(4)]],
        device const float* field [[buffer(5)]],
        device const float* gain [[buffer(6)]],
        device const float* side [[buffer(7)]],
        device const float* gate [[buffer(8)]],
        device const float* centre [[buffer(9)]],
        device const float* variance [[buffer(10)]],
        device float* dst [[buffer(11)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int TILE_X = 8;
    const int TILE_Y = 4;
    const int RADIUS = 1;
    threadgroup float tile[6][10];
    const int x0 = group_id.x * TILE_X;
    const int y0 = group_id.y * TILE_Y;

    for (int ty = local_id.y; ty < min(TILE_Y, height - y0) + 2 * RADIUS; ty += TILE_Y) {
        for (int tx = local_id.x; tx < min(TILE_X, width - x0) + 2 * RADIUS; tx += TILE_X) {
            const int y = mirror_36(y0 + ty - RADIUS, height);
            const int x = mirror_36(x0 + tx - RADIUS, width);
            float value = field[y * width + x];
            const float skip = value;
            value *= gain[x];
            float side_value = side[y * width + x];
            side_value *= scale;
            value *= side_value;
            value = value / (1.0f + precise::exp(-gate[y]));
            value += skip;
            tile[ty][tx] = value;
        }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    const int x = x0 + local_id.x;
    const int y = y0 + local_id.y;
    if (x < width && y < height) {
        float window_sum = 0.0f;
        for (int dy = 0; dy <= 2 * RADIUS; ++dy) {
            for (int dx = 0; dx <= 2 * RADIUS; ++dx) {
                window_sum += tile[local_id.y + dy][local_id.x + dx];
            }
        }
        window_sum *= alpha;
        window_sum -= centre[y * width + x];
        window_sum = fabs(window_sum) < 1.0f ? 0.5f * window_sum * window_sum : fabs(window_sum) - 0.5f;
        window_sum *= precise::rsqrt(variance[y] + 1e-5f);
        dst[y * width + x] = window_sum + beta * dst[y * width + x];
    }
}
