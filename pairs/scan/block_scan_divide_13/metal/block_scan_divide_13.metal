// Metal 3.1, to be compiled with fast math off. block_scan_divide_13.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Computes an inclusive scan of each block's part of an array.
// Fused on the input: flip, distance.
// Fused on the result: plus average of `side`, divide.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void block_scan_divide_13(
        constant int& n [[buffer(0)]],
        constant int& unit [[buffer(1)]],
        device const int* input [[buffer(2)]],
        device const uchar* negate [[buffer(3)]],
        device const int* target [[buffer(4)]],
        device const int* side [[buffer(5)]],
        device const int* partner [[buffer(6)]],
        device const int* divisor [[buffer(7)]],
        device int* result [[buffer(8)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 64;
    const int tid = local_id.x;
    const int i = group_id.x * BLOCK + tid;

    int running_min = INT_MAX;
    if (i < n) {
        running_min = input[i];
        running_min = negate[i] ? -running_min : running_min;
        running_min = abs(running_min - target[i]);
    }

    threadgroup int prefixes[64];
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        prefixes[tid] = running_min;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (tid >= reach) running_min = min(running_min, prefixes[tid - reach]);
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }

    if (i < n) {
        running_min /= unit;
        int side_value = side[i];
        side_value = hadd(side_value, partner[i]);
        running_min += side_value;
        running_min /= divisor[i];
        result[i] = running_min;
    }
}
