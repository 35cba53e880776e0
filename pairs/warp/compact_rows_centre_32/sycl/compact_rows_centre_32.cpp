#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Packs the chosen values of each row to its front, a warp a row. A ballot gives each its place.
// Fused on the input: plus elu of `side`, gate, centre.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
void compact_rows_centre_32_kernel(sycl::nd_item<3> item,
    const float* __restrict__ input, const float* __restrict__ bars,
    const float* __restrict__ side, const float* __restrict__ gate,
    const float* __restrict__ centre, float* __restrict__ packed,
    int* __restrict__ lengths, int rows, int cols) {
  const int lane = unsigned(item.get_local_id(2)) & 31;
  const int row = (unsigned(item.get_global_id(2))) >> 5;
  if (row >= rows) return;  // the whole warp leaves together

  int length = 0;
  for (int first = 0; first < cols; first += 32) {
    const int col = first + lane;
    const bool is_chosen = col < cols && input[row * cols + col] > bars[row];
    const unsigned votes = porter::ballot(item.get_sub_group(), is_chosen);
    if (is_chosen) {
      float value = input[row * cols + col];
      float side_value = side[row * cols + col];
      side_value = side_value > 0.0f ? side_value : sycl::expm1(side_value);
      value += side_value;
      value = value / (1.0f + sycl::exp(-gate[row * cols + col]));
      value -= centre[col];
      packed[row * cols + length + int(sycl::popcount(votes & ((1u << lane) - 1u)))] = value;
    }
    length += int(sycl::popcount(votes));
  }
  if (lane == 0) lengths[row] = length;
}

void compact_rows_centre_32(porter::Launch launch,
    const float* __restrict__ input, const float* __restrict__ bars,
    const float* __restrict__ side, const float* __restrict__ gate,
    const float* __restrict__ centre, float* __restrict__ packed,
    int* __restrict__ lengths, int rows, int cols) {
  launch.submit(porter::kernel(__func__, input, bars, side, gate, centre, packed, lengths, rows,
      cols).needing(porter::warps), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      compact_rows_centre_32_kernel(item, input, bars, side, gate, centre, packed, lengths, rows, cols);
    });
  });
}
