// Metal 3.1, to be compiled with fast math off. gemv_48.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Near zero, by Taylor's series.
static float porter_expm1(float x) {
    if (!(fabs(x) < 1)) return precise::exp(x) - 1;
    float series = 1;
    for (int k = 11; k > 2; --k) series = fma(series, x * (1.0f / k), 1.0f);
    return x == 0 ? x : fma(x * x, series / 2, x);
}

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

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

// Multiplies a matrix by a vector, a warp a row.
// Fused on the input: elu, times softplus of `side`.
// Fused on the result: times huber of `extra`, plus snake of `aux`, plus isru of `side2`.
// Launch a grid of 2, and blocks of 128.
kernel void gemv_48(
        device const float* matrix [[buffer(0)]],
        device const float* vector [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device const float* extra [[buffer(3)]],
        device const float* aux [[buffer(4)]],
        device const float* side2 [[buffer(5)]],
        device float* saved [[buffer(6)]],
        device float* output [[buffer(7)]],
        constant int& rows [[buffer(8)]],
        constant int& cols [[buffer(9)]],
        constant float& alpha [[buffer(10)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]],
        uint3 group_count [[threadgroups_per_grid]],
        uint simd_lane [[thread_index_in_simdgroup]]) {
    const int lane = local_id.x & 31;
    const int block_warps = group_size.x / 32;
    bool looping = true;
    for (int row = group_id.x * block_warps + local_id.x / 32; simd_any(looping = looping && row < rows);
         row += group_count.x * block_warps) {
        float sum = 0.0f;
        if (looping) {
            for (int col = lane; col < cols; col += 32) {
                float value = vector[col];
                value = value > 0.0f ? value : porter_expm1(value);
                float side_value = side[col];
                side_value = fmax(side_value, 0.0f) + porter_log1p(precise::exp(-fabs(side_value)));
                value *= side_value;
                sum += matrix[row * cols + col] * value;
            }
        }
        #pragma unroll
        for (int delta = 16; delta > 0; delta >>= 1) {
            sum += porter_shuffle_xor(looping ? sum : 0.0f, delta, simd_lane);
        }
        if (looping && lane == 0) {
            sum *= alpha;
            float extra_value = extra[row];
            extra_value = fabs(extra_value) < 1.0f ? 0.5f * extra_value * extra_value
                          : fabs(extra_value) - 0.5f;
            sum *= extra_value;
            saved[row] = sum;  // for a later pass
            float aux_value = aux[row];
            aux_value = aux_value + precise::sin(aux_value) * precise::sin(aux_value);
            sum += aux_value;
            float side2_value = side2[row];
            side2_value *= precise::rsqrt(1.0f + side2_value * side2_value);
            sum += side2_value;
            output[row] = sum;
        }
    }
}
