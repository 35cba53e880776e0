#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Computes the entries of a times the transpose of b that a sparse pattern names.
// Fused on the input: squared_error, bent.
// Fused on the result: gelu_tanh, silu, tanh, swiglu.
// Launch a grid of 3, and blocks of 128.
void sddmm_swiglu_52_kernel(sycl::nd_item<3> item,
    const int* entry_rows, const int* entry_cols, const float* a,
    const float* b, const float* expected, const float* up, float* out,
    int inner, int entries, float alpha) {
  const int grid_threads = item.get_global_range(2);
  for (int entry = item.get_global_id(2); entry < entries; entry += grid_threads) {
    const int row = entry_rows[entry], col = entry_cols[entry];
    float sum = 0.0f;
    for (int k = 0; k < inner; ++k) {
      float left = a[row * inner + k];
      const float expected_value = expected[row * inner + k];
      left = 0.25f * (left - expected_value) * (left - expected_value);
      left = left + 0.5f * left * left / (sycl::sqrt(left * left + 1.0f) + 1.0f);
      sum += left * b[col * inner + k];
    }
    sum *= alpha;
    sum = 0.5f * sum * (1.0f + sycl::tanh(0.7978846f * (sum + 0.044715f * sum * sum * sum)));
    sum = sum / (1.0f + sycl::exp(-sum));
    sum = sycl::tanh(sum);
    const float up_value = up[entry];
    sum = sum * up_value / (1.0f + sycl::exp(-up_value));
    out[entry] = sum;
  }
}

void sddmm_swiglu_52(porter::Launch launch,
    const int* entry_rows, const int* entry_cols, const float* a,
    const float* b, const float* expected, const float* up, float* out,
    int inner, int entries, float alpha) {
  launch.submit(porter::kernel(__func__, entry_rows, entry_cols, a, b, expected, up, out, inner, entries,
      alpha), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      sddmm_swiglu_52_kernel(item, entry_rows, entry_cols, a, b, expected, up, out, inner, entries,
          alpha);
    });
  });
}
