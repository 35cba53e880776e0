#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Multiplies a matrix by a vector, a warp a row.
// Fused on the input: elu, times softplus of `side`.
// Fused on the result: times huber of `extra`, plus snake of `aux`, plus isru of `side2`.
// Launch a grid of 2, and blocks of 128.
void gemv_48_kernel(sycl::nd_item<3> item,
    const float* __restrict__ matrix, const float* __restrict__ vector,
    const float* __restrict__ side, const float* __restrict__ extra,
    const float* __restrict__ aux, const float* __restrict__ side2,
    float* __restrict__ saved, float* __restrict__ output, int rows, int cols,
    float alpha) {
  const int lane = unsigned(item.get_local_id(2)) & 31;
  const int block_warps = unsigned(item.get_local_range(2)) / 32;
  for (int row = unsigned(item.get_group(2)) * block_warps + unsigned(item.get_local_id(2)) / 32; row < rows; row += unsigned(item.get_group_range(2)) * block_warps) {
    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32) {
      float value = vector[col];
      value = value > 0.0f ? value : sycl::expm1(value);
      float side_value = side[col];
      side_value = sycl::fmax(side_value, 0.0f) + sycl::log1p(sycl::exp(-sycl::fabs(side_value)));
      value *= side_value;
      sum += matrix[row * cols + col] * value;
    }
    #pragma unroll
    for (int delta = 16; delta > 0; delta >>= 1) {
      sum += porter::shuffle_xor(item.get_sub_group(), sum, delta);
    }
    if (lane == 0) {
      sum *= alpha;
      float extra_value = extra[row];
      extra_value = sycl::fabs(extra_value) < 1.0f ? 0.5f * extra_value * extra_value : sycl::fabs(extra_value) - 0.5f;
      sum *= extra_value;
      saved[row] = sum;  // for a later pass
      float aux_value = aux[row];
      aux_value = aux_value + sycl::sin(aux_value) * sycl::sin(aux_value);
      sum += aux_value;
      float side2_value = side2[row];
      side2_value *= sycl::rsqrt(1.0f + side2_value * side2_value);
      sum += side2_value;
      output[row] = sum;
    }
  }
}

void gemv_48(porter::Launch launch,
    const float* __restrict__ matrix, const float* __restrict__ vector,
    const float* __restrict__ side, const float* __restrict__ extra,
    const float* __restrict__ aux, const float* __restrict__ side2,
    float* __restrict__ saved, float* __restrict__ output, int rows, int cols,
    float alpha) {
  launch.submit(porter::kernel(__func__, matrix, vector, side, extra, aux, side2, saved, output, rows, cols,
      alpha).needing(porter::warps), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      gemv_48_kernel(item, matrix, vector, side, extra, aux, side2, saved, output, rows, cols, alpha);
    });
  });
}
