#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Multiplies a matrix in ELLPACK form, padded with negative columns, by a vector.
// Fused on the input: squared_error, affine.
// Fused on the result: times scale of `side`, silu, tanh, residual, accumulate.
// Launch a grid of ceil_div(rows, 96), and blocks of 96.
void spmv_ell_residual_8_kernel(sycl::nd_item<3> item,
    float* saved, float* output, const float* values, const float* vector,
    const int* columns, const float* expected, const float* side,
    const float* residual, float shift, float scale, int rows, int slots) {
  const int row = item.get_global_id(2);
  if (row >= rows) return;

  float sum = 0.0f;
  for (int slot = 0; slot < slots; ++slot) {
    const int col = columns[slot * rows + row];
    if (col < 0) continue;
    float value = vector[col];
    const float expected_value = expected[col];
    value = 0.25f * (value - expected_value) * (value - expected_value);
    value = sycl::fma(value, 0.75f, shift);
    sum += values[slot * rows + row] * value;
  }
  float side_value = side[row];
  side_value *= scale;
  sum *= side_value;
  sum = sum / (1.0f + sycl::exp(-sum));
  sum = sycl::tanh(sum);
  saved[row] = sum;  // for a later pass
  sum += residual[row];
  output[row] += sum;
}

void spmv_ell_residual_8(porter::Launch launch,
    float* saved, float* output, const float* values, const float* vector,
    const int* columns, const float* expected, const float* side,
    const float* residual, float shift, float scale, int rows, int slots) {
  launch.submit(porter::kernel(__func__, saved, output, values, vector, columns, expected, side, residual,
      shift, scale, rows, slots), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      spmv_ell_residual_8_kernel(item, saved, output, values, vector, columns, expected, side, residual,
          shift, scale, rows, slots);
    });
  });
}
