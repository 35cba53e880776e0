// Metal 3.1, to be compiled with fast math off. all_pairs_clip_10.kernels.json has each kernel's bindings.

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

// `width` cuts the SIMD-group into segments, and `source` counts within the caller's.
template <typename T>
static T porter_shuffle(T value, uint source, uint lane, uint width = 32) {
    return porter_from_lane(value, (lane & -width) | (source & (width - 1)));
}

// Compares each value with all 32 in its row, which the lanes pass round.
// Fused on the input: quantise.
// Fused on the result: distance, residual, clip, plus halve of `side`, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
kernel void all_pairs_clip_10(
        constant int& rows [[buffer(0)]],
        constant int& quantum [[buffer(1)]],
        constant int& unit [[buffer(2)]],
        constant int& limit [[buffer(3)]],
        device const short* input [[buffer(4)]],
        device const short* target [[buffer(5)]],
        device const short* residual [[buffer(6)]],
        device const short* side [[buffer(7)]],
        device int* dst [[buffer(8)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x % 32;
    const int row = global_id.x / 32;
    bool active = row < rows;  // the whole warp leaves together

    int mine = active ? input[row * 32 + lane] : 0;
    if (active) mine = mine / quantum * quantum;
    int sum = 0;
    for (int step = 0; step < 32; ++step) {
        const int theirs = porter_shuffle(active ? mine : 0, (lane + step) % 32, simd_lane);
        if (active) sum += max(theirs - mine, 0);
    }
    if (active) {
        sum /= unit;
        sum = abs(sum - target[row * 32 + lane]);
        sum += residual[row * 32 + lane];
        sum = min(max(sum, -limit), limit);
        int side_value = side[row * 32 + lane];
        side_value = (side_value + (side_value > 0)) / 2;
        sum += side_value;
        dst[row * 32 + lane] += sum;
    }
}
