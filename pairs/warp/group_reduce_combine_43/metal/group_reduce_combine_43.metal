// Metal 3.1, to be compiled with fast math off. group_reduce_combine_43.kernels.json has each kernel's bindings.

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

static uint crc_43(uint x) {
    return (x >> 1) ^ (x & 1u ? 0xedb88320u : 0u);
}

static uint combine_43(uint x, uint y) {
    return x ^ (y + 0x9e3779b9u + (x << 6) + (x >> 2));
}

// Reduces each short row with a group of lanes, so that a warp takes several rows.
// Fused on the input: xor crc of `side`, invert.
// Fused on the result: popcount, combine.
// Launch a grid of ceil_div(rows * 4, 64), and blocks of 64.
[[max_total_threads_per_threadgroup(64)]]
kernel void group_reduce_combine_43(
        constant int& rows [[buffer(0)]],
        constant int& cols [[buffer(1)]],
        device const uint* input [[buffer(2)]],
        device const uint* side [[buffer(3)]],
        device const uint* digest [[buffer(4)]],
        device uint* dst [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int GROUP = 4;
    const int BLOCK = 64;
    const int row = (group_id.x * BLOCK + local_id.x) / GROUP;
    const int member = local_id.x % GROUP;

    // Lanes past the last row stay, since all must take part in the shuffles.
    uint row_xor = 0u;
    for (int col = member; row < rows && col < cols; col += GROUP) {
        uint value = input[row * cols + col];
        uint side_value = side[row];
        side_value = crc_43(side_value);
        value ^= side_value;
        value = ~value;
        row_xor ^= value;
    }
    #pragma unroll
    for (int delta = GROUP / 2; delta > 0; delta /= 2) {
        row_xor ^= porter_shuffle_xor(row_xor, delta, simd_lane, GROUP);
    }
    if (member == 0 && row < rows) {
        row_xor += (int)popcount(row_xor);
        row_xor = combine_43(row_xor, digest[row]);
        dst[row] = row_xor;
    }
}
