// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "laplacian_mish_14.kernels.h"
#include "laplacian_mish_14.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace laplacian_mish_14_kernels {

static inline float gelu_tanh_14(float x) {
    return 0.5f * x * (1.0f + porter_tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

static inline float softplus_14(float x) {
    return porter_fmax(x, 0.0f) + std::log1p(porter_exp(-std::fabs(x)));
}

// Takes the Laplacian of a field. The edges are periodic.
// Fused on the result: gelu_tanh, softplus, mish.
// Launch a grid of ceil_div(height * width, 96), and blocks of 96.
static inline void laplacian_mish_14_block(porter::Block block, const float* field, float* dst, int height,
                                           int width, float alpha) {
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), height * width)) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                const int flat = block.index.x * block.size.x + thread_x;

                const int x = flat % width;
                const int y = flat / width;
                const int up = (y - 1 + height) % height;
                const int down = (y + 1 + height) % height;
                const int back = (x - 1 + width) % width;
                const int ahead = (x + 1 + width) % width;
                const float north = field[up * width + x];
                const float south = field[down * width + x];
                const float west = field[y * width + back];
                const float east = field[y * width + ahead];
                float value = north + south + west + east - 4.0f * field[y * width + x];
                value *= alpha;
                value = gelu_tanh_14(value);
                value = softplus_14(value);
                value *= porter_tanh(std::log1p(porter_exp(value)));
                dst[y * width + x] = value;
            }
        }
    }
}

void laplacian_mish_14(const porter::Launch& launch, const float* field, float* dst, int height, int width,
                       float alpha) {
    porter::run_grid<laplacian_mish_14_block>(launch, field, dst, height, width, alpha);
}

}  // namespace laplacian_mish_14_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"laplacian_mish_14", porter::by_addresses<::laplacian_mish_14_kernels::laplacian_mish_14>},
    {nullptr, nullptr},
};
