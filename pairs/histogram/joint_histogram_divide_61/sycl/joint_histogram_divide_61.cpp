#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: shift, flip, magnitude, divide, plus zigzag of `side`.
// Launch a grid of 2 x 2, and blocks of 8 x 8.
void joint_histogram_divide_61_kernel(sycl::nd_item<3> item,
    int* counts, const signed char* image, const unsigned char* segmentation,
    const unsigned char* negate, const signed char* divisor,
    const signed char* side, int zero_point, int height, int width) {
  constexpr int LEVELS = 11;
  for (int y = item.get_global_id(1); y < height; y += unsigned(item.get_global_range(1))) {
    for (int x = item.get_global_id(2); x < width; x += unsigned(item.get_global_range(2))) {
      int pixel = image[y * width + x];
      pixel -= zero_point;
      pixel = negate[y * width + x] ? -pixel : pixel;
      pixel = sycl::abs(pixel);
      pixel /= divisor[y * width + x];
      int side_value = side[y * width + x];
      side_value = side_value < 0 ? -2 * side_value - 1 : 2 * side_value;
      pixel += side_value;
      const int level = sycl::abs(pixel) % LEVELS;
      const int group = segmentation[y * width + x];
      porter::atomic_add(&counts[group * LEVELS + level], 1);
    }
  }
}

void joint_histogram_divide_61(porter::Launch launch,
    int* counts, const signed char* image, const unsigned char* segmentation,
    const unsigned char* negate, const signed char* divisor,
    const signed char* side, int zero_point, int height, int width) {
  launch.submit(porter::kernel(__func__, counts, image, segmentation, negate, divisor, side, zero_point,
      height, width), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      joint_histogram_divide_61_kernel(item, counts, image, segmentation, negate, divisor, side,
          zero_point, height, width);
    });
  });
}
