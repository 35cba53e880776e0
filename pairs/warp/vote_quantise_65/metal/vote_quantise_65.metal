// Metal 3.1, to be compiled with fast math off. vote_quantise_65.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// A bit for each lane in which the predicate holds.
static uint porter_ballot(bool predicate) { return (uint)(simd_vote::vote_t)simd_ballot(predicate); }

// The position of the lowest set bit, from 1, or 0 if there is none.
static int porter_ffs_int(int x) {
    return x == 0 ? 0 : 8 * (int)sizeof(int) - (int)clz((int)(x & ~(int)((ulong)x - 1)));
}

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

// `width` cuts the SIMD-group into segments, and `source` counts within the caller's.
template <typename T>
static T porter_shuffle(T value, uint source, uint lane, uint width = 32) {
    return porter_from_lane(value, (lane & -width) | (source & (width - 1)));
}

// Packs the signs of each 32 values into a word, and gives each value the count of its word's set
// bits as a weight.
// Fused on the result: distance, shift, plus leaky_relu of `side`, gain, quantise, accumulate.
// Launch a grid of 2, and blocks of 96.
[[max_total_threads_per_threadgroup(96)]]
kernel void vote_quantise_65(
        device uint* signs [[buffer(0)]],
        device int* dst [[buffer(1)]],
        device const int* input [[buffer(2)]],
        device const int* target [[buffer(3)]],
        device const int* side [[buffer(4)]],
        device const int* gain [[buffer(5)]],
        constant int& zero_point [[buffer(6)]],
        constant int& quantum [[buffer(7)]],
        constant int& n [[buffer(8)]],
        constant int& words [[buffer(9)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint3 group_count [[threadgroups_per_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x & 31;
    const int block_warps = group_size.x / 32;
    bool looping = true;
    for (int word = group_id.x * block_warps + local_id.x / 32; simd_any(looping = looping && word < words);
         word += group_count.x * block_warps) {
        const int i = word * 32 + lane;
        int value = looping ? (i < n ? input[i] : 0) : 0;
        const uint votes = porter_ballot(looping && value > 0);
        if (looping && lane == 0) signs[word] = votes;
        const int leader = max(porter_ffs_int((int)votes) - 1, 0);
        // relative to the first positive value
        value -= porter_shuffle(looping ? value : 0, leader, simd_lane) / 2;
        if (looping && i < n) {
            value = value * (int)popcount(votes) / 16;
            value = abs(value - target[i]);
            value -= zero_point;
            int side_value = side[i];
            side_value = side_value < 0 ? side_value / 4 : side_value;
            value += side_value;
            value *= gain[i];
            value = value / quantum * quantum;
            dst[i] += value;
        }
    }
}
