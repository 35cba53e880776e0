#include <hip/hip_runtime.h>

// Finds the maximum of each row and its column. Of equal values the first wins.
// Fused on the result: arctan, flip, squared_error.
// Launch a grid of rows, and blocks of 128.
template <int BLOCK>
__global__ void argmax_squared_error_1(
        const double* input, const unsigned char* negate, const double* expected,
        int* winners, double* result, double alpha, int cols) {
    __shared__ double bests[BLOCK];
    __shared__ int columns[BLOCK];
    const int row = blockIdx.x, tid = threadIdx.x;

    double best = -INFINITY;
    int best_col = cols;
    for (int col = tid; col < cols; col += BLOCK) {
        const double value = input[row * cols + col];
        if (value > best) {
            best = value;
            best_col = col;
        }
    }
    for (int reach = BLOCK / 2; reach > 0; reach /= 2) {
        bests[tid] = best;
        columns[tid] = best_col;
        __syncthreads();
        if (tid < reach) {
            const double rival = bests[tid + reach];
            if (rival > best || (rival == best && columns[tid + reach] < best_col)) {
                best = rival;
                best_col = columns[tid + reach];
            }
        }
        __syncthreads();
    }
    if (tid == 0) {
        winners[row] = best_col;
        best *= alpha;
        best = 0.63661977 * atan(best);
        best = negate[row] ? -best : best;
        const double expected_value = expected[row];
        best = 0.25 * (best - expected_value) * (best - expected_value);
        result[row] = best;
    }
}

template __global__ void argmax_squared_error_1<128>(
        const double*, const unsigned char*, const double*, int*, double*, double, int);
