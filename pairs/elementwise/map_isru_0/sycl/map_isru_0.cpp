#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: silu, plus scale of `side`, bent, isru, skip connection.
// Launch a grid of 2, and blocks of 64.
void map_isru_0_kernel(sycl::nd_item<3> item,
    const porter::Half* input, const porter::Half* side, porter::Half* output, int batch,
    int channels, int height, int width, float scale) {
  const int grid_threads = item.get_global_range(2);
  for (int flat = item.get_global_id(2); flat < batch * channels * height * width; flat += grid_threads) {
    const int x = flat % width;
    const int y = flat / width % height;
    const int channel = flat / (height * width) % channels;
    const int sample = flat / (channels * height * width);
    float value = porter::half2float(input[((sample * channels + channel) * height + y) * width + x]);
    value = value / (1.0f + sycl::exp(-value));
    const float skip = value;
    float side_value = porter::half2float(side[((sample * channels + channel) * height + y) * width + x]);
    side_value *= scale;
    value += side_value;
    value = value + 0.5f * value * value / (sycl::sqrt(value * value + 1.0f) + 1.0f);
    value *= sycl::rsqrt(1.0f + value * value);
    value += skip;
    output[((sample * channels + channel) * height + y) * width + x] = porter::float2half(value);
  }
}

void map_isru_0(porter::Launch launch,
    const porter::Half* input, const porter::Half* side, porter::Half* output, int batch,
    int channels, int height, int width, float scale) {
  launch.submit(porter::kernel(__func__, input, side, output, batch, channels, height, width,
      scale), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      map_isru_0_kernel(item, input, side, output, batch, channels, height, width, scale);
    });
  });
}
