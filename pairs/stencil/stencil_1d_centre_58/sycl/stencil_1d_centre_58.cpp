#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float prepare_58(float x, float cap) {
  x = 0.5f * (x + sycl::sqrt(x * x + 4.0f));
  return cap * sycl::tanh(x / cap);
}

int mirror_58(int i, int n) {
  return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// mirrored.
// Fused on the input: squareplus, soft_cap.
// Fused on the result: isru, arctan, centre, skip connection.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
void stencil_1d_centre_58_kernel(sycl::nd_item<3> item, porter::Local tile_memory,
    const float* input, const float* taps, const float* centre, float* result,
    int n, float cap) {
  constexpr int BLOCK = 64;
  constexpr int RADIUS = 1;
  auto& tile = porter::local_as<float[BLOCK + 2 * RADIUS]>(tile_memory);
  const int first = item.get_group(2) * BLOCK, i = first + item.get_local_id(2);

  for (int slot = item.get_local_id(2); slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
    const int wanted = first + slot - RADIUS;
    if (wanted >= n + RADIUS) break;
    const int source = mirror_58(wanted, n);
    tile[slot] = prepare_58(input[source], cap);
  }
  sycl::group_barrier(item.get_group());
  if (i >= n) return;

  const float* middle = tile + unsigned(item.get_local_id(2)) + RADIUS;
  float sum = taps[0] * middle[0];
  for (int d = 1; d <= RADIUS; ++d) {
    sum += taps[d] * (middle[-d] + middle[d]);
  }
  const float skip = sum;
  sum *= sycl::rsqrt(1.0f + sum * sum);
  sum = 0.63661977f * sycl::atan(sum);
  sum -= centre[i];
  sum += skip;
  result[i] = sum;
}

void stencil_1d_centre_58(porter::Launch launch,
    const float* input, const float* taps, const float* centre, float* result,
    int n, float cap) {
  launch.submit(porter::kernel(__func__, input, taps, centre, result, n, cap), [&](sycl::handler& handler) {
    constexpr int BLOCK = 64;
    constexpr int RADIUS = 1;
    auto tile_memory = porter::local_bytes(handler, sizeof(float[BLOCK + 2 * RADIUS]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      stencil_1d_centre_58_kernel(item, tile_memory, input, taps, centre, result, n, cap);
    });
  });
}
