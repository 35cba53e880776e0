// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "map_isru_0.kernels.h"
#include "map_isru_0.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace map_isru_0_kernels {

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: silu, plus scale of `side`, bent, isru, skip connection.
// Launch a grid of 2, and blocks of 64.
static inline void map_isru_0_block(porter::Block block, const porter_half* input, const porter_half* side,
                                    porter_half* output, int batch, int channels, int height, int width,
                                    float scale) {
    const int grid_threads = block.grid.x * block.size.x;
    for (const porter::Row row : block) {
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            for (int first_flat = block.index.x * block.size.x;
                 first_flat + thread_x < batch * channels * height * width; first_flat += grid_threads) {
                int flat = first_flat + thread_x;
                const int x = flat % width;
                const int y = flat / width % height;
                const int channel = flat / (height * width) % channels;
                const int sample = flat / (channels * height * width);
                float value = porter_from_half(input[((sample * channels + channel) * height + y) * width +
                                                     x]);
                value = value / (1.0f + porter_exp(-value));
                const float skip = value;
                float side_value = porter_from_half(side[((sample * channels + channel) * height + y) *
                                                         width + x]);
                side_value *= scale;
                value += side_value;
                value = value + 0.5f * value * value / (std::sqrt(value * value + 1.0f) + 1.0f);
                value *= porter_rsqrt(1.0f + value * value);
                value += skip;
                output[((sample * channels + channel) * height + y) * width + x] = porter_to_half(value);
            }
        }
    }
}

void map_isru_0(const porter::Launch& launch, const porter_half* input, const porter_half* side,
                porter_half* output, int batch, int channels, int height, int width, float scale) {
    porter::run_grid<map_isru_0_block>(launch, input, side, output, batch, channels, height, width, scale);
}

}  // namespace map_isru_0_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"map_isru_0", porter::by_addresses<::map_isru_0_kernels::map_isru_0>},
    {nullptr, nullptr},
};
