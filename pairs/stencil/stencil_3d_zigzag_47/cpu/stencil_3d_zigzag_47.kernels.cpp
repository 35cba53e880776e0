// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "stencil_3d_zigzag_47.kernels.h"
#include "stencil_3d_zigzag_47.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace stencil_3d_zigzag_47_kernels {

static inline int preprocess_47(int x, int zero_point, int numerator, int period) {
    x -= zero_point;
    x = (int)((unsigned)x * numerator) / 16;
    return (x % period + period) % period;
}

// Applies a seven-point stencil to a volume, with zeros outside it. Each thread marches along z,
// and keeps three planes in registers.
// Fused on the input: shift, rescale, wrap.
// Fused on the result: blend, zigzag, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
static inline void stencil_3d_zigzag_47_block(porter::Block block, int depth, int height, int width,
                                              int zero_point, int numerator, int period, int unit,
                                              const int* field, const int* previous, int* dst) {
    for (const porter::Row row : block) {
        const int y = block.index.y * block.size.y + row.y;
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), width) && y < height) {
            const int plane = height * width;
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int x = block.index.x * block.size.x + thread_x;
                int cell = y * width + x;
                int behind = 0;
                int current = preprocess_47(field[cell], zero_point, numerator, period);
                for (int z = 0; z < depth; ++z, cell += plane) {
                    const int ahead = z + 1 < depth
                                      ? preprocess_47(field[cell + plane], zero_point, numerator, period) : 0;
                    int value = behind + ahead - 6 * current;
                    if (x > 0) {
                        value += preprocess_47(field[cell - 1], zero_point, numerator, period);
                    }
                    if (x + 1 < width) {
                        value += preprocess_47(field[cell + 1], zero_point, numerator, period);
                    }
                    if (y > 0) {
                        value += preprocess_47(field[cell - width], zero_point, numerator, period);
                    }
                    if (y + 1 < height) {
                        value += preprocess_47(field[cell + width], zero_point, numerator, period);
                    }
                    value /= unit;
                    const int skip = value;
                    value = (int)(3u * value + previous[(z * height + y) * width + x]) / 4;
                    value = value < 0 ? (int)((unsigned)-2 * value - 1) : (int)(2u * value);
                    value += skip;
                    dst[(z * height + y) * width + x] = value;
                    behind = current;
                    current = ahead;
                }
            }
        }
    }
}

void stencil_3d_zigzag_47(const porter::Launch& launch, int depth, int height, int width, int zero_point,
                          int numerator, int period, int unit, const int* field, const int* previous,
                          int* dst) {
    porter::run_grid<stencil_3d_zigzag_47_block>(launch, depth, height, width, zero_point, numerator, period,
                                                 unit, field, previous, dst);
}

}  // namespace stencil_3d_zigzag_47_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"stencil_3d_zigzag_47", porter::by_addresses<::stencil_3d_zigzag_47_kernels::stencil_3d_zigzag_47>},
    {nullptr, nullptr},
};
