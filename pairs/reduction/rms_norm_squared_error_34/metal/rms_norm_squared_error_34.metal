// Metal 3.1, to be compiled with fast math off. rms_norm_squared_error_34.kernels.json has each kernel's bindings.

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

static float prepare_34(float x, float shift) {
    x = 0.5f * (x + precise::sqrt(x * x + 4.0f));
    return fma(x, 0.75f, shift);
}

// Normalises each row to a root mean square of 1, a block a row.
// Fused on the input: squareplus, affine.
// Fused on the result: plus softsign of `side`, squared_error.
// Launch a grid of rows, and blocks of 128.
[[max_total_threads_per_threadgroup(128)]]
kernel void rms_norm_squared_error_34(
        constant int& cols [[buffer(0)]],
        constant float& shift [[buffer(1)]],
        device const float* input [[buffer(2)]],
        device const float* side [[buffer(3)]],
        device const float* expected [[buffer(4)]],
        device float* dst [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int BLOCK = 128;
    const int row = group_id.x;
    const int tid = local_id.x;

    float level = 0.0f;
    for (int col = tid; col < cols; col += BLOCK) {
        const float value = prepare_34(input[row * cols + col], shift);
        level += value * value;
    }
    threadgroup float level_parts[4];
    for (int delta = 16; delta > 0; delta >>= 1) {
        level += porter_shuffle_xor(level, delta, simd_lane);
    }
    if (tid % 32 == 0) level_parts[tid / 32] = level;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    level = level_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) {
        level += level_parts[part];
    }
    const float inverse = precise::rsqrt(level / cols + 1e-5f);

    for (int col = tid; col < cols; col += BLOCK) {
        float value = prepare_34(input[row * cols + col], shift) * inverse;
        float side_value = side[row];
        side_value = side_value / (1.0f + fabs(side_value));
        value += side_value;
        const float expected_value = expected[row * cols + col];
        value = 0.25f * (value - expected_value) * (value - expected_value);
        dst[row * cols + col] = value;
    }
}
