// Metal 3.1, to be compiled with fast math off. joint_histogram_centre_6.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: dropout, shift, flip, minimum, centre, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
kernel void joint_histogram_centre_6(
        device const char* image [[buffer(0)]],
        device const uchar* segmentation [[buffer(1)]],
        device const uchar* keep [[buffer(2)]],
        device const uchar* negate [[buffer(3)]],
        device const char* upper [[buffer(4)]],
        device const char* centre [[buffer(5)]],
        device int* counts [[buffer(6)]],
        device int* saved [[buffer(7)]],
        device int* peaks [[buffer(8)]],
        constant int& zero_point [[buffer(9)]],
        constant int& height [[buffer(10)]],
        constant int& width [[buffer(11)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int LEVELS = 7;
    const int x = global_id.x;
    const int y = global_id.y;
    if (x < width && y < height) {
        int pixel = image[y * width + x];
        const int skip = pixel;
        pixel = keep[y * width + x] ? pixel : 0;
        pixel -= zero_point;
        pixel = negate[y * width + x] ? -pixel : pixel;
        pixel = min(pixel, (int)upper[x]);
        saved[y * width + x] = pixel;  // for a later pass
        pixel -= centre[y * width + x];
        pixel += skip;
        const int level = abs(pixel) % LEVELS;
        const int group = segmentation[y * width + x];
        atomic_fetch_add_explicit((device atomic_int*)&counts[group * LEVELS + level], 1,
                                  memory_order_relaxed);
        atomic_fetch_max_explicit((device atomic_int*)&peaks[group], pixel, memory_order_relaxed);
    }
}
