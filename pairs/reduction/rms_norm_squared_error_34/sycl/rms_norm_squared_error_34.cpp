#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float prepare_34(float x, float shift) {
  x = 0.5f * (x + sycl::sqrt(x * x + 4.0f));
  return sycl::fma(x, 0.75f, shift);
}

// Normalises each row to a root mean square of 1, a block a row.
// Fused on the input: squareplus, affine.
// Fused on the result: plus softsign of `side`, squared_error.
// Launch a grid of rows, and blocks of 128.
void rms_norm_squared_error_34_kernel(sycl::nd_item<3> item, porter::Local level_parts_memory,
    int cols, float shift, const float* __restrict__ input,
    const float* __restrict__ side, const float* __restrict__ expected,
    float* __restrict__ dst) {
  constexpr int BLOCK = 128;
  const int row = item.get_group(2), tid = item.get_local_id(2);

  float level = 0.0f;
  for (int col = tid; col < cols; col += BLOCK) {
    const float value = prepare_34(input[row * cols + col], shift);
    level += value * value;
  }
  auto& level_parts = porter::local_as<float[BLOCK / 32]>(level_parts_memory);
  for (int delta = 16; delta > 0; delta >>= 1) {
    level += porter::shuffle_xor(item.get_sub_group(), level, delta);
  }
  if (tid % 32 == 0) level_parts[tid / 32] = level;
  sycl::group_barrier(item.get_group());
  level = level_parts[0];
  for (int part = 1; part < BLOCK / 32; ++part) level += level_parts[part];
  const float inverse = sycl::rsqrt(level / cols + 1e-5f);

  for (int col = tid; col < cols; col += BLOCK) {
    float value = prepare_34(input[row * cols + col], shift) * inverse;
    float side_value = side[row];
    side_value = side_value / (1.0f + sycl::fabs(side_value));
    value += side_value;
    const float expected_value = expected[row * cols + col];
    value = 0.25f * (value - expected_value) * (value - expected_value);
    dst[row * cols + col] = value;
  }
}

void rms_norm_squared_error_34(porter::Launch launch,
    int cols, float shift, const float* __restrict__ input,
    const float* __restrict__ side, const float* __restrict__ expected,
    float* __restrict__ dst) {
  launch.submit(porter::kernel(__func__, cols, shift, input, side, expected,
      dst).needing(porter::warps).at_most(128), [&](sycl::handler& handler) {
    constexpr int BLOCK = 128;
    auto level_parts_memory = porter::local_bytes(handler, sizeof(float[BLOCK / 32]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      rms_norm_squared_error_34_kernel(item, level_parts_memory, cols, shift, input, side, expected, dst);
    });
  });
}
