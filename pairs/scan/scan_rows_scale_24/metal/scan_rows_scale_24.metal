// Metal 3.1, to be compiled with fast math off. scan_rows_scale_24.kernels.json has each kernel's bindings.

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

// A lane whose source lies before its segment of `width` lanes keeps its own value.
template <typename T>
static T porter_shuffle_up(T value, uint distance, uint lane, uint width = 32) {
    uint source = lane - distance % 32;
    return porter_from_lane(value, (source ^ lane) < width ? source : lane);
}

static float prelu_24(float x, float y) {
    return fmax(x, 0.0f) + y * fmin(x, 0.0f);
}

// Scans each row of a matrix, a warp a row. A carry links the pieces of 32 columns.
// Fused on the input: magnitude, swiglu, prelu.
// Fused on the result: gain, scale.
// Launch a grid of ceil_div(rows, 4), and blocks of 128.
kernel void scan_rows_scale_24(
        device const float* input [[buffer(0)]],
        device const float* up [[buffer(1)]],
        device const float* slopes [[buffer(2)]],
        device const float* gain [[buffer(3)]],
        device float* output [[buffer(4)]],
        constant int& rows [[buffer(5)]],
        constant int& cols [[buffer(6)]],
        constant float& alpha [[buffer(7)]],
        constant float& scale [[buffer(8)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x % 32;
    const int row = global_id.x >> 5;
    bool active = row < rows;  // the whole warp leaves together

    float carry = 0.0f;
    for (int first = 0; first < cols; first += 32) {
        const int col = first + lane;
        float running_sum = 0.0f;
        if (active && col < cols) {
            running_sum = input[row * cols + col];
            running_sum = fabs(running_sum);
            const float up_value = up[col];
            running_sum = running_sum * up_value / (1.0f + fast::exp(-up_value));
            running_sum = prelu_24(running_sum, slopes[row * cols + col]);
        }
        #pragma unroll
        for (int delta = 1; delta < 32; delta <<= 1) {
            const float below = porter_shuffle_up(active ? running_sum : 0.0f, delta, simd_lane);
            if (active && lane >= delta) running_sum += below;
        }
        if (active) running_sum += carry;
        carry = porter_shuffle(active ? running_sum : 0.0f, 31, simd_lane);
        if (active && col < cols) {
            running_sum *= alpha;
            running_sum *= gain[row * cols + col];
            running_sum *= scale;
            output[row * cols + col] = running_sum;
        }
    }
}
