#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float shrink_21(float x, float y) {
  return sycl::copysign(sycl::fmax(sycl::fabs(x) - y, 0.0f), x);
}

// Takes the Walsh-Hadamard transform of each group of values, by exchanges between lanes.
// Fused on the input: scale, shrink.
// Fused on the result: normalise, centre, swiglu, squareplus, skip connection, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
void hadamard_squareplus_21_kernel(sycl::nd_item<3> item,
    float* output, const float* input, const float* variance, const float* centre,
    const float* up, float scale, float lambda, float alpha, int rows) {
  const int GROUP = 16;
  const int lane = unsigned(item.get_local_id(2)) & 31;
  const int row = (unsigned(item.get_global_id(2))) >> 5;
  if (row >= rows) return;  // the whole warp leaves together

  float value = input[row * 32 + lane];
  value *= scale;
  value = shrink_21(value, lambda);
  for (int bit = 1; bit < GROUP; bit <<= 1) {
    const float other = porter::shuffle_xor(item.get_sub_group(), value, bit);
    value = (lane & bit) ? other - value : other + value;
  }
  value *= alpha;
  value *= sycl::rsqrt(variance[row] + 1e-5f);
  value -= centre[row * 32 + lane];
  const float skip = value;
  const float up_value = up[row * 32 + lane];
  value = value * up_value / (1.0f + sycl::exp(-up_value));
  value = 0.5f * (value + sycl::sqrt(value * value + 4.0f));
  value += skip;
  output[row * 32 + lane] += value;
}

void hadamard_squareplus_21(porter::Launch launch,
    float* output, const float* input, const float* variance, const float* centre,
    const float* up, float scale, float lambda, float alpha, int rows) {
  launch.submit(porter::kernel(__func__, output, input, variance, centre, up, scale, lambda, alpha,
      rows).needing(porter::warps), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      hadamard_squareplus_21_kernel(item, output, input, variance, centre, up, scale, lambda, alpha,
          rows);
    });
  });
}
