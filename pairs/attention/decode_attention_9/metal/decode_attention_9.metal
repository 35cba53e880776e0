// Metal 3.1, to be compiled with fast math off. decode_attention_9.kernels.json has each kernel's bindings.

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

static float huber_9(float x) {
    return fabs(x) < 1.0f ? 0.5f * x * x : fabs(x) - 0.5f;
}

static float gelu_tanh_9(float x) {
    return 0.5f * x * (1.0f + precise::tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: quick_gelu, arctan.
// Fused on the result: times huber of `side`, times gelu_tanh of `extra`.
// Launch a grid of ceil_div(heads, 3), and blocks of 96.
kernel void decode_attention_9(
        device float* dst [[buffer(0)]],
        device const float* q [[buffer(1)]],
        device const float* k_cache [[buffer(2)]],
        device const float* v_cache [[buffer(3)]],
        device const float* side [[buffer(4)]],
        device const float* extra [[buffer(5)]],
        constant int& heads [[buffer(6)]],
        constant int& tokens [[buffer(7)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x % 32;
    const int head = global_id.x / 32;
    bool active = head < heads;  // the whole warp leaves together

    float query = active ? q[head * 32 + lane] : 0.0f;
    if (active) {
        query = query / (1.0f + fast::exp(-1.702f * query));
        query = 0.63661977f * precise::atan(query);
    }
    float peak = -INFINITY;
    float mass = 0.0f;
    float value = 0.0f;
    for (int token = 0; token < tokens; ++token) {
        const int cached = (token * heads + head) * 32 + lane;
        float score = active ? query * k_cache[cached] * 0.17677669f : 0.0f;
        #pragma unroll
        for (int delta = 16; delta > 0; delta >>= 1) {
            score += porter_shuffle_xor(active ? score : 0.0f, delta, simd_lane);
        }
        if (active) {
            const float new_peak = fmax(peak, score);
            const float correction = precise::exp(peak - new_peak);
            const float weight = precise::exp(score - new_peak);
            mass = mass * correction + weight;
            value = value * correction + weight * v_cache[cached];
            peak = new_peak;
        }
    }
    if (active) {
        value /= mass;
        float side_value = side[head * 32 + lane];
        side_value = huber_9(side_value);
        value *= side_value;
        float extra_value = extra[lane];
        extra_value = gelu_tanh_9(extra_value);
        value *= extra_value;
        dst[head * 32 + lane] = value;
    }
}
