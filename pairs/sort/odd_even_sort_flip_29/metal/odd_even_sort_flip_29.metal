// Metal 3.1, to be compiled with fast math off. odd_even_sort_flip_29.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Sorts each row by odd-even transposition, in dynamic shared memory.
// Fused on the input: divide, hard_swish, gain.
// Fused on the result: gate, flip.
// Launch a grid of rows, and blocks of 32, with 4 * (cols) bytes of shared memory.
kernel void odd_even_sort_flip_29(
        constant int& cols [[buffer(0)]],
        device const half* input [[buffer(1)]],
        device const half* divisor [[buffer(2)]],
        device const half* gain [[buffer(3)]],
        device const half* gate [[buffer(4)]],
        device const uchar* negate [[buffer(5)]],
        device float* dst [[buffer(6)]],
        threadgroup float* keys_29 [[threadgroup(0)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int row = group_id.x;

    for (int col = local_id.x; col < cols; col += group_size.x) {
        float key = float(input[row * cols + col]);
        key /= float(divisor[row * cols + col]);
        key = key * fmin(fmax(key + 3.0f, 0.0f), 6.0f) / 6.0f;
        key *= float(gain[row * cols + col]);
        keys_29[col] = key;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    for (int phase = 0; phase < cols; ++phase) {
        for (int left = 2 * local_id.x + phase % 2; left + 1 < cols; left += 2 * group_size.x) {
            const float one = keys_29[left];
            const float other = keys_29[left + 1];
            if (one < other) {
                keys_29[left] = other;
                keys_29[left + 1] = one;
            }
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }

    for (int col = local_id.x; col < cols; col += group_size.x) {
        float key = keys_29[col];
        key = key / (1.0f + precise::exp(-float(gate[row * cols + col])));
        key = negate[row * cols + col] ? -key : key;
        dst[row * cols + col] = key;
    }
}
