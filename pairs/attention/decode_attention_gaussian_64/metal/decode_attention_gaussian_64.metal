// Metal 3.1, to be compiled with fast math off. decode_attention_gaussian_64.kernels.json has each kernel's bindings.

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

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: squareplus, lorentz, skip connection.
// Fused on the result: bent, dropout, gaussian.
// Launch a grid of ceil_div(heads, 2), and blocks of 64.
kernel void decode_attention_gaussian_64(
        device const half* q [[buffer(0)]],
        device const half* k_cache [[buffer(1)]],
        device const half* v_cache [[buffer(2)]],
        device const half* alibi [[buffer(3)]],
        device const uchar* keep [[buffer(4)]],
        device half* output [[buffer(5)]],
        constant int& heads [[buffer(6)]],
        constant int& tokens [[buffer(7)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x & 31;
    const int head = global_id.x >> 5;
    bool active = head < heads;  // the whole warp leaves together

    float query = active ? float(q[head * 32 + lane]) : 0.0f;
    if (active) {
        const float skip = query;
        query = 0.5f * (query + precise::sqrt(query * query + 4.0f));
        query = 1.0f / (1.0f + query * query);
        query += skip;
    }
    float peak = -INFINITY;
    float mass = 0.0f;
    float value = 0.0f;
    for (int token = 0; token < tokens; ++token) {
        const int cached = (token * heads + head) * 32 + lane;
        float score = active ? query * float(k_cache[cached]) * 0.17677669f : 0.0f;
        for (int delta = 16; delta > 0; delta /= 2) {
            score += porter_shuffle_down(active ? score : 0.0f, delta, simd_lane);
        }
        score = porter_shuffle(active ? score : 0.0f, 0, simd_lane);
        if (active) {
            score -= float(alibi[head]) * (tokens - 1 - token);
            const float new_peak = fmax(peak, score);
            const float correction = precise::exp(peak - new_peak);
            const float weight = precise::exp(score - new_peak);
            mass = mass * correction + weight;
            value = value * correction + weight * float(v_cache[cached]);
            peak = new_peak;
        }
    }
    if (active) {
        value /= mass;
        value = value + 0.5f * value * value / (precise::sqrt(value * value + 1.0f) + 1.0f);
        value = keep[head * 32 + lane] ? value * 1.25f : 0.0f;
        value = precise::exp(-0.25f * value * value);
        output[head * 32 + lane] = half(value);
    }
}
