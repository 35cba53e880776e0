#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float preprocess_3(float x) {
  return x / (1.0f + sycl::exp(-1.702f * x));
}

inline float hard_swish_3(float x) {
  return x * sycl::fmin(sycl::fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// periodic.
// Fused on the input: quick_gelu.
// Fused on the result: normalise, swiglu, plus hard_swish of `side`.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
void stencil_1d_swiglu_3_kernel(sycl::nd_item<3> item, porter::Local tile_memory,
    float* out, const float* input, const float* taps, const float* variance,
    const float* up, const float* side, int n) {
  const int BLOCK = 64;
  const int RADIUS = 3;
  auto& tile = porter::local_as<float[BLOCK + 2 * RADIUS]>(tile_memory);
  const int first = item.get_group(2) * BLOCK, i = first + item.get_local_id(2);

  for (int slot = item.get_local_id(2); slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
    const int wanted = first + slot - RADIUS;
    if (wanted >= n + RADIUS) break;
    const int source = (wanted + n) % n;
    tile[slot] = preprocess_3(input[source]);
  }
  sycl::group_barrier(item.get_group());
  if (i >= n) return;

  const float* middle = tile + unsigned(item.get_local_id(2)) + RADIUS;
  float sum = taps[0] * middle[0];
  #pragma unroll
  for (int d = 1; d <= RADIUS; ++d) {
    sum += taps[d] * (middle[-d] + middle[d]);
  }
  sum *= sycl::rsqrt(variance[i] + 1e-5f);
  const float up_value = up[i];
  sum = sum * up_value / (1.0f + sycl::exp(-up_value));
  float side_value = side[i];
  side_value = hard_swish_3(side_value);
  sum += side_value;
  out[i] = sum;
}

void stencil_1d_swiglu_3(porter::Launch launch,
    float* out, const float* input, const float* taps, const float* variance,
    const float* up, const float* side, int n) {
  launch.submit(porter::kernel(__func__, out, input, taps, variance, up, side,
      n), [&](sycl::handler& handler) {
    const int BLOCK = 64;
    const int RADIUS = 3;
    auto tile_memory = porter::local_bytes(handler, sizeof(float[BLOCK + 2 * RADIUS]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      stencil_1d_swiglu_3_kernel(item, tile_memory, out, input, taps, variance, up, side, n);
    });
  });
}
