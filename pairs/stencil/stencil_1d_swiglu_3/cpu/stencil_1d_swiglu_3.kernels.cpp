// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "stencil_1d_swiglu_3.kernels.h"
#include "stencil_1d_swiglu_3.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace stencil_1d_swiglu_3_kernels {

static inline float preprocess_3(float x) {
    return x / (1.0f + porter_exp(-1.702f * x));
}

static inline float hard_swish_3(float x) {
    return x * porter_fmin(porter_fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// periodic.
// Fused on the input: quick_gelu.
// Fused on the result: normalise, swiglu, plus hard_swish of `side`.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
static inline void stencil_1d_swiglu_3_block(porter::Block block, float* out, const float* input,
                                             const float* taps, const float* variance, const float* up,
                                             const float* side, int n) {
    float tile[70];
    const int BLOCK = 64;
    const int RADIUS = 3;
    const int first = block.index.x * BLOCK;
    for (const porter::Row row : block) {
        for (int x = 0; x < row.size; x++) {
            for (int slot = x; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
                const int wanted = first + slot - RADIUS;
                if (wanted >= n + RADIUS) break;
                const int source = (wanted + n) % n;
                tile[slot] = preprocess_3(input[source]);
            }
        }
    }

    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(unsigned)first, n)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int i = (int)(unsigned)first + x;

                const float* middle = tile + (unsigned)x + RADIUS;
                float sum = taps[0] * middle[0];
                PORTER_UNROLL
                for (int d = 1; d <= RADIUS; ++d) {
                    sum += taps[d] * (middle[-d] + middle[d]);
                }
                sum *= porter_rsqrt(variance[i] + 1e-5f);
                const float up_value = up[i];
                sum = sum * up_value / (1.0f + porter_exp(-up_value));
                float side_value = side[i];
                side_value = hard_swish_3(side_value);
                sum += side_value;
                out[i] = sum;
            }
        }
    }
}

void stencil_1d_swiglu_3(const porter::Launch& launch, float* out, const float* input, const float* taps,
                         const float* variance, const float* up, const float* side, int n) {
    porter::run_grid<stencil_1d_swiglu_3_block>(launch, out, input, taps, variance, up, side, n);
}

}  // namespace stencil_1d_swiglu_3_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"stencil_1d_swiglu_3", porter::by_addresses<::stencil_1d_swiglu_3_kernels::stencil_1d_swiglu_3>},
    {nullptr, nullptr},
};
