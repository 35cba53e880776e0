// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "exclusive_scan_bent_2.kernels.h"
#include "exclusive_scan_bent_2.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace exclusive_scan_bent_2_kernels {

static inline float bent_2(float x) {
    return x + 0.5f * x * x / (std::sqrt(x * x + 1.0f) + 1.0f);
}

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: distance, scale, root, skip connection.
// Fused on the result: square, bent.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32, with 256 bytes of shared memory.
static inline void exclusive_scan_bent_2_block(porter::Block block, const float* input, const float* target,
                                               float* dst, float scale, float epsilon, float alpha, int n) {
    float* tree_2 = (float*)block.shared;
    const int BLOCK = 32;
    const int first = block.index.x * 2 * BLOCK;
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        for (int first_slot = 0; inside.keep_below(first_slot, 2 * BLOCK); first_slot += BLOCK) {
            float value[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                value[x] = 0.0f;
            }
            porter::Span inside_2 = inside;
            if (inside_2.keep_below(first + first_slot, n)) {
                PORTER_SIMD
                for (int x = inside_2.begin; x < inside_2.end; x++) {
                    int slot = first_slot + x;
                    const int i = first + slot;
                    value[x] = input[i];
                    value[x] = std::fabs(value[x] - target[i]);
                    const float skip = value[x];
                    value[x] *= scale;
                    value[x] = std::sqrt(value[x] + epsilon);
                    value[x] += skip;
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int slot = first_slot + x;
                tree_2[slot] = value[x];
            }
        }
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                const int right = 2 * reach * (tid + 1) - 1;
                if (right < 2 * BLOCK) tree_2[right] += tree_2[right - reach];
            }
        }
    }
    for (const porter::Row row : block) {
        porter::Span chosen = {0, row.size};
        if (chosen.keep_at(0, 0)) {
            for (int x = chosen.begin; x < chosen.end; x++) {
                tree_2[2 * BLOCK - 1] = 0.0f;
            }
        }
    }
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                const int right = 2 * reach * (tid + 1) - 1;
                if (right < 2 * BLOCK) {
                    const float left_sum = tree_2[right - reach];
                    tree_2[right - reach] = tree_2[right];
                    tree_2[right] += left_sum;
                }
            }
        }
    }

    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        for (int first_i = first; inside.keep_below(first_i, porter_min_int(first + 2 * BLOCK, n));
             first_i += BLOCK) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int i = first_i + x;
                float prefix = tree_2[i - first];
                prefix *= alpha;
                prefix = 0.5f * prefix * prefix;
                prefix = bent_2(prefix);
                dst[i] = prefix;
            }
        }
    }
}

void exclusive_scan_bent_2(const porter::Launch& launch, const float* input, const float* target, float* dst,
                           float scale, float epsilon, float alpha, int n) {
    porter::run_grid<exclusive_scan_bent_2_block>(launch, input, target, dst, scale, epsilon, alpha, n);
}

}  // namespace exclusive_scan_bent_2_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"exclusive_scan_bent_2", porter::by_addresses<::exclusive_scan_bent_2_kernels::exclusive_scan_bent_2>},
    {nullptr, nullptr},
};
