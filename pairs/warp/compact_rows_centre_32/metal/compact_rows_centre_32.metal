// Metal 3.1, to be compiled with fast math off. compact_rows_centre_32.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// A bit for each lane in which the predicate holds.
static uint porter_ballot(bool predicate) { return (uint)(simd_vote::vote_t)simd_ballot(predicate); }

// Near zero, by Taylor's series.
static float porter_expm1(float x) {
    if (!(fabs(x) < 1)) return precise::exp(x) - 1;
    float series = 1;
    for (int k = 11; k > 2; --k) series = fma(series, x * (1.0f / k), 1.0f);
    return x == 0 ? x : fma(x * x, series / 2, x);
}

// Packs the chosen values of each row to its front, a warp a row. A ballot gives each its place.
// Fused on the input: plus elu of `side`, gate, centre.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
kernel void compact_rows_centre_32(
        device const float* input [[buffer(0)]],
        device const float* bars [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device const float* gate [[buffer(3)]],
        device const float* centre [[buffer(4)]],
        device float* packed [[buffer(5)]],
        device int* lengths [[buffer(6)]],
        constant int& rows [[buffer(7)]],
        constant int& cols [[buffer(8)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]]) {
    const int lane = local_id.x & 31;
    const int row = global_id.x >> 5;
    bool active = row < rows;  // the whole warp leaves together

    int length = 0;
    for (int first = 0; first < cols; first += 32) {
        const int col = first + lane;
        const bool is_chosen = active && col < cols && input[row * cols + col] > bars[row];
        const uint votes = porter_ballot(active && is_chosen);
        if (active) {
            if (is_chosen) {
                float value = input[row * cols + col];
                float side_value = side[row * cols + col];
                side_value = side_value > 0.0f ? side_value : porter_expm1(side_value);
                value += side_value;
                value = value / (1.0f + precise::exp(-gate[row * cols + col]));
                value -= centre[col];
                packed[row * cols + length + (int)popcount(votes & ((1u << lane) - 1u))] = value;
            }
            length += (int)popcount(votes);
        }
    }
    if (active && lane == 0) lengths[row] = length;
}
