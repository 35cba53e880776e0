#include <hip/hip_runtime.h>
#include "porter_hip.h"

__device__ float prelu_24(float x, float y) {
  return fmaxf(x, 0.0f) + y * fminf(x, 0.0f);
}

// Scans each row of a matrix, a warp a row. A carry links the pieces of 32 columns.
// Fused on the input: magnitude, swiglu, prelu.
// Fused on the result: gain, scale.
// Launch a grid of ceil_div(rows, 4), and blocks of 128.
__global__ void scan_rows_scale_24(
    const float* __restrict__ input, const float* __restrict__ up,
    const float* __restrict__ slopes, const float* __restrict__ gain,
    float* __restrict__ output, int rows, int cols, float alpha, float scale) {
  const int lane = threadIdx.x % 32;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
  if (row >= rows) return;  // the whole warp leaves together

  float carry = 0.0f;
  for (int first = 0; first < cols; first += 32) {
    const int col = first + lane;
    float running_sum = 0.0f;
    if (col < cols) {
      running_sum = input[row * cols + col];
      running_sum = fabsf(running_sum);
      const float up_value = up[col];
      running_sum = running_sum * up_value / (1.0f + __expf(-up_value));
      running_sum = prelu_24(running_sum, slopes[row * cols + col]);
    }
    #pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
      const float below = porter::shfl_up_sync(0xffffffffu, running_sum, delta);
      if (lane >= delta) running_sum += below;
    }
    running_sum += carry;
    carry = porter::shfl_sync(0xffffffffu, running_sum, 31);
    if (col < cols) {
      running_sum *= alpha;
      running_sum *= gain[row * cols + col];
      running_sum *= scale;
      output[row * cols + col] = running_sum;
    }
  }
}
