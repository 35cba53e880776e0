#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Packs the chosen values of each row to its front, a warp a row. A ballot gives each its place.
// Fused on the input: plus elu of `side`, gate, centre.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
__global__ void compact_rows_centre_32(
    const float* __restrict__ input, const float* __restrict__ bars,
    const float* __restrict__ side, const float* __restrict__ gate,
    const float* __restrict__ centre, float* __restrict__ packed,
    int* __restrict__ lengths, int rows, int cols) {
  const int lane = threadIdx.x & 31;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
  if (row >= rows) return;  // the whole warp leaves together

  int length = 0;
  for (int first = 0; first < cols; first += 32) {
    const int col = first + lane;
    const bool is_chosen = col < cols && input[row * cols + col] > bars[row];
    const unsigned votes = porter::ballot_sync(0xffffffffu, is_chosen);
    if (is_chosen) {
      float value = input[row * cols + col];
      float side_value = side[row * cols + col];
      side_value = side_value > 0.0f ? side_value : expm1f(side_value);
      value += side_value;
      value = value / (1.0f + expf(-gate[row * cols + col]));
      value -= centre[col];
      packed[row * cols + length + porter::popc(votes & ((1u << lane) - 1u))] = value;
    }
    length += porter::popc(votes);
  }
  if (lane == 0) lengths[row] = length;
}
