// Metal 3.1, to be compiled with fast math off. lane_differences_snake_54.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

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

// A lane whose source lies after its segment of `width` lanes keeps its own value.
template <typename T>
static T porter_shuffle_down(T value, uint distance, uint lane, uint width = 32) {
    uint source = lane + distance % 32;
    return porter_from_lane(value, (source ^ lane) < width ? source : lane);
}

// A lane whose source lies before its segment of `width` lanes keeps its own value.
template <typename T>
static T porter_shuffle_up(T value, uint distance, uint lane, uint width = 32) {
    uint source = lane - distance % 32;
    return porter_from_lane(value, (source ^ lane) < width ? source : lane);
}

// Takes differences between neighbours, which lanes pass to each other. Warps overlap by a lane at
// each end.
// Fused on the input: plus scale of `side`, mish.
// Fused on the result: arctan, snake.
// Launch a grid of 2, and blocks of 96.
kernel void lane_differences_snake_54(
        device const float* input [[buffer(0)]],
        device const float* side [[buffer(1)]],
        device float* result [[buffer(2)]],
        constant int& n [[buffer(3)]],
        constant int& pieces [[buffer(4)]],
        constant float& scale [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint3 group_count [[threadgroups_per_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x % 32;
    const int block_warps = group_size.x / 32;
    bool looping = true;
    for (int piece = group_id.x * block_warps + local_id.x / 32;
         simd_any(looping = looping && piece < pieces); piece += group_count.x * block_warps) {
        const int i = piece * 30 + lane - 1;
        float value = 0.0f;
        if (looping && i >= 0 && i < n) {
            value = input[i];
            float side_value = side[i];
            side_value *= scale;
            value += side_value;
            value *= precise::tanh(porter_log1p(precise::exp(value)));
        }
        const float before = porter_shuffle_up(looping ? value : 0.0f, 1, simd_lane);
        const float after = porter_shuffle_down(looping ? value : 0.0f, 1, simd_lane);
        if (looping && lane > 0 && lane < 31 && i < n) {
            float change = fmax(before, after) - value;
            change = 0.63661977f * precise::atan(change);
            change = change + precise::sin(change) * precise::sin(change);
            result[i] = change;
        }
    }
}
