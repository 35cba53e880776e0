// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "joint_histogram_centre_6.kernels.h"
#include "joint_histogram_centre_6.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

static_assert(char(-1) < 0, "the kernels take char to be signed: compile with -fsigned-char");

namespace joint_histogram_centre_6_kernels {

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: dropout, shift, flip, minimum, centre, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
static inline void joint_histogram_centre_6_block(porter::Block block, const char* image,
                                                  const uint8_t* segmentation, const uint8_t* keep,
                                                  const uint8_t* negate, const char* upper,
                                                  const char* centre, int* counts, int* saved, int* peaks,
                                                  int zero_point, int height, int width) {
    const int LEVELS = 7;
    for (const porter::Row row : block) {
        const int y = block.index.y * block.size.y + row.y;
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), width) && y < height) {
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int x = block.index.x * block.size.x + thread_x;
                int pixel = image[y * width + x];
                const int skip = pixel;
                pixel = keep[y * width + x] ? pixel : 0;
                pixel -= zero_point;
                pixel = negate[y * width + x] ? -pixel : pixel;
                pixel = porter_min_int(pixel, (int)upper[x]);
                saved[y * width + x] = pixel;  // for a later pass
                pixel -= centre[y * width + x];
                pixel += skip;
                const int level = porter_abs_int(pixel) % LEVELS;
                const int group = segmentation[y * width + x];
                porter_atomic_add_global(&counts[group * LEVELS + level], 1);
                porter_atomic_max_global(&peaks[group], pixel);
            }
        }
    }
}

void joint_histogram_centre_6(const porter::Launch& launch, const char* image, const uint8_t* segmentation,
                              const uint8_t* keep, const uint8_t* negate, const char* upper,
                              const char* centre, int* counts, int* saved, int* peaks, int zero_point,
                              int height, int width) {
    porter::run_grid<joint_histogram_centre_6_block>(launch, image, segmentation, keep, negate, upper, centre,
                                                     counts, saved, peaks, zero_point, height, width);
}

}  // namespace joint_histogram_centre_6_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"joint_histogram_centre_6", porter::by_addresses<::joint_histogram_centre_6_kernels::joint_histogram_centre_6>},
    {nullptr, nullptr},
};
