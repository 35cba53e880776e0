#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float transform_26(float x, float lambda, float cap) {
  x = sycl::copysign(sycl::fmax(sycl::fabs(x) - lambda, 0.0f), x);
  return cap * sycl::tanh(x / cap);
}

// Multiplies a by b. Each thread keeps a patch of the product in registers, and adds outer products
// to it.
// Fused on the input: shrink, soft_cap.
// Fused on the result: gaussian, gamma.
// Launch a grid of ceil_div(patch_cols, 32) x ceil_div(patch_rows, 4), and blocks of 32 x 4.
void gemm_blocked_gamma_26_kernel(sycl::nd_item<3> item,
    float* __restrict__ dst, const float* __restrict__ a,
    const float* __restrict__ b, float lambda, float cap, float alpha, float exponent, int rows,
    int cols, int inner, int patch_rows, int patch_cols) {
  const int PATCH_Y = 4;
  const int PATCH_X = 2;
  const int px = item.get_global_id(2);
  const int py = item.get_global_id(1);
  if (px < patch_cols && py < patch_rows) {
    float sums[PATCH_Y][PATCH_X] = {};
    for (int k = 0; k < inner; ++k) {
      float right[PATCH_X];
      for (int x = 0; x < PATCH_X; ++x) {
        right[x] = b[k * cols + sycl::min(px * PATCH_X + x, cols - 1)];
      }
      for (int y = 0; y < PATCH_Y; ++y) {
        const int row = sycl::min(py * PATCH_Y + y, rows - 1);
        const float left = transform_26(a[row * inner + k], lambda, cap);
        for (int x = 0; x < PATCH_X; ++x) sums[y][x] += left * right[x];
      }
    }
    for (int y = 0; y < PATCH_Y; ++y) {
      for (int x = 0; x < PATCH_X; ++x) {
        const int row = py * PATCH_Y + y, col = px * PATCH_X + x;
        if (row >= rows || col >= cols) continue;
        float sum = sums[y][x];
        sum *= alpha;
        sum = sycl::exp(-0.25f * sum * sum);
        sum = sycl::pow(sum + 0.125f, exponent);
        dst[row * cols + col] = sum;
      }
    }
  }
}

void gemm_blocked_gamma_26(porter::Launch launch,
    float* __restrict__ dst, const float* __restrict__ a,
    const float* __restrict__ b, float lambda, float cap, float alpha, float exponent, int rows,
    int cols, int inner, int patch_rows, int patch_cols) {
  launch.submit(porter::kernel(__func__, dst, a, b, lambda, cap, alpha, exponent, rows, cols, inner,
      patch_rows, patch_cols), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      gemm_blocked_gamma_26_kernel(item, dst, a, b, lambda, cap, alpha, exponent, rows, cols, inner,
          patch_rows, patch_cols);
    });
  });
}
