#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Sorts each row's values by their keys, stably: an element's place is the number that go before
// it.
// Fused on the result: times swiglu of `side`, square, squareplus, hypot, skip connection.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 4), and blocks of 32 x 4.
void rank_sort_hypot_51_kernel(sycl::nd_item<3> item,
    const float* keys, const float* values, const float* side, const float* up,
    const float* imaginary, float* out, int rows, int cols) {
  const int col = item.get_global_id(2);
  const int row = item.get_global_id(1);
  if (col >= cols || row >= rows) return;

  const float key = keys[row * cols + col];
  int rank = 0;
  for (int other = 0; other < cols; ++other) {
    const float rival = keys[row * cols + other];
    if (rival < key || (rival == key && other < col)) ++rank;
  }
  float value = values[row * cols + col];
  float side_value = side[row * cols + rank];
  const float up_value = up[row * cols + rank];
  side_value = side_value * up_value / (1.0f + sycl::exp(-up_value));
  value *= side_value;
  const float skip = value;
  value = 0.5f * value * value;
  value = 0.5f * (value + sycl::sqrt(value * value + 4.0f));
  value = sycl::hypot(value, imaginary[row * cols + rank]);
  value += skip;
  out[row * cols + rank] = value;
}

void rank_sort_hypot_51(porter::Launch launch,
    const float* keys, const float* values, const float* side, const float* up,
    const float* imaginary, float* out, int rows, int cols) {
  launch.submit(porter::kernel(__func__, keys, values, side, up, imaginary, out, rows,
      cols), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      rank_sort_hypot_51_kernel(item, keys, values, side, up, imaginary, out, rows, cols);
    });
  });
}
