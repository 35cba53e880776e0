#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Keeps the K largest values of each row in order, by insertion, a thread a row.
// Fused on the input: reflect, flip, average.
// Fused on the result: collatz, bias.
// Launch a grid of ceil_div(rows, 64 * 4), and blocks of 64.
void top_k_bias_62_kernel(sycl::nd_item<3> work_item,
        int* out, const int* input, const unsigned char* negate, const int* partner,
        const int* bias, int pivot, int rows, int cols) {
    constexpr int K = 3;
    constexpr int PER_THREAD = 4;
    for (int item = 0; item < PER_THREAD; ++item) {
        const int row = (work_item.get_group(2) * PER_THREAD + item) * work_item.get_local_range(2) + work_item.get_local_id(2);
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

void top_k_bias_62(porter::Launch launch,
        int* out, const int* input, const unsigned char* negate, const int* partner,
        const int* bias, int pivot, int rows, int cols) {
    launch.submit(porter::kernel(__func__, out, input, negate, partner, bias, pivot, rows,
            cols), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> work_item) {
            top_k_bias_62_kernel(work_item, out, input, negate, partner, bias, pivot, rows, cols);
        });
    });
}
