// Metal 3.1, to be compiled with fast math off. joint_histogram_divide_61.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: shift, flip, magnitude, divide, plus zigzag of `side`.
// Launch a grid of 2 x 2, and blocks of 8 x 8.
kernel void joint_histogram_divide_61(
        device int* counts [[buffer(0)]],
        device const char* image [[buffer(1)]],
        device const uchar* segmentation [[buffer(2)]],
        device const uchar* negate [[buffer(3)]],
        device const char* divisor [[buffer(4)]],
        device const char* side [[buffer(5)]],
        constant int& zero_point [[buffer(6)]],
        constant int& height [[buffer(7)]],
        constant int& width [[buffer(8)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int LEVELS = 11;
    for (int y = global_id.y; y < height; y += global_size.y) {
        for (int x = global_id.x; x < width; x += global_size.x) {
            int pixel = image[y * width + x];
            pixel -= zero_point;
            pixel = negate[y * width + x] ? -pixel : pixel;
            pixel = abs(pixel);
            pixel /= divisor[y * width + x];
            int side_value = side[y * width + x];
            side_value = side_value < 0 ? -2 * side_value - 1 : 2 * side_value;
            pixel += side_value;
            const int level = abs(pixel) % LEVELS;
            const int group = segmentation[y * width + x];
            atomic_fetch_add_explicit((device atomic_int*)&counts[group * LEVELS + level], 1,
                                      memory_order_relaxed);
        }
    }
}
