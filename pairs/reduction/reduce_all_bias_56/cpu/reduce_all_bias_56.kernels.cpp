// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "reduce_all_bias_56.kernels.h"
#include "reduce_all_bias_56.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

static_assert(char(-1) < 0, "the kernels take char to be signed: compile with -fsigned-char");

namespace reduce_all_bias_56_kernels {

// Reduces an array: each block takes a share of it, in strides of the grid.
// Fused on the input: reflect, halve, bias.
// Launch a grid of blocks, and blocks of 128.
static inline void reduce_all_bias_56_128_block(porter::Block thread_block, int n, int pivot,
                                                const char* input, const char* bias, int* partials) {
    int block_min_parts[4];
    const int block = thread_block.index.x;
    int block_min[THREAD_SLOTS];
    for (const porter::Row row : thread_block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            block_min[row.first + thread_x] = INT_MAX;
        }
        porter::Span inside = {0, row.size};
        for (int first_i = block * 128; inside.keep_below(first_i, n); first_i += thread_block.grid.x * 128) {
            PORTER_SIMD
            for (int thread_x = inside.begin; thread_x < inside.end; thread_x++) {
                int i = first_i + thread_x;
                int value = input[i];
                value = value > pivot ? 2 * pivot - value : value;
                value = (value + (value > 0)) / 2;
                value += bias[i];
                block_min[row.first + thread_x] = porter_min_int(block_min[row.first + thread_x], value);
            }
        }
    }
    // warp_min_56(), inlined
    for (int delta = 1; delta < 32; delta <<= 1) {
        int shuffled[THREAD_SLOTS];
        porter::shuffle_xor(thread_block, shuffled, block_min, delta, 32);
        for (const porter::Row row : thread_block) {
            PORTER_SIMD
            for (int thread_x = 0; thread_x < row.size; thread_x++) {
                block_min[row.first + thread_x] = porter_min_int(block_min[row.first + thread_x],
                                                                 shuffled[row.first + thread_x]);
            }
        }
    }
    for (const porter::Row row : thread_block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            const int tid = thread_x;
            int warp_min_56_result = block_min[row.first + thread_x];
            block_min[row.first + thread_x] = warp_min_56_result;
            if (tid % 32 == 0) block_min_parts[tid / 32] = block_min[row.first + thread_x];
        }
    }

    for (const porter::Row row : thread_block) {
        PORTER_SIMD
        for (int thread_x = 0; thread_x < row.size; thread_x++) {
            block_min[row.first + thread_x] = block_min_parts[0];
            PORTER_UNROLL
            for (int part = 1; part < 128 / 32; ++part) {
                block_min[row.first + thread_x] = porter_min_int(block_min[row.first + thread_x],
                                                                 block_min_parts[part]);
            }
        }

        porter::Span chosen = {0, row.size};
        if (chosen.keep_at(0, 0) && block * 128 < n) {
            for (int thread_x = chosen.begin; thread_x < chosen.end; thread_x++) {
                partials[block] = block_min[row.first + thread_x];
            }
        }
    }
}

void reduce_all_bias_56_128(const porter::Launch& launch, int n, int pivot, const char* input,
                            const char* bias, int* partials) {
    porter::run_grid<reduce_all_bias_56_128_block>(launch, n, pivot, input, bias, partials);
}

}  // namespace reduce_all_bias_56_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"reduce_all_bias_56_128", porter::by_addresses<::reduce_all_bias_56_kernels::reduce_all_bias_56_128>},
    {nullptr, nullptr},
};
