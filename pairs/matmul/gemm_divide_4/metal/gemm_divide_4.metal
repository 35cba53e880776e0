// Metal 3.1, to be compiled with fast math off. gemm_divide_4.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Multiplies a by b, a thread an element.
// Fused on the input: saturate, distance.
// Fused on the result: quantise, plus gain of `side`, halve, divide.
// Launch a grid of rows, and blocks of 32.
kernel void gemm_divide_4(
        constant int& cols [[buffer(0)]],
        constant int& inner [[buffer(1)]],
        constant int& unit [[buffer(2)]],
        constant int& quantum [[buffer(3)]],
        device const int* a [[buffer(4)]],
        device const int* b [[buffer(5)]],
        device const int* target [[buffer(6)]],
        device const int* side [[buffer(7)]],
        device const int* gain [[buffer(8)]],
        device const int* divisor [[buffer(9)]],
        device int* output [[buffer(10)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int row = group_id.x;
    for (int col = local_id.x; col < cols; col += group_size.x) {
        int sum = 0;
        for (int k = 0; k < inner; ++k) {
            int left = a[row * inner + k];
            left = left > 127 ? 127 : left < -128 ? -128 : left;
            left = abs(left - target[k]);
            sum += left * b[k * cols + col];
        }
        sum /= unit;
        sum = sum / quantum * quantum;
        int side_value = side[row * cols + col];
        side_value *= gain[row];
        sum += side_value;
        sum = (sum + (sum > 0)) / 2;
        sum /= divisor[row];
        output[row * cols + col] = sum;
    }
}
