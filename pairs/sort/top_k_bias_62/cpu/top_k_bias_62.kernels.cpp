// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "top_k_bias_62.kernels.h"
#include "top_k_bias_62.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace top_k_bias_62_kernels {

// Keeps the K largest values of each row in order, by insertion, a thread a row.
// Fused on the input: reflect, flip, average.
// Fused on the result: collatz, bias.
// Launch a grid of ceil_div(rows, 64 * 4), and blocks of 64.
static inline void top_k_bias_62_block(porter::Block block, int* out, const int* input, const uint8_t* negate,
                                       const int* partner, const int* bias, int pivot, int rows, int cols) {
    const int K = 3;
    const int PER_THREAD = 4;
    for (const porter::Row thread_row : block) {
        for (int x = 0; x < thread_row.size; x++) {
            for (int item = 0; item < PER_THREAD; ++item) {
                const int row = (block.index.x * PER_THREAD + item) * block.size.x + x;
                if (row >= rows) break;
                int best[3];
                for (int rank = 0; rank < K; ++rank) {
                    best[rank] = INT_MIN;
                }
                for (int col = 0; col < cols; ++col) {
                    int value = input[row * cols + col];
                    value = value > pivot ? 2 * pivot - value : value;
                    value = negate[row * cols + col] ? -value : value;
                    value = (int)(((std::int64_t)value + partner[col]) >> 1);
                    for (int rank = 0; rank < K; ++rank) {
                        if (value > best[rank]) {
                            const int displaced = best[rank];
                            best[rank] = value;
                            value = displaced;
                        }
                    }
                }
                for (int rank = 0; rank < K; ++rank) {
                    int value = best[rank];
                    value = value % 2 == 0 ? value / 2 : (int)(3u * value + 1);
                    value += bias[row * K + rank];
                    out[row * K + rank] = value;
                }
            }
        }
    }
}

void top_k_bias_62(const porter::Launch& launch, int* out, const int* input, const uint8_t* negate,
                   const int* partner, const int* bias, int pivot, int rows, int cols) {
    porter::run_grid<top_k_bias_62_block>(launch, out, input, negate, partner, bias, pivot, rows, cols);
}

}  // namespace top_k_bias_62_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"top_k_bias_62", porter::by_addresses<::top_k_bias_62_kernels::top_k_bias_62>},
    {nullptr, nullptr},
};
