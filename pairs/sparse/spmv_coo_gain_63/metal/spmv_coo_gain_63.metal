// Metal 3.1, to be compiled with fast math off. spmv_coo_gain_63.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Adds the product of a matrix in coordinate form and a vector to `sums`, a thread an entry.
// Fused on the input: residual, average, plus divide of `side`, skip connection.
// Fused on the result: bias, plus centre of `extra`, gain.
// Launch a grid of ceil_div(entries, 96 * 3), and blocks of 96.
kernel void spmv_coo_gain_63_3(
        device const int* entry_rows [[buffer(0)]],
        device const int* entry_cols [[buffer(1)]],
        device const int* values [[buffer(2)]],
        device const int* vector [[buffer(3)]],
        device const int* residual [[buffer(4)]],
        device const int* partner [[buffer(5)]],
        device const int* side [[buffer(6)]],
        device const int* divisor [[buffer(7)]],
        device const int* bias [[buffer(8)]],
        device const int* extra [[buffer(9)]],
        device const int* centre [[buffer(10)]],
        device const int* gain [[buffer(11)]],
        device int* sums [[buffer(12)]],
        constant int& entries [[buffer(13)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    #pragma unroll
    for (int item = 0; item < 3; ++item) {
        const int entry = (group_id.x * 3 + item) * group_size.x + local_id.x;
        if (entry >= entries) break;
        const int row = entry_rows[entry];
        const int col = entry_cols[entry];
        int value = vector[col];
        const int skip = value;
        value += residual[col];
        value = hadd(value, partner[col]);
        int side_value = side[col];
        side_value /= divisor[col];
        value += side_value;
        value += skip;
        int term = values[entry] * value;
        term += bias[entry];
        int extra_value = extra[entry];
        extra_value -= centre[entry];
        term += extra_value;
        term *= gain[entry];
        atomic_fetch_add_explicit((device atomic_int*)&sums[row], term, memory_order_relaxed);
    }
}
