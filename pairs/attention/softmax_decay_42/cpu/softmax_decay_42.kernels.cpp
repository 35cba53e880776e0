// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "softmax_decay_42.kernels.h"
#include "softmax_decay_42.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace softmax_decay_42_kernels {

static inline float prepare_42(float x) {
    return x / (1.0f + porter_exp(-x));
}

// Takes the softmax of each row of scores, a block a row.
// Fused on the input: silu.
// Fused on the result: scale, root, decay, skip connection.
// Launch a grid of queries, and blocks of 64.
static inline void softmax_decay_42_block(porter::Block block, const float* scores, float* dst, int keys,
                                          float scale, float epsilon) {
    float peak_parts[64];
    float mass_parts[2];
    const int BLOCK = 64;
    const int query = block.index.x;
    float peak[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            peak[row.first + thread_x] = -INFINITY;
        }
        porter::Span inside = {0, row.size};
        for (int first_key = 0; inside.keep_below(first_key, keys); first_key += BLOCK) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                int key = first_key + thread_x;
                peak[row.first + thread_x] = porter_fmax(peak[row.first + thread_x],
                                                         prepare_42(scores[query * keys + key]));
            }
        }
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            const int tid = thread_x;
            peak_parts[tid] = peak[row.first + thread_x];
        }
    }

    for (int reach = 1; reach < BLOCK; reach *= 2) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int thread_x = 0; thread_x < row.size; thread_x++) {
                const int tid = thread_x;
                const int left = 2 * reach * tid;
                if (left < BLOCK) {
                    peak_parts[left] = porter_fmax(peak_parts[left], peak_parts[left + reach]);
                }
            }
        }
    }
    float mass[THREAD_SLOTS];
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            peak[row.first + thread_x] = peak_parts[0];

            mass[row.first + thread_x] = 0.0f;
        }
        porter::Span inside = {0, row.size};
        for (int first_key = 0; inside.keep_below(first_key, keys); first_key += BLOCK) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                int key = first_key + thread_x;
                mass[row.first +
                     thread_x] += porter_exp(prepare_42(scores[query * keys + key]) -
                                             peak[row.first + thread_x]);
            }
        }
    }
    // warp_sum_42(), inlined
    for (int delta = 1; delta < 32; delta <<= 1) {
        float shuffled[THREAD_SLOTS];
        porter::shuffle_xor(block, shuffled, mass, delta, 32);
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int thread_x = 0; thread_x < row.size; thread_x++) {
                mass[row.first + thread_x] += shuffled[row.first + thread_x];
            }
        }
    }
    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            const int tid = thread_x;
            float warp_sum_42_result = mass[row.first + thread_x];
            mass[row.first + thread_x] = warp_sum_42_result;
            if (tid % 32 == 0) mass_parts[tid / 32] = mass[row.first + thread_x];
        }
    }

    for (const porter::Row row : block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            mass[row.first + thread_x] = mass_parts[0];
            PORTER_UNROLL
            for (int part = 1; part < BLOCK / 32; ++part) {
                mass[row.first + thread_x] += mass_parts[part];
            }
        }

        porter::Span inside = {0, row.size};
        for (int first_key = 0; inside.keep_below(first_key, keys); first_key += BLOCK) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                int key = first_key + thread_x;
                float weight = porter_exp(prepare_42(scores[query * keys + key]) -
                                          peak[row.first + thread_x]) / mass[row.first + thread_x];
                const float skip = weight;
                weight *= scale;
                weight = std::sqrt(weight + epsilon);
                weight = porter_exp2(-weight);
                weight += skip;
                dst[query * keys + key] = weight;
            }
        }
    }
}

void softmax_decay_42(const porter::Launch& launch, const float* scores, float* dst, int keys, float scale,
                      float epsilon) {
    porter::run_grid<softmax_decay_42_block>(launch, scores, dst, keys, scale, epsilon);
}

}  // namespace softmax_decay_42_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"softmax_decay_42", porter::by_addresses<::softmax_decay_42_kernels::softmax_decay_42>},
    {nullptr, nullptr},
};
