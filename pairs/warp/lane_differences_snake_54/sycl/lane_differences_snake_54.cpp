#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Takes differences between neighbours, which lanes pass to each other. Warps overlap by a lane at
// each end.
// Fused on the input: plus scale of `side`, mish.
// Fused on the result: arctan, snake.
// Launch a grid of 2, and blocks of 96.
void lane_differences_snake_54_kernel(sycl::nd_item<3> item,
    const float* __restrict__ input, const float* __restrict__ side,
    float* __restrict__ result, int n, int pieces, float scale) {
  const int lane = unsigned(item.get_local_id(2)) % 32;
  const int block_warps = unsigned(item.get_local_range(2)) / 32;
  for (int piece = unsigned(item.get_group(2)) * block_warps + unsigned(item.get_local_id(2)) / 32; piece < pieces; piece += unsigned(item.get_group_range(2)) * block_warps) {
    const int i = piece * 30 + lane - 1;
    float value = 0.0f;
    if (i >= 0 && i < n) {
      value = input[i];
      float side_value = side[i];
      side_value *= scale;
      value += side_value;
      value *= sycl::tanh(sycl::log1p(sycl::exp(value)));
    }
    const float before = porter::shuffle_up(item.get_sub_group(), value, 1);
    const float after = porter::shuffle_down(item.get_sub_group(), value, 1);
    if (lane > 0 && lane < 31 && i < n) {
      float change = sycl::fmax(before, after) - value;
      change = 0.63661977f * sycl::atan(change);
      change = change + sycl::sin(change) * sycl::sin(change);
      result[i] = change;
    }
  }
}

void lane_differences_snake_54(porter::Launch launch,
    const float* __restrict__ input, const float* __restrict__ side,
    float* __restrict__ result, int n, int pieces, float scale) {
  launch.submit(porter::kernel(__func__, input, side, result, n, pieces,
      scale).needing(porter::warps), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      lane_differences_snake_54_kernel(item, input, side, result, n, pieces, scale);
    });
  });
}
