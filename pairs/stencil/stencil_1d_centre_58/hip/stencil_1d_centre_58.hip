#include <hip/hip_runtime.h>

__device__ float prepare_58(float x, float cap) {
  x = 0.5f * (x + sqrtf(x * x + 4.0f));
  return cap * tanhf(x / cap);
}

__device__ int mirror_58(int i, int n) {
  return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// mirrored.
// Fused on the input: squareplus, soft_cap.
// Fused on the result: isru, arctan, centre, skip connection.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
__global__ void stencil_1d_centre_58(
    const float* input, const float* taps, const float* centre, float* result,
    int n, float cap) {
  constexpr int BLOCK = 64;
  constexpr int RADIUS = 1;
  __shared__ float tile[BLOCK + 2 * RADIUS];
  const int first = blockIdx.x * BLOCK, i = first + threadIdx.x;

  for (int slot = threadIdx.x; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
    const int wanted = first + slot - RADIUS;
    if (wanted >= n + RADIUS) break;
    const int source = mirror_58(wanted, n);
    tile[slot] = prepare_58(input[source], cap);
  }
  __syncthreads();
  if (i >= n) return;

  const float* middle = tile + threadIdx.x + RADIUS;
  float sum = taps[0] * middle[0];
  for (int d = 1; d <= RADIUS; ++d) {
    sum += taps[d] * (middle[-d] + middle[d]);
  }
  const float skip = sum;
  sum *= rsqrtf(1.0f + sum * sum);
  sum = 0.63661977f * atanf(sum);
  sum -= centre[i];
  sum += skip;
  result[i] = sum;
}
