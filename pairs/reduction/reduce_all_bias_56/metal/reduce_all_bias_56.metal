// Metal 3.1, to be compiled with fast math off. reduce_all_bias_56.kernels.json has each kernel's bindings.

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

static int warp_min_56(int x, uint simd_lane) {
    for (int delta = 1; delta < 32; delta <<= 1) {
        x = min(x, porter_shuffle_xor(x, delta, simd_lane));
    }
    return x;
}

// Reduces an array: each block takes a share of it, in strides of the grid.
// Fused on the input: reflect, halve, bias.
// Launch a grid of blocks, and blocks of 128.
kernel void reduce_all_bias_56_128(
        constant int& n [[buffer(0)]],
        constant int& pivot [[buffer(1)]],
        device const char* input [[buffer(2)]],
        device const char* bias [[buffer(3)]],
        device int* partials [[buffer(4)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint3 group_count [[threadgroups_per_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int tid = local_id.x;
    const int block = group_id.x;

    int block_min = INT_MAX;
    for (int i = block * 128 + tid; i < n; i += group_count.x * 128) {
        int value = input[i];
        value = value > pivot ? 2 * pivot - value : value;
        value = (value + (value > 0)) / 2;
        value += bias[i];
        block_min = min(block_min, value);
    }

    threadgroup int block_min_parts[4];
    block_min = warp_min_56(block_min, simd_lane);
    if (tid % 32 == 0) block_min_parts[tid / 32] = block_min;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    block_min = block_min_parts[0];
    for (int part = 1; part < 128 / 32; ++part) {
        block_min = min(block_min, block_min_parts[part]);
    }

    if (tid == 0 && block * 128 < n) partials[block] = block_min;
}
