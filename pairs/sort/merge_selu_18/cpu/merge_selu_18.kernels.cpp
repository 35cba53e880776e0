// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "merge_selu_18.kernels.h"
#include "merge_selu_18.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace merge_selu_18_kernels {

// Merges two sorted arrays. Each thread finds its element by a binary search along a diagonal.
// Fused on the result: normalise, silu, flip, selu, accumulate.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
static inline void merge_selu_18_block(porter::Block block, int* sources, float* saved, float* result,
                                       const float* a, const float* b, const float* variance,
                                       const uint8_t* negate, int a_count, int b_count, int n) {
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), n)) {
            for (int x = inside.begin; x < inside.end; x++) {
                const int i = block.index.x * block.size.x + x;

                int low = porter_max_int(0, i - b_count);
                int high = porter_min_int(i, a_count);
                while (low < high) {
                    const int middle = low + ((high - low) >> 1);
                    if (a[middle] <= b[i - middle - 1]) {
                        low = middle + 1;
                    } else {
                        high = middle;
                    }
                }
                const bool from_a = low < a_count && (i - low >= b_count || a[low] <= b[i - low]);
                float value = from_a ? a[low] : b[i - low];
                sources[i] = from_a ? low : a_count + i - low;
                value *= porter_rsqrt(variance[i] + 1e-5f);
                saved[i] = value;  // for a later pass
                value = value / (1.0f + porter_exp(-value));
                value = negate[i] ? -value : value;
                value = 1.0507f * (value > 0.0f ? value : 1.6733f * (porter_exp(value) - 1.0f));
                result[i] += value;
            }
        }
    }
}

void merge_selu_18(const porter::Launch& launch, int* sources, float* saved, float* result, const float* a,
                   const float* b, const float* variance, const uint8_t* negate, int a_count, int b_count,
                   int n) {
    porter::run_grid<merge_selu_18_block>(launch, sources, saved, result, a, b, variance, negate, a_count,
                                          b_count, n);
}

}  // namespace merge_selu_18_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"merge_selu_18", porter::by_addresses<::merge_selu_18_kernels::merge_selu_18>},
    {nullptr, nullptr},
};
