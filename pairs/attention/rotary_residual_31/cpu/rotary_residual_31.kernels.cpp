// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "rotary_residual_31.kernels.h"
#include "rotary_residual_31.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace rotary_residual_31_kernels {

static inline float huber_31(float x) {
    return std::fabs(x) < 1.0f ? 0.5f * x * x : std::fabs(x) - 0.5f;
}

static inline float transform_31(float x) {
    return huber_31(x);
}

// Rotates pairs of features by an angle that grows with the position. A pair is two neighbours.
// Fused on the input: huber.
// Fused on the result: snake, residual, skip connection.
// Launch a grid of ceil_div(dim, 4) x ceil_div(heads, 4) x ceil_div(tokens, 4), and blocks of 4 x 4
// x 4.
static inline void rotary_residual_31_block(porter::Block block, const float* input, const float* frequencies,
                                            const float* residual, float* out, int tokens, int heads,
                                            int dim) {
    for (const porter::Row row : block) {
        const int head = block.index.y * block.size.y + row.y;
        const int token = block.index.z * block.size.z + row.z;
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), dim) && head < heads && token < tokens) {
            const int first = (token * heads + head) * dim;
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int d = (int)(block.index.x * block.size.x) + x;
                const int pair = d / 2;
                const int mate = d ^ 1;
                const float angle = token * frequencies[pair];
                const float mine = transform_31(input[first + d]);
                const float theirs = transform_31(input[first + mate]);
                float value = mine * std::cos(angle) + (d < mate ? -theirs : theirs) * std::sin(angle);
                const float skip = value;
                value = value + std::sin(value) * std::sin(value);
                value += residual[(token * heads + head) * dim + d];
                value += skip;
                out[(token * heads + head) * dim + d] = value;
            }
        }
    }
}

void rotary_residual_31(const porter::Launch& launch, const float* input, const float* frequencies,
                        const float* residual, float* out, int tokens, int heads, int dim) {
    porter::run_grid<rotary_residual_31_block>(launch, input, frequencies, residual, out, tokens, heads, dim);
}

}  // namespace rotary_residual_31_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"rotary_residual_31", porter::by_addresses<::rotary_residual_31_kernels::rotary_residual_31>},
    {nullptr, nullptr},
};
