// Metal 3.1, to be compiled with fast math off. rank_sort_hypot_51.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float porter_hypot(float x, float y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    float larger = fmax(fabs(x), fabs(y));
    float scale = larger > 0x1p60f ? 0x1p-70f : larger < 0x1p-50f ? 0x1p90f : 1.0f;
    x *= scale, y *= scale;
    return precise::sqrt(fma(x, x, y * y)) / scale;
}

// Sorts each row's values by their keys, stably: an element's place is the number that go before
// it.
// Fused on the result: times swiglu of `side`, square, squareplus, hypot, skip connection.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 4), and blocks of 32 x 4.
kernel void rank_sort_hypot_51(
        device const float* keys [[buffer(0)]],
        device const float* values [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device const float* up [[buffer(3)]],
        device const float* imaginary_ [[buffer(4)]],
        device float* out [[buffer(5)]],
        constant int& rows [[buffer(6)]],
        constant int& cols [[buffer(7)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int col = global_id.x;
    const int row = global_id.y;
    if (col >= cols || row >= rows) return;

    const float key = keys[row * cols + col];
    int rank = 0;
    for (int other = 0; other < cols; ++other) {
        const float rival = keys[row * cols + other];
        if (rival < key || (rival == key && other < col)) ++rank;
    }
    float value = values[row * cols + col];
    float side_value = side[row * cols + rank];
    const float up_value = up[row * cols + rank];
    side_value = side_value * up_value / (1.0f + fast::exp(-up_value));
    value *= side_value;
    const float skip = value;
    value = 0.5f * value * value;
    value = 0.5f * (value + precise::sqrt(value * value + 4.0f));
    value = porter_hypot(value, imaginary_[row * cols + rank]);
    value += skip;
    out[row * cols + rank] = value;
}
