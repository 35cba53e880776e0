// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "sddmm_swiglu_52.kernels.h"
#include "sddmm_swiglu_52.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace sddmm_swiglu_52_kernels {

// Computes the entries of a times the transpose of b that a sparse pattern names.
// Fused on the input: squared_error, bent.
// Fused on the result: gelu_tanh, silu, tanh, swiglu.
// Launch a grid of 3, and blocks of 128.
static inline void sddmm_swiglu_52_block(porter::Block block, const int* entry_rows, const int* entry_cols,
                                         const float* a, const float* b, const float* expected,
                                         const float* up, float* out, int inner, int entries, float alpha) {
    const int grid_threads = block.grid.x * block.size.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_entry = block.index.x * block.size.x; inside.keep_below(first_entry, entries);
             first_entry += grid_threads) {
            for (int x = inside.begin; x < inside.end; x++) {
                int entry = first_entry + x;
                const int row = entry_rows[entry];
                const int col = entry_cols[entry];
                float sum = 0.0f;
                for (int k = 0; k < inner; ++k) {
                    float left = a[row * inner + k];
                    const float expected_value = expected[row * inner + k];
                    left = 0.25f * (left - expected_value) * (left - expected_value);
                    left = left + 0.5f * left * left / (std::sqrt(left * left + 1.0f) + 1.0f);
                    sum += left * b[col * inner + k];
                }
                sum *= alpha;
                sum = 0.5f * sum * (1.0f + porter_tanh(0.7978846f * (sum + 0.044715f * sum * sum * sum)));
                sum = sum / (1.0f + porter_exp(-sum));
                sum = porter_tanh(sum);
                const float up_value = up[entry];
                sum = sum * up_value / (1.0f + porter_exp(-up_value));
                out[entry] = sum;
            }
        }
    }
}

void sddmm_swiglu_52(const porter::Launch& launch, const int* entry_rows, const int* entry_cols,
                     const float* a, const float* b, const float* expected, const float* up, float* out,
                     int inner, int entries, float alpha) {
    porter::run_grid<sddmm_swiglu_52_block>(launch, entry_rows, entry_cols, a, b, expected, up, out, inner,
                                            entries, alpha);
}

}  // namespace sddmm_swiglu_52_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"sddmm_swiglu_52", porter::by_addresses<::sddmm_swiglu_52_kernels::sddmm_swiglu_52>},
    {nullptr, nullptr},
};
