#include <hip/hip_runtime.h>
#include "porter_hip.h"

__device__ float prepare_34(float x, float shift) {
  x = 0.5f * (x + sqrtf(x * x + 4.0f));
  return fmaf(x, 0.75f, shift);
}

// Normalises each row to a root mean square of 1, a block a row.
// Fused on the input: squareplus, affine.
// Fused on the result: plus softsign of `side`, squared_error.
// Launch a grid of rows, and blocks of 128.
__global__ void __launch_bounds__(128) rms_norm_squared_error_34(
    int cols, float shift, const float* __restrict__ input,
    const float* __restrict__ side, const float* __restrict__ expected,
    float* __restrict__ dst) {
  constexpr int BLOCK = 128;
  const int row = blockIdx.x, tid = threadIdx.x;

  float level = 0.0f;
  for (int col = tid; col < cols; col += BLOCK) {
    const float value = prepare_34(input[row * cols + col], shift);
    level += value * value;
  }
  __shared__ float level_parts[BLOCK / 32];
  for (int delta = 16; delta > 0; delta >>= 1) {
    level += porter::shfl_xor_sync(0xffffffffu, level, delta);
  }
  if (tid % 32 == 0) level_parts[tid / 32] = level;
  __syncthreads();
  level = level_parts[0];
  for (int part = 1; part < BLOCK / 32; ++part) level += level_parts[part];
  const float inverse = rsqrtf(level / cols + 1e-5f);

  for (int col = tid; col < cols; col += BLOCK) {
    float value = prepare_34(input[row * cols + col], shift) * inverse;
    float side_value = side[row];
    side_value = side_value / (1.0f + fabsf(side_value));
    value += side_value;
    const float expected_value = expected[row * cols + col];
    value = 0.25f * (value - expected_value) * (value - expected_value);
    dst[row * cols + col] = value;
  }
}
