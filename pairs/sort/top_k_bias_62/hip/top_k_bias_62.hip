#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Keeps the K largest values of each row in order, by insertion, a thread a row.
// Fused on the input: reflect, flip, average.
// Fused on the result: collatz, bias.
// Launch a grid of ceil_div(rows, 64 * 4), and blocks of 64.
__global__ void top_k_bias_62(
        int* out, const int* input, const unsigned char* negate, const int* partner,
        const int* bias, int pivot, int rows, int cols) {
    constexpr int K = 3;
    constexpr int PER_THREAD = 4;
    for (int item = 0; item < PER_THREAD; ++item) {
        const int row = (blockIdx.x * PER_THREAD + item) * blockDim.x + threadIdx.x;
        if (row >= rows) break;
        int best[K];
        for (int rank = 0; rank < K; ++rank) best[rank] = INT_MIN;
        for (int col = 0; col < cols; ++col) {
            int value = input[row * cols + col];
            value = value > pivot ? 2 * pivot - value : value;
            value = negate[row * cols + col] ? -value : value;
            value = porter::hadd(value, partner[col]);
            #pragma unroll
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
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
            value += bias[row * K + rank];
            out[row * K + rank] = value;
        }
    }
}
