// Metal 3.1, to be compiled with fast math off. radix_sort_invert_40.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// A bit for each lane in which the predicate holds.
static uint porter_ballot(bool predicate) { return (uint)(simd_vote::vote_t)simd_ballot(predicate); }

// Sorts each group of 32 keys by their low bits, a bit a pass. A ballot gives each key its new
// place.
// Fused on the input: reverse, xor crc of `side`.
// Fused on the result: xor add of `extra`, invert.
// Launch a grid of groups, and blocks of 32.
kernel void radix_sort_invert_40(
        device const uint* input [[buffer(0)]],
        device const uint* side [[buffer(1)]],
        device const uint* extra [[buffer(2)]],
        device const uint* addend [[buffer(3)]],
        device uint* output [[buffer(4)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BITS = 4;
    threadgroup uint keys[32];
    const int group = group_id.x;
    const int lane = local_id.x;
    const uint lanes_below = (1u << lane) - 1u;

    uint key = input[group * 32 + lane];
    key = reverse_bits(key);
    uint side_value = side[group * 32 + lane];
    side_value = (side_value >> 1) ^ (side_value & 1u ? 0xedb88320u : 0u);
    key ^= side_value;
    for (int bit = 0; bit < BITS; ++bit) {
        const bool is_set = (key >> bit) & 1u;
        const uint ones = porter_ballot(is_set);
        const int ones_below = (int)popcount(ones & lanes_below);
        keys[is_set ? 32 - (int)popcount(ones) + ones_below : lane - ones_below] = key;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        key = keys[lane];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    uint extra_value = extra[lane];
    extra_value += addend[lane];
    key ^= extra_value;
    key = ~key;
    output[group * 32 + lane] = key;
}
