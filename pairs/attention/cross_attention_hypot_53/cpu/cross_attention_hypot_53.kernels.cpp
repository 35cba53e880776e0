// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "cross_attention_hypot_53.kernels.h"
#include "cross_attention_hypot_53.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace cross_attention_hypot_53_kernels {

static inline float hard_swish_53(float x) {
    return x * porter_fmin(porter_fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// A block attends with one query. It keeps the scores in shared memory, and then mixes the values
// by them.
// Fused on the input: sine, soft_cap, times distance of `side`.
// Fused on the result: hard_swish, hypot.
// Launch a grid of queries, and blocks of 64, with 4 * (keys) bytes of shared memory.
static inline void cross_attention_hypot_53_block(porter::Block block, const float* q, const float* k,
                                                  const float* v, const float* side, const float* target,
                                                  const float* imaginary, float* output, int keys, int dim,
                                                  float omega, float cap) {
    float peak_parts[64];
    float* scores_53 = (float*)block.shared;
    const int BLOCK = 64;
    const int query = block.index.x;
    float peak[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            peak[row.first + x] = -INFINITY;
        }
        porter::Span inside = {0, row.size};
        for (int first_key = 0; inside.keep_below(first_key, keys); first_key += BLOCK) {
            float side_value = side[query];
            side_value = std::fabs(side_value - target[query]);
            for (int x = inside.begin; x < inside.end; x++) {
                int key = first_key + x;
                float score = 0.0f;
                for (int d = 0; d < dim; ++d) {
                    score += q[query * dim + d] * k[key * dim + d];
                }
                score /= std::sqrt((float)dim);
                score = std::sin(omega * score);
                score = cap * porter_tanh(score / cap);
                score *= side_value;
                scores_53[key] = score;
                peak[row.first + x] = porter_fmax(peak[row.first + x], score);
            }
        }
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int tid = x;
            peak_parts[tid] = peak[row.first + x];
        }
    }

    for (int reach = 1; reach < BLOCK; reach *= 2) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                const int left = 2 * reach * tid;
                if (left < BLOCK) {
                    peak_parts[left] = porter_fmax(peak_parts[left], peak_parts[left + reach]);
                }
            }
        }
    }
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            peak[row.first + x] = peak_parts[0];
        }

        porter::Span inside = {0, row.size};
        for (int first_d = 0; inside.keep_below(first_d, dim); first_d += BLOCK) {
            float mass[THREAD_SLOTS];
            float value[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                mass[x] = 0.0f;
                value[x] = 0.0f;
            }
            for (int key = 0; key < keys; ++key) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    int d = first_d + x;
                    const float weight = porter_exp(scores_53[key] - peak[row.first + x]);
                    mass[x] += weight;
                    value[x] += weight * v[key * dim + d];
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int d = first_d + x;
                value[x] /= mass[x];
                value[x] = hard_swish_53(value[x]);
                value[x] = std::hypot(value[x], imaginary[query]);
                output[query * dim + d] = value[x];
            }
        }
    }
}

void cross_attention_hypot_53(const porter::Launch& launch, const float* q, const float* k, const float* v,
                              const float* side, const float* target, const float* imaginary, float* output,
                              int keys, int dim, float omega, float cap) {
    porter::run_grid<cross_attention_hypot_53_block>(launch, q, k, v, side, target, imaginary, output, keys,
                                                     dim, omega, cap);
}

}  // namespace cross_attention_hypot_53_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"cross_attention_hypot_53", porter::by_addresses<::cross_attention_hypot_53_kernels::cross_attention_hypot_53>},
    {nullptr, nullptr},
};
