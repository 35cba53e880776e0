// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "map_squareplus_55.kernels.h"
#include "map_squareplus_55.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace map_squareplus_55_kernels {

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: minimum, times square of `side`, squareplus.
// Launch a grid of rows, and blocks of 64.
static inline void map_squareplus_55_block(porter::Block block, const float* input, const float* upper,
                                           const float* side, float* saved, float* out, int cols) {
    const int row = block.index.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += block.size.x) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                float value = input[row * cols + col];
                value = porter_fmin(value, upper[row * cols + col]);
                float side_value = side[col];
                side_value = 0.5f * side_value * side_value;
                value *= side_value;
                saved[row * cols + col] = value;  // for a later pass
                value = 0.5f * (value + std::sqrt(value * value + 4.0f));
                out[row * cols + col] = value;
            }
        }
    }
}

void map_squareplus_55(const porter::Launch& launch, const float* input, const float* upper,
                       const float* side, float* saved, float* out, int cols) {
    porter::run_grid<map_squareplus_55_block>(launch, input, upper, side, saved, out, cols);
}

}  // namespace map_squareplus_55_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"map_squareplus_55", porter::by_addresses<::map_squareplus_55_kernels::map_squareplus_55>},
    {nullptr, nullptr},
};
