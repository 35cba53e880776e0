// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "attention_residual_20.kernels.h"
#include "attention_residual_20.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace attention_residual_20_kernels {

// Each query attends to a window of keys, a thread a query. The softmax is computed online, in one
// pass.
// Fused on the input: softsign, magnitude.
// Fused on the result: plus sigmoid of `side`, residual, accumulate.
// Launch a grid of ceil_div(heads * tokens, 256), and blocks of 256.
static inline void attention_residual_20_block(porter::Block block, const float* q, const float* k,
                                               const float* v, const float* side, const float* residual,
                                               float* dst, int heads, int tokens, int window, float beta) {
    const int DIM = 8;
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.size.x * block.index.x), heads * tokens)) {
            for (int x = inside.begin; x < inside.end; x++) {
                const int flat = x + block.size.x * block.index.x;

                const int query = flat % tokens;
                const int head = flat / tokens;
                float sums[8] = {};
                float peak = -INFINITY;
                float mass = 0.0f;
                for (int key = porter_max_int(query - window, 0); key <= query; ++key) {
                    float score = 0.0f;
                    for (int d = 0; d < DIM; ++d) {
                        score += q[(head * tokens + query) * DIM + d] * k[(head * tokens + key) * DIM + d];
                    }
                    score *= porter_rsqrt((float)DIM);
                    score = score / (1.0f + std::fabs(score));
                    score = std::fabs(score);
                    const float new_peak = porter_fmax(peak, score);
                    const float correction = porter_exp(peak - new_peak);
                    const float weight = porter_exp(score - new_peak);
                    mass = mass * correction + weight;
                    for (int d = 0; d < DIM; ++d) {
                        sums[d] = sums[d] * correction + weight * v[(head * tokens + key) * DIM + d];
                    }
                    peak = new_peak;
                }
                for (int d = 0; d < DIM; ++d) {
                    float value = sums[d] / mass;
                    float side_value = side[query];
                    side_value = 1.0f / (1.0f + porter_exp(-side_value));
                    value += side_value;
                    value += residual[(head * tokens + query) * DIM + d];
                    dst[(head * tokens + query) * DIM + d] =
                        value + beta * dst[(head * tokens + query) * DIM + d];
                }
            }
        }
    }
}

void attention_residual_20(const porter::Launch& launch, const float* q, const float* k, const float* v,
                           const float* side, const float* residual, float* dst, int heads, int tokens,
                           int window, float beta) {
    porter::run_grid<attention_residual_20_block>(launch, q, k, v, side, residual, dst, heads, tokens, window,
                                                  beta);
}

}  // namespace attention_residual_20_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"attention_residual_20", porter::by_addresses<::attention_residual_20_kernels::attention_residual_20>},
    {nullptr, nullptr},
};
