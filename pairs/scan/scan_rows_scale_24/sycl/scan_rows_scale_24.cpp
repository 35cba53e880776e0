#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float prelu_24(float x, float y) {
  return sycl::fmax(x, 0.0f) + y * sycl::fmin(x, 0.0f);
}

// Scans each row of a matrix, a warp a row. A carry links the pieces of 32 columns.
// Fused on the input: magnitude, swiglu, prelu.
// Fused on the result: gain, scale.
// Launch a grid of ceil_div(rows, 4), and blocks of 128.
void scan_rows_scale_24_kernel(sycl::nd_item<3> item,
    const float* __restrict__ input, const float* __restrict__ up,
    const float* __restrict__ slopes, const float* __restrict__ gain,
    float* __restrict__ output, int rows, int cols, float alpha, float scale) {
  const int lane = unsigned(item.get_local_id(2)) % 32;
  const int row = (unsigned(item.get_global_id(2))) >> 5;
  if (row >= rows) return;  // the whole warp leaves together

  float carry = 0.0f;
  for (int first = 0; first < cols; first += 32) {
    const int col = first + lane;
    float running_sum = 0.0f;
    if (col < cols) {
      running_sum = input[row * cols + col];
      running_sum = sycl::fabs(running_sum);
      const float up_value = up[col];
      running_sum = running_sum * up_value / (1.0f + sycl::exp(-up_value));
      running_sum = prelu_24(running_sum, slopes[row * cols + col]);
    }
    #pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
      const float below = porter::shuffle_up(item.get_sub_group(), running_sum, delta);
      if (lane >= delta) running_sum += below;
    }
    running_sum += carry;
    carry = porter::shuffle(item.get_sub_group(), running_sum, 31);
    if (col < cols) {
      running_sum *= alpha;
      running_sum *= gain[row * cols + col];
      running_sum *= scale;
      output[row * cols + col] = running_sum;
    }
  }
}

void scan_rows_scale_24(porter::Launch launch,
    const float* __restrict__ input, const float* __restrict__ up,
    const float* __restrict__ slopes, const float* __restrict__ gain,
    float* __restrict__ output, int rows, int cols, float alpha, float scale) {
  launch.submit(porter::kernel(__func__, input, up, slopes, gain, output, rows, cols, alpha,
      scale).needing(porter::warps), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      scan_rows_scale_24_kernel(item, input, up, slopes, gain, output, rows, cols, alpha, scale);
    });
  });
}
