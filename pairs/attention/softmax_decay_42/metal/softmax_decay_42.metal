// Metal 3.1, to be compiled with fast math off. softmax_decay_42.kernels.json has each kernel's bindings.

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

static float prepare_42(float x) {
    return x / (1.0f + precise::exp(-x));
}

static float warp_sum_42(float x, uint simd_lane) {
    #pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
        x += porter_shuffle_xor(x, delta, simd_lane);
    }
    return x;
}

// Takes the softmax of each row of scores, a block a row.
// Fused on the input: silu.
// Fused on the result: scale, root, decay, skip connection.
// Launch a grid of queries, and blocks of 64.
kernel void softmax_decay_42(
        device const float* scores [[buffer(0)]],
        device float* dst [[buffer(1)]],
        constant int& keys [[buffer(2)]],
        constant float& scale [[buffer(3)]],
        constant float& epsilon [[buffer(4)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int BLOCK = 64;
    const int query = group_id.x;
    const int tid = local_id.x;
    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) {
        peak = fmax(peak, prepare_42(scores[query * keys + key]));
    }
    threadgroup float peak_parts[64];
    peak_parts[tid] = peak;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = fmax(peak_parts[left], peak_parts[left + reach]);
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    peak = peak_parts[0];

    float mass = 0.0f;
    for (int key = tid; key < keys; key += BLOCK) {
        mass += precise::exp(prepare_42(scores[query * keys + key]) - peak);
    }
    threadgroup float mass_parts[2];
    mass = warp_sum_42(mass, simd_lane);
    if (tid % 32 == 0) mass_parts[tid / 32] = mass;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    mass = mass_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) {
        mass += mass_parts[part];
    }

    for (int key = tid; key < keys; key += BLOCK) {
        float weight = precise::exp(prepare_42(scores[query * keys + key]) - peak) / mass;
        const float skip = weight;
        weight *= scale;
        weight = precise::sqrt(weight + epsilon);
        weight = precise::exp2(-weight);
        weight += skip;
        dst[query * keys + key] = weight;
    }
}
