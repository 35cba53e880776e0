// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "joint_histogram_divide_61.kernels.h"
#include "joint_histogram_divide_61.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

static_assert(char(-1) < 0, "the kernels take char to be signed: compile with -fsigned-char");

namespace joint_histogram_divide_61_kernels {

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: shift, flip, magnitude, divide, plus zigzag of `side`.
// Launch a grid of 2 x 2, and blocks of 8 x 8.
static inline void joint_histogram_divide_61_block(porter::Block block, int* counts, const char* image,
                                                   const uint8_t* segmentation, const uint8_t* negate,
                                                   const char* divisor, const char* side, int zero_point,
                                                   int height, int width) {
    const int LEVELS = 11;
    for (const porter::Row row : block) {
        for (int y = block.index.y * block.size.y + row.y; y < height; y += block.grid.y * block.size.y) {
            porter::Span inside = {0, row.size};
            for (int first_x = block.index.x * block.size.x; inside.keep_below(first_x, width);
                 first_x += block.grid.x * block.size.x) {
                for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                    int x = first_x + thread_x;
                    int pixel = image[y * width + x];
                    pixel -= zero_point;
                    pixel = negate[y * width + x] ? -pixel : pixel;
                    pixel = porter_abs_int(pixel);
                    pixel /= divisor[y * width + x];
                    int side_value = side[y * width + x];
                    int side_value_2 = side_value < 0 ? (int)((unsigned)-2 * side_value - 1)
                                       : (int)(2u * side_value);
                    pixel += side_value_2;
                    const int level = porter_abs_int(pixel) % LEVELS;
                    const int group = segmentation[y * width + x];
                    porter_atomic_add_global(&counts[group * LEVELS + level], 1);
                }
            }
        }
    }
}

void joint_histogram_divide_61(const porter::Launch& launch, int* counts, const char* image,
                               const uint8_t* segmentation, const uint8_t* negate, const char* divisor,
                               const char* side, int zero_point, int height, int width) {
    porter::run_grid<joint_histogram_divide_61_block>(launch, counts, image, segmentation, negate, divisor,
                                                      side, zero_point, height, width);
}

}  // namespace joint_histogram_divide_61_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"joint_histogram_divide_61", porter::by_addresses<::joint_histogram_divide_61_kernels::joint_histogram_divide_61>},
    {nullptr, nullptr},
};
