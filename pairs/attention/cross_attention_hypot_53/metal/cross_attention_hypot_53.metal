// Metal 3.1, to be compiled with fast math off. cross_attention_hypot_53.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float porter_hypot(float x, float y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    float larger = fmax(fabs(x), fabs(y));
    float scale = larger > 0x1p60f ? 0x1p-70f : larger < 0x1p-50f ? 0x1p90f : 1.0f;
    x *= scale, y *= scale;
    return precise::sqrt(fma(x, x, y * y)) / scale;
}

static float hard_swish_53(float x) {
    return x * fmin(fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// A block attends with one query. It keeps the scores in shared memory, and then mixes the values
// by them.
// Fused on the input: sine, soft_cap, times distance of `side`.
// Fused on the result: hard_swish, hypot.
// Launch a grid of queries, and blocks of 64, with 4 * (keys) bytes of shared memory.
kernel void cross_attention_hypot_53(
        device const float* q [[buffer(0)]],
        device const float* k [[buffer(1)]],
        device const float* v [[buffer(2)]],
        device const float* side [[buffer(3)]],
        device const float* target [[buffer(4)]],
        device const float* imaginary_ [[buffer(5)]],
        device float* output [[buffer(6)]],
        constant int& keys [[buffer(7)]],
        constant int& dim [[buffer(8)]],
        constant float& omega [[buffer(9)]],
        constant float& cap [[buffer(10)]],
        threadgroup float* scores_53 [[threadgroup(0)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 64;
    const int query = group_id.x;
    const int tid = local_id.x;

    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) {
        float score = 0.0f;
        for (int d = 0; d < dim; ++d) {
            score += q[query * dim + d] * k[key * dim + d];
        }
        score /= precise::sqrt((float)dim);
        score = precise::sin(omega * score);
        score = cap * precise::tanh(score / cap);
        float side_value = side[query];
        side_value = fabs(side_value - target[query]);
        score *= side_value;
        scores_53[key] = score;
        peak = fmax(peak, score);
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

    for (int d = tid; d < dim; d += BLOCK) {
        float mass = 0.0f;
        float value = 0.0f;
        for (int key = 0; key < keys; ++key) {
            const float weight = precise::exp(scores_53[key] - peak);
            mass += weight;
            value += weight * v[key * dim + d];
        }
        value /= mass;
        value = hard_swish_53(value);
        value = porter_hypot(value, imaginary_[query]);
        output[query * dim + d] = value;
    }
}
