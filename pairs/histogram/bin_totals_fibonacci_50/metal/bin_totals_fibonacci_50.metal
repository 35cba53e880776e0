// Metal 3.1, to be compiled with fast math off. bin_totals_fibonacci_50.kernels.json has each kernel's bindings.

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

// A lane whose source lies after its segment of `width` lanes keeps its own value.
template <typename T>
static T porter_shuffle_down(T value, uint distance, uint lane, uint width = 32) {
    uint source = lane + distance % 32;
    return porter_from_lane(value, (source ^ lane) < width ? source : lane);
}

// Reduces the values that fall in each bin, a warp a bin, so that it needs no atomics.
// Fused on the input: plus nibble_swap of `side`.
// Fused on the result: fold, whiten, gray, fibonacci.
// Launch a grid of ceil_div(bins, 2), and blocks of 64.
kernel void bin_totals_fibonacci_50(
        constant int& bins [[buffer(0)]],
        constant int& n [[buffer(1)]],
        device const int* bin_of [[buffer(2)]],
        device const uint* input [[buffer(3)]],
        device const uint* side [[buffer(4)]],
        device const uint* pad [[buffer(5)]],
        device uint* out [[buffer(6)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x % 32;
    const int bin = global_id.x / 32;
    bool active = bin < bins;  // the whole warp leaves together

    uint bin_xor = 0u;
    bool is_used = false;
    if (active) {
        for (int i = lane; i < n; i += 32) {
            if (bin_of[i] != bin) continue;
            uint value = input[i];
            uint side_value = side[i];
            side_value = ((side_value & 0x0f0f0f0fu) << 4) | ((side_value >> 4) & 0x0f0f0f0fu);
            value += side_value;
            bin_xor ^= value;
            is_used = true;
        }
    }
    for (int delta = 16; delta > 0; delta /= 2) {
        bin_xor ^= porter_shuffle_down(active ? bin_xor : 0u, delta, simd_lane);
    }
    bin_xor = porter_shuffle(active ? bin_xor : 0u, 0, simd_lane);
    int vote = (int)simd_any(active && is_used);
    if (active) {
        if (!vote) bin_xor = 0u;
        if (lane == 0) {
            bin_xor = mulhi(bin_xor, 0x9e3779b9u) ^ (bin_xor * 0x9e3779b9u);
            bin_xor ^= pad[bin];
            bin_xor = bin_xor ^ (bin_xor >> 1);
            bin_xor *= 2654435761u;
            out[bin] = bin_xor;
        }
    }
}
