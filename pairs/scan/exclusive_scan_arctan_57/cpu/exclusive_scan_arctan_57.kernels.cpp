// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "exclusive_scan_arctan_57.kernels.h"
#include "exclusive_scan_arctan_57.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace exclusive_scan_arctan_57_kernels {

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: product, gaussian.
// Fused on the result: softsign, mish, arctan, skip connection, accumulate.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32.
static inline void exclusive_scan_arctan_57_block(porter::Block block, const float* input,
                                                  const float* multiplier, float* dst, float alpha, int n) {
    float tree[64];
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
                    value[x] *= multiplier[i];
                    value[x] = porter_exp(-0.25f * value[x] * value[x]);
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int slot = first_slot + x;
                tree[slot] = value[x];
            }
        }
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        for (const porter::Row row : block) {
            PORTER_SIMD
            for (int x = 0; x < row.size; x++) {
                const int tid = x;
                const int right = 2 * reach * (tid + 1) - 1;
                if (right < 2 * BLOCK) tree[right] += tree[right - reach];
            }
        }
    }
    for (const porter::Row row : block) {
        porter::Span chosen = {0, row.size};
        if (chosen.keep_at(0, 0)) {
            for (int x = chosen.begin; x < chosen.end; x++) {
                tree[2 * BLOCK - 1] = 0.0f;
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
                    const float left_sum = tree[right - reach];
                    tree[right - reach] = tree[right];
                    tree[right] += left_sum;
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
                float prefix = tree[i - first];
                prefix *= alpha;
                const float skip = prefix;
                prefix = prefix / (1.0f + std::fabs(prefix));
                prefix *= porter_tanh(std::log1p(porter_exp(prefix)));
                prefix = 0.63661977f * std::atan(prefix);
                prefix += skip;
                dst[i] += prefix;
            }
        }
    }
}

void exclusive_scan_arctan_57(const porter::Launch& launch, const float* input, const float* multiplier,
                              float* dst, float alpha, int n) {
    porter::run_grid<exclusive_scan_arctan_57_block>(launch, input, multiplier, dst, alpha, n);
}

}  // namespace exclusive_scan_arctan_57_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"exclusive_scan_arctan_57", porter::by_addresses<::exclusive_scan_arctan_57_kernels::exclusive_scan_arctan_57>},
    {nullptr, nullptr},
};
