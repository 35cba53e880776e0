#include <hip/hip_runtime.h>

// Sorts each row's values by their keys, stably: an element's place is the number that go before
// it.
// Fused on the result: times swiglu of `side`, square, squareplus, hypot, skip connection.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 4), and blocks of 32 x 4.
__global__ void rank_sort_hypot_51(
    const float* keys, const float* values, const float* side, const float* up,
    const float* imaginary, float* out, int rows, int cols) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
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
  side_value = side_value * up_value / (1.0f + __expf(-up_value));
  value *= side_value;
  const float skip = value;
  value = 0.5f * value * value;
  value = 0.5f * (value + sqrtf(value * value + 4.0f));
  value = hypotf(value, imaginary[row * cols + rank]);
  value += skip;
  out[row * cols + rank] = value;
}
