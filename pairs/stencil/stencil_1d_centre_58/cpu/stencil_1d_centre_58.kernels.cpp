// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "stencil_1d_centre_58.kernels.h"
#include "stencil_1d_centre_58.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace stencil_1d_centre_58_kernels {

static inline float prepare_58(float x, float cap) {
    x = 0.5f * (x + std::sqrt(x * x + 4.0f));
    return cap * porter_tanh(x / cap);
}

static inline int mirror_58(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// mirrored.
// Fused on the input: squareplus, soft_cap.
// Fused on the result: isru, arctan, centre, skip connection.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
static inline void stencil_1d_centre_58_block(porter::Block block, const float* input, const float* taps,
                                              const float* centre, float* result, int n, float cap) {
    float tile[66];
    const int BLOCK = 64;
    const int RADIUS = 1;
    const int first = block.index.x * BLOCK;
    for (const porter::Row row : block) {
        for (int x = 0; x < row.size; x++) {
            for (int slot = x; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
                const int wanted = first + slot - RADIUS;
                if (wanted >= n + RADIUS) break;
                const int source = mirror_58(wanted, n);
                tile[slot] = prepare_58(input[source], cap);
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
                const float skip = sum;
                sum *= porter_rsqrt(1.0f + sum * sum);
                sum = 0.63661977f * std::atan(sum);
                sum -= centre[i];
                sum += skip;
                result[i] = sum;
            }
        }
    }
}

void stencil_1d_centre_58(const porter::Launch& launch, const float* input, const float* taps,
                          const float* centre, float* result, int n, float cap) {
    porter::run_grid<stencil_1d_centre_58_block>(launch, input, taps, centre, result, n, cap);
}

}  // namespace stencil_1d_centre_58_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"stencil_1d_centre_58", porter::by_addresses<::stencil_1d_centre_58_kernels::stencil_1d_centre_58>},
    {nullptr, nullptr},
};
