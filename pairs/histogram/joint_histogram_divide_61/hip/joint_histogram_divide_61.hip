#include <hip/hip_runtime.h>

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: shift, flip, magnitude, divide, plus zigzag of `side`.
// Launch a grid of 2 x 2, and blocks of 8 x 8.
__global__ void joint_histogram_divide_61(
    int* counts, const signed char* image, const unsigned char* segmentation,
    const unsigned char* negate, const signed char* divisor,
    const signed char* side, int zero_point, int height, int width) {
  constexpr int LEVELS = 11;
  for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y) {
    for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x) {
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
      atomicAdd(&counts[group * LEVELS + level], 1);
    }
  }
}
