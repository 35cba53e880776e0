// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "decode_attention_9.kernels.h"
#include "decode_attention_9.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace decode_attention_9_kernels {

static inline float huber_9(float x) {
    return std::fabs(x) < 1.0f ? 0.5f * x * x : std::fabs(x) - 0.5f;
}

static inline float gelu_tanh_9(float x) {
    return 0.5f * x * (1.0f + porter_tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: quick_gelu, arctan.
// Fused on the result: times huber of `side`, times gelu_tanh of `extra`.
// Launch a grid of ceil_div(heads, 3), and blocks of 96.
static inline void decode_attention_9_block(porter::Block block, float* dst, const float* q,
                                            const float* k_cache, const float* v_cache, const float* side,
                                            const float* extra, int heads, int tokens) {
    float query[THREAD_SLOTS];
    float peak[THREAD_SLOTS];
    float mass[THREAD_SLOTS];
    float value[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = (unsigned)x % 32;
            const int head = (block.index.x * block.size.x + x) / 32;
            bool active = head < heads;  // the whole warp leaves together

            query[row.first + x] = active ? q[head * 32 + lane] : 0.0f;
            if (active) {
                query[row.first + x] = query[row.first + x] /
                                       (1.0f + porter_exp(-1.702f * query[row.first + x]));
                query[row.first + x] = 0.63661977f * std::atan(query[row.first + x]);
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
                const int lane = (unsigned)x % 32;
                const int head = (block.index.x * block.size.x + x) / 32;
                bool active = head < heads;
                const int cached = (token * heads + head) * 32 + lane;
                score[row.first + x] = active ? query[row.first + x] * k_cache[cached] * 0.17677669f : 0.0f;
            }
        }
        for (int delta = 16; delta > 0; delta >>= 1) {
            float offered[THREAD_SLOTS];
            float shuffled[THREAD_SLOTS];
            for (const porter::Row row : block) {
                PORTER_SIMD
                for (int x = 0; x < row.size; x++) {
                    const int head = (block.index.x * block.size.x + x) / 32;
                    bool active = head < heads;
                    offered[row.first + x] = active ? score[row.first + x] : 0.0f;
                }
            }
            porter::shuffle_xor(block, shuffled, offered, delta, 32);
            for (const porter::Row row : block) {
                PORTER_SIMD
                for (int x = 0; x < row.size; x++) {
                    score[row.first + x] += shuffled[row.first + x];
                }
            }
        }
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int lane = (unsigned)x % 32;
                const int head = (block.index.x * block.size.x + x) / 32;
                bool active = head < heads;
                const int cached = (token * heads + head) * 32 + lane;
                if (active) {
                    const float new_peak = porter_fmax(peak[row.first + x], score[row.first + x]);
                    const float correction = porter_exp(peak[row.first + x] - new_peak);
                    const float weight = porter_exp(score[row.first + x] - new_peak);
                    mass[row.first + x] = mass[row.first + x] * correction + weight;
                    value[row.first + x] = value[row.first + x] * correction + weight * v_cache[cached];
                    peak[row.first + x] = new_peak;
                }
            }
        }
    }
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int x = 0; x < row.size; x++) {
            const int lane = (unsigned)x % 32;
            const int head = (block.index.x * block.size.x + x) / 32;
            bool active = head < heads;
            if (active) {
                value[row.first + x] /= mass[row.first + x];
                float side_value = side[head * 32 + lane];
                side_value = huber_9(side_value);
                value[row.first + x] *= side_value;
                float extra_value = extra[lane];
                extra_value = gelu_tanh_9(extra_value);
                value[row.first + x] *= extra_value;
                dst[head * 32 + lane] = value[row.first + x];
            }
        }
    }
}

void decode_attention_9(const porter::Launch& launch, float* dst, const float* q, const float* k_cache,
                        const float* v_cache, const float* side, const float* extra, int heads, int tokens) {
    porter::run_grid<decode_attention_9_block>(launch, dst, q, k_cache, v_cache, side, extra, heads, tokens);
}

}  // namespace decode_attention_9_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"decode_attention_9", porter::by_addresses<::decode_attention_9_kernels::decode_attention_9>},
    {nullptr, nullptr},
};
