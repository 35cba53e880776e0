// Metal 3.1, to be compiled with fast math off. hadamard_squareplus_21.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// A bit for each lane in which the predicate holds.
static uint porter_ballot(bool predicate) { return (uint)(simd_vote::vote_t)simd_ballot(predicate); }

// The value that lane `source` passes, or 0 if the last SIMD-group of a threadgroup has no such lane.
template <typename T>
static T porter_from_lane(T value, uint source) {
    T passed = simd_shuffle(value, (ushort)source);
    return (porter_ballot(true) >> source & 1) ? passed : T(0);
}
// simd_shuffle takes no 64-bit numbers.
static inline ulong porter_from_lane(ulong value, uint source) {
    return as_type<ulong>(porter_from_lane(as_type<uint2>(value), source));
}
static inline long porter_from_lane(long value, uint source) {
    return as_type<long>(porter_from_lane(as_type<uint2>(value), source));
}

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
template <typename T>
static T porter_shuffle_xor(T value, uint bits, uint lane, uint width = 32) {
    uint source = lane ^ (bits % 32);
    return porter_from_lane(value, source <= (lane | (width - 1)) ? source : lane);
}

static float shrink_21(float x, float y) {
    return copysign(fmax(fabs(x) - y, 0.0f), x);
}

// Takes the Walsh-Hadamard transform of each group of values, by exchanges between lanes.
// Fused on the input: scale, shrink.
// Fused on the result: normalise, centre, swiglu, squareplus, skip connection, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
kernel void hadamard_squareplus_21(
        device float* output [[buffer(0)]],
        device const float* input [[buffer(1)]],
        device const float* variance [[buffer(2)]],
        device const float* centre [[buffer(3)]],
        device const float* up [[buffer(4)]],
        constant float& scale [[buffer(5)]],
        constant float& lambda [[buffer(6)]],
        constant float& alpha [[buffer(7)]],
        constant int& rows [[buffer(8)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int GROUP = 16;
    const int lane = local_id.x & 31;
    const int row = global_id.x >> 5;
    bool active = row < rows;  // the whole warp leaves together

    float value = active ? input[row * 32 + lane] : 0.0f;
    if (active) {
        value *= scale;
        value = shrink_21(value, lambda);
    }
    for (int bit = 1; bit < GROUP; bit <<= 1) {
        const float other = porter_shuffle_xor(active ? value : 0.0f, bit, simd_lane);
        if (active) value = lane & bit ? other - value : other + value;
    }
    if (active) {
        value *= alpha;
        value *= precise::rsqrt(variance[row] + 1e-5f);
        value -= centre[row * 32 + lane];
        const float skip = value;
        const float up_value = up[row * 32 + lane];
        value = value * up_value / (1.0f + fast::exp(-up_value));
        value = 0.5f * (value + precise::sqrt(value * value + 4.0f));
        value += skip;
        output[row * 32 + lane] += value;
    }
}
