// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "embed_normalise_11.kernels.h"
#include "embed_normalise_11.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace embed_normalise_11_kernels {

// Looks up a row of a table for each token.
// Fused on the result: plus prelu of `side`, normalise, plus softsign of `extra`, accumulate.
// Launch a grid of ceil_div(tokens * features, 64), and blocks of 64.
static inline void embed_normalise_11_block(porter::Block block, int tokens, int features, float beta,
                                            const int* ids, const float* embeddings, const float* side,
                                            const float* slopes, const float* variance, const float* extra,
                                            float* dst) {
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.size.x * block.index.x), tokens * features)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int flat = x + block.size.x * block.index.x;
                const int feature = flat % features;
                const int token = flat / features;
                const int id = ids[token];
                float value = embeddings[id * features + feature];
                float side_value = side[token * features + feature];
                side_value = porter_fmax(side_value, 0.0f) +
                             slopes[token * features + feature] * porter_fmin(side_value, 0.0f);
                value += side_value;
                value *= porter_rsqrt(variance[token] + 1e-5f);
                float extra_value = extra[token * features + feature];
                extra_value = extra_value / (1.0f + std::fabs(extra_value));
                value += extra_value;
                dst[token * features + feature] = value + beta * dst[token * features + feature];
            }
        }
    }
}

void embed_normalise_11(const porter::Launch& launch, int tokens, int features, float beta, const int* ids,
                        const float* embeddings, const float* side, const float* slopes,
                        const float* variance, const float* extra, float* dst) {
    porter::run_grid<embed_normalise_11_block>(launch, tokens, features, beta, ids, embeddings, side, slopes,
                                               variance, extra, dst);
}

}  // namespace embed_normalise_11_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"embed_normalise_11", porter::by_addresses<::embed_normalise_11_kernels::embed_normalise_11>},
    {nullptr, nullptr},
};
