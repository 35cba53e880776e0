#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float bent_28(float x) {
  return x + 0.5f * x * x / (sycl::sqrt(x * x + 1.0f) + 1.0f);
}

// Makes a histogram of each row, with bins between sorted edges, and scales it to a density.
// Fused on the result: decay, plus isru of `side`, mish, scale, bent.
// Launch a grid of rows, and blocks of 96.
void row_histogram_bent_28_kernel(sycl::nd_item<3> item, porter::Local counts_memory,
    float* __restrict__ dst, const float* __restrict__ input,
    const float* __restrict__ edges, const float* __restrict__ side, float scale,
    int cols) {
  const int BINS = 8;
  auto& counts = porter::local_as<int[BINS]>(counts_memory);
  const int row = item.get_group(2);
  if (unsigned(item.get_local_id(2)) < BINS) counts[item.get_local_id(2)] = 0;
  sycl::group_barrier(item.get_group());

  for (int col = item.get_local_id(2); col < cols; col += unsigned(item.get_local_range(2))) {
    const float value = input[row * cols + col];
    int low = 0, high = BINS - 1;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (value < edges[middle]) high = middle;
      else low = middle + 1;
    }
    porter::atomic_add(&counts[low], 1);
  }
  sycl::group_barrier(item.get_group());

  const int bin = item.get_local_id(2);
  if (bin < BINS) {
    float density = (float)(counts[bin] * BINS) / cols;
    density = sycl::exp2(-density);
    float side_value = side[row];
    side_value *= sycl::rsqrt(1.0f + side_value * side_value);
    density += side_value;
    density *= sycl::tanh(sycl::log1p(sycl::exp(density)));
    density *= scale;
    density = bent_28(density);
    dst[row * BINS + bin] = density;
  }
}

void row_histogram_bent_28(porter::Launch launch,
    float* __restrict__ dst, const float* __restrict__ input,
    const float* __restrict__ edges, const float* __restrict__ side, float scale,
    int cols) {
  launch.submit(porter::kernel(__func__, dst, input, edges, side, scale, cols), [&](sycl::handler& handler) {
    const int BINS = 8;
    auto counts_memory = porter::local_bytes(handler, sizeof(int[BINS]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      row_histogram_bent_28_kernel(item, counts_memory, dst, input, edges, side, scale, cols);
    });
  });
}
