#include <hip/hip_runtime.h>

__device__ __forceinline__ float preprocess_3(float x) {
  return x / (1.0f + __expf(-1.702f * x));
}

__device__ inline float hard_swish_3(float x) {
  return x * fminf(fmaxf(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// periodic.
// Fused on the input: quick_gelu.
// Fused on the result: normalise, swiglu, plus hard_swish of `side`.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
__global__ void stencil_1d_swiglu_3(
    float* out, const float* input, const float* taps, const float* variance,
    const float* up, const float* side, int n) {
  const int BLOCK = 64;
  const int RADIUS = 3;
  __shared__ float tile[BLOCK + 2 * RADIUS];
  const int first = blockIdx.x * BLOCK, i = first + threadIdx.x;

  for (int slot = threadIdx.x; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
    const int wanted = first + slot - RADIUS;
    if (wanted >= n + RADIUS) break;
    const int source = (wanted + n) % n;
    tile[slot] = preprocess_3(input[source]);
  }
  __syncthreads();
  if (i >= n) return;

  const float* middle = tile + threadIdx.x + RADIUS;
  float sum = taps[0] * middle[0];
  #pragma unroll
  for (int d = 1; d <= RADIUS; ++d) {
    sum += taps[d] * (middle[-d] + middle[d]);
  }
  sum *= rsqrtf(variance[i] + 1e-5f);
  const float up_value = up[i];
  sum = sum * up_value / (1.0f + __expf(-up_value));
  float side_value = side[i];
  side_value = hard_swish_3(side_value);
  sum += side_value;
  out[i] = sum;
}
