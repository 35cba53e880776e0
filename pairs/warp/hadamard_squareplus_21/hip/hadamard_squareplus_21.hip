#include <hip/hip_runtime.h>
#include "porter_hip.h"

__device__ inline float shrink_21(float x, float y) {
  return copysignf(fmaxf(fabsf(x) - y, 0.0f), x);
}

// Takes the Walsh-Hadamard transform of each group of values, by exchanges between lanes.
// Fused on the input: scale, shrink.
// Fused on the result: normalise, centre, swiglu, squareplus, skip connection, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
__global__ void hadamard_squareplus_21(
    float* output, const float* input, const float* variance, const float* centre,
    const float* up, float scale, float lambda, float alpha, int rows) {
  const int GROUP = 16;
  const int lane = threadIdx.x & 31;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
  if (row >= rows) return;  // the whole warp leaves together

  float value = input[row * 32 + lane];
  value *= scale;
  value = shrink_21(value, lambda);
  for (int bit = 1; bit < GROUP; bit <<= 1) {
    const float other = porter::shfl_xor_sync(0xffffffffu, value, bit);
    value = (lane & bit) ? other - value : other + value;
  }
  value *= alpha;
  value *= rsqrtf(variance[row] + 1e-5f);
  value -= centre[row * 32 + lane];
  const float skip = value;
  const float up_value = up[row * 32 + lane];
  value = value * up_value / (1.0f + __expf(-up_value));
  value = 0.5f * (value + sqrtf(value * value + 4.0f));
  value += skip;
  output[row * 32 + lane] += value;
}
