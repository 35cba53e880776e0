#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Takes several steps of diffusion in shared memory. Tiles overlap, since each step spoils a cell
// at each end.
// Fused on the input: magnitude, gamma, lorentz.
// Fused on the result: plus compress of `side`, squared_error, gain, blend, accumulate.
// Launch a grid of ceil_div(n, 64 - 2 * 3), and blocks of 64.
void diffuse_blend_25_kernel(sycl::nd_item<3> item, porter::Local cells_memory,
    const float* __restrict__ input, const float* __restrict__ side,
    const float* __restrict__ expected, const float* __restrict__ gain,
    const float* __restrict__ previous, float* __restrict__ saved,
    float* __restrict__ dst, float exponent, float beta, int n) {
  const int BLOCK = 64;
  const int STEPS = 3;
  auto& cells = porter::local_as<float[BLOCK]>(cells_memory);
  const int tid = item.get_local_id(2);
  const int i = (int)unsigned(item.get_group(2)) * (BLOCK - 2 * STEPS) + tid - STEPS;
  const bool is_inside = i >= 0 && i < n;

  float heat = 0.0f;
  if (is_inside) {
    heat = input[i];
    heat = sycl::fabs(heat);
    heat = sycl::pow(heat + 0.125f, exponent);
    heat = 1.0f / (1.0f + heat * heat);
  }
  for (int step = 0; step < STEPS; ++step) {
    cells[tid] = heat;
    sycl::group_barrier(item.get_group());
    if (is_inside && tid > 0 && tid < BLOCK - 1) {
      heat += (cells[tid - 1] - 2.0f * heat + cells[tid + 1]) / 5.0f;
    }
    sycl::group_barrier(item.get_group());
  }
  if (is_inside && tid >= STEPS && tid < BLOCK - STEPS) {
    float side_value = side[i];
    side_value = sycl::copysign(sycl::log1p(sycl::fabs(side_value)), side_value);
    heat += side_value;
    const float expected_value = expected[i];
    heat = 0.25f * (heat - expected_value) * (heat - expected_value);
    heat *= gain[i];
    saved[i] = heat;  // for a later pass
    const float previous_value = previous[i];
    heat = previous_value + 0.625f * (heat - previous_value);
    dst[i] = heat + beta * dst[i];
  }
}

void diffuse_blend_25(porter::Launch launch,
    const float* __restrict__ input, const float* __restrict__ side,
    const float* __restrict__ expected, const float* __restrict__ gain,
    const float* __restrict__ previous, float* __restrict__ saved,
    float* __restrict__ dst, float exponent, float beta, int n) {
  launch.submit(porter::kernel(__func__, input, side, expected, gain, previous, saved, dst, exponent, beta,
      n), [&](sycl::handler& handler) {
    const int BLOCK = 64;
    auto cells_memory = porter::local_bytes(handler, sizeof(float[BLOCK]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      diffuse_blend_25_kernel(item, cells_memory, input, side, expected, gain, previous, saved, dst,
          exponent, beta, n);
    });
  });
}
