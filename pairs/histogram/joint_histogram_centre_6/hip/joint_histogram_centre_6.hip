#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: dropout, shift, flip, minimum, centre, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
__global__ void joint_histogram_centre_6(
        const signed char* __restrict__ image,
        const unsigned char* __restrict__ segmentation,
        const unsigned char* __restrict__ keep,
        const unsigned char* __restrict__ negate,
        const signed char* __restrict__ upper,
        const signed char* __restrict__ centre, int* __restrict__ counts,
        int* __restrict__ saved, int* __restrict__ peaks, int zero_point, int height,
        int width) {
    const int LEVELS = 7;
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        int pixel = image[y * width + x];
        const int skip = pixel;
        pixel = keep[y * width + x] ? pixel : 0;
        pixel -= zero_point;
        pixel = negate[y * width + x] ? -pixel : pixel;
        pixel = min(pixel, upper[x]);
        saved[y * width + x] = pixel;  // for a later pass
        pixel -= centre[y * width + x];
        pixel += skip;
        const int level = abs(pixel) % LEVELS;
        const int group = segmentation[y * width + x];
        atomicAdd(&counts[group * LEVELS + level], 1);
        atomicMax(&peaks[group], pixel);
    }
}
