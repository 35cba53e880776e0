// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "decode_attention_gaussian_64.kernels.h"
#include "decode_attention_gaussian_64.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace decode_attention_gaussian_64_kernels {

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: squareplus, lorentz, skip connection.
// Fused on the result: bent, dropout, gaussian.
// Launch a grid of ceil_div(heads, 2), and blocks of 64.
static inline void decode_attention_gaussian_64_block(porter::Block block, const porter_half* q,
                                                      const porter_half* k_cache, const porter_half* v_cache,
                                                      const porter_half* alibi, const uint8_t* keep,
                                                      porter_half* output, int heads, int tokens) {
    float query[THREAD_SLOTS];
    float peak[THREAD_SLOTS];
    float mass[THREAD_SLOTS];
    float value[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = (unsigned)x & 31;
            const int head = (block.index.x * block.size.x + x) >> 5;
            bool active = head < heads;  // the whole warp leaves together

            query[row.first + x] = active ? porter_from_half(q[head * 32 + lane]) : 0.0f;
            if (active) {
                const float skip = query[row.first + x];
                query[row.first + x] = 0.5f *
                                       (query[row.first + x] +
                                        std::sqrt(query[row.first + x] * query[row.first + x] + 4.0f));
                query[row.first + x] = 1.0f / (1.0f + query[row.first + x] * query[row.first + x]);
                query[row.first + x] += skip;
            }
            peak[row.first + x] = -INFINITY;
            mass[row.first + x] = 0.0f;
            value[row.first + x] = 0.0f;
        }
    }
    for (int token = 0; token < tokens; ++token) {
        float score[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x & 31;
                const int head = (block.index.x * block.size.x + x) >> 5;
                bool active = head < heads;
                const int cached = (token * heads + head) * 32 + lane;
                score[row.first + x] = active
                                       ? query[row.first + x] * porter_from_half(k_cache[cached]) *
                                         0.17677669f : 0.0f;
            }
        }
        for (int delta = 16; delta > 0; delta /= 2) {
            float offered[THREAD_SLOTS];
            float shuffled[THREAD_SLOTS];
            for (const porter::Row row : block) {
                PORTER_SIMD
                for (int x = 0; x < row.size; x++) {
                    const int head = (block.index.x * block.size.x + x) >> 5;
                    bool active = head < heads;
                    offered[row.first + x] = active ? score[row.first + x] : 0.0f;
                }
            }
            porter::shuffle_down(block, shuffled, offered, delta, 32);
            for (const porter::Row row : block) {
                PORTER_SIMD
                for (int x = 0; x < row.size; x++) {
                    score[row.first + x] += shuffled[row.first + x];
                }
            }
        }
        float offered[THREAD_SLOTS];
        float shuffled[THREAD_SLOTS];
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int head = (block.index.x * block.size.x + x) >> 5;
                bool active = head < heads;
                offered[row.first + x] = active ? score[row.first + x] : 0.0f;
            }
        }
        porter::shuffle(block, shuffled, offered, 0, 32);
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x & 31;
                const int head = (block.index.x * block.size.x + x) >> 5;
                bool active = head < heads;
                const int cached = (token * heads + head) * 32 + lane;
                score[row.first + x] = shuffled[row.first + x];
                if (active) {
                    score[row.first + x] -= porter_from_half(alibi[head]) * (tokens - 1 - token);
                    const float new_peak = porter_fmax(peak[row.first + x], score[row.first + x]);
                    const float correction = porter_exp(peak[row.first + x] - new_peak);
                    const float weight = porter_exp(score[row.first + x] - new_peak);
                    mass[row.first + x] = mass[row.first + x] * correction + weight;
                    value[row.first + x] = value[row.first + x] * correction +
                                           weight * porter_from_half(v_cache[cached]);
                    peak[row.first + x] = new_peak;
                }
            }
        }
    }
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = (unsigned)x & 31;
            const int head = (block.index.x * block.size.x + x) >> 5;
            bool active = head < heads;
            if (active) {
                value[row.first + x] /= mass[row.first + x];
                value[row.first + x] = value[row.first + x] +
                                       0.5f * value[row.first + x] * value[row.first + x] /
                                       (std::sqrt(value[row.first + x] * value[row.first + x] + 1.0f) + 1.0f);
                value[row.first + x] = keep[head * 32 + lane] ? value[row.first + x] * 1.25f : 0.0f;
                value[row.first + x] = porter_exp(-0.25f * value[row.first + x] * value[row.first + x]);
                output[head * 32 + lane] = porter_to_half(value[row.first + x]);
            }
        }
    }
}

void decode_attention_gaussian_64(const porter::Launch& launch, const porter_half* q,
                                  const porter_half* k_cache, const porter_half* v_cache,
                                  const porter_half* alibi, const uint8_t* keep, porter_half* output,
                                  int heads, int tokens) {
    porter::run_grid<decode_attention_gaussian_64_block>(launch, q, k_cache, v_cache, alibi, keep, output,
                                                         heads, tokens);
}

}  // namespace decode_attention_gaussian_64_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"decode_attention_gaussian_64", porter::by_addresses<::decode_attention_gaussian_64_kernels::decode_attention_gaussian_64>},
    {nullptr, nullptr},
};
