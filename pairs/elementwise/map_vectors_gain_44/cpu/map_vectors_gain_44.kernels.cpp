// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "map_vectors_gain_44.kernels.h"
#include "map_vectors_gain_44.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace map_vectors_gain_44_kernels {

static inline float shrink_44(float x, float y) {
    return std::copysign(porter_fmax(std::fabs(x) - y, 0.0f), x);
}

// Transforms an array that is read as vectors, a vector a thread.
// Fused on the result: shrink, squared_error, times affine of `side`, gain.
// Launch a grid of ceil_div(vectors, 128), and blocks of 128.
static inline void map_vectors_gain_44_block(porter::Block block, const float* input, const float* expected,
                                             const float* side, const float* gain, float* output, int vectors,
                                             float lambda, float shift) {
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), vectors)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int v = (int)(block.index.x * block.size.x) + x;
                const porter_float2 loaded = ((const porter_float2*)input)[v];
                const float values[2] = {loaded.x, loaded.y};
                PORTER_UNROLL
                for (int k = 0; k < 2; ++k) {
                    const int i = 2 * v + k;
                    float value = values[k];
                    value = shrink_44(value, lambda);
                    const float expected_value = expected[i];
                    value = 0.25f * (value - expected_value) * (value - expected_value);
                    float side_value = side[i];
                    side_value = std::fma(side_value, 0.75f, shift);
                    value *= side_value;
                    value *= gain[i];
                    output[i] = value;
                }
            }
        }
    }
}

void map_vectors_gain_44(const porter::Launch& launch, const float* input, const float* expected,
                         const float* side, const float* gain, float* output, int vectors, float lambda,
                         float shift) {
    porter::run_grid<map_vectors_gain_44_block>(launch, input, expected, side, gain, output, vectors, lambda,
                                                shift);
}

}  // namespace map_vectors_gain_44_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"map_vectors_gain_44", porter::by_addresses<::map_vectors_gain_44_kernels::map_vectors_gain_44>},
    {nullptr, nullptr},
};
