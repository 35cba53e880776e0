#include <hip/hip_runtime.h>

// Computes the entries of a times the transpose of b that a sparse pattern names.
// Fused on the input: squared_error, bent.
// Fused on the result: gelu_tanh, silu, tanh, swiglu.
// Launch a grid of 3, and blocks of 128.
__global__ void sddmm_swiglu_52(
    const int* entry_rows, const int* entry_cols, const float* a,
    const float* b, const float* expected, const float* up, float* out,
    int inner, int entries, float alpha) {
  const int grid_threads = gridDim.x * blockDim.x;
  for (int entry = blockIdx.x * blockDim.x + threadIdx.x; entry < entries; entry += grid_threads) {
    const int row = entry_rows[entry], col = entry_cols[entry];
    float sum = 0.0f;
    for (int k = 0; k < inner; ++k) {
      float left = a[row * inner + k];
      const float expected_value = expected[row * inner + k];
      left = 0.25f * (left - expected_value) * (left - expected_value);
      left = left + 0.5f * left * left / (sqrtf(left * left + 1.0f) + 1.0f);
      sum += left * b[col * inner + k];
    }
    sum *= alpha;
    sum = 0.5f * sum * (1.0f + tanhf(0.7978846f * (sum + 0.044715f * sum * sum * sum)));
    sum = sum / (1.0f + expf(-sum));
    sum = tanhf(sum);
    const float up_value = up[entry];
    sum = sum * up_value / (1.0f + __expf(-up_value));
    out[entry] = sum;
  }
}
