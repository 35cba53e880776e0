#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Multiplies a matrix by a vector, a warp a row.
// Fused on the input: elu, times softplus of `side`.
// Fused on the result: times huber of `extra`, plus snake of `aux`, plus isru of `side2`.
// Launch a grid of 2, and blocks of 128.
__global__ void gemv_48(
    const float* __restrict__ matrix, const float* __restrict__ vector,
    const float* __restrict__ side, const float* __restrict__ extra,
    const float* __restrict__ aux, const float* __restrict__ side2,
    float* __restrict__ saved, float* __restrict__ output, int rows, int cols,
    float alpha) {
  const int lane = threadIdx.x & 31;
  const int block_warps = blockDim.x / 32;
  for (int row = blockIdx.x * block_warps + threadIdx.x / 32; row < rows; row += gridDim.x * block_warps) {
    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32) {
      float value = vector[col];
      value = value > 0.0f ? value : expm1f(value);
      float side_value = side[col];
      side_value = fmaxf(side_value, 0.0f) + log1pf(expf(-fabsf(side_value)));
      value *= side_value;
      sum += matrix[row * cols + col] * value;
    }
    #pragma unroll
    for (int delta = 16; delta > 0; delta >>= 1) {
      sum += porter::shfl_xor_sync(0xffffffffu, sum, delta);
    }
    if (lane == 0) {
      sum *= alpha;
      float extra_value = extra[row];
      extra_value = fabsf(extra_value) < 1.0f ? 0.5f * extra_value * extra_value : fabsf(extra_value) - 0.5f;
      sum *= extra_value;
      saved[row] = sum;  // for a later pass
      float aux_value = aux[row];
      aux_value = aux_value + sinf(aux_value) * sinf(aux_value);
      sum += aux_value;
      float side2_value = side2[row];
      side2_value *= rsqrtf(1.0f + side2_value * side2_value);
      sum += side2_value;
      output[row] = sum;
    }
  }
}
