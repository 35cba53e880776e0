#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Finds the maximum of each row and its column. Of equal values the first wins.
// Fused on the result: arctan, flip, squared_error.
// Launch a grid of rows, and blocks of 128.
template <int BLOCK>
void argmax_squared_error_1_kernel(sycl::nd_item<3> item, double (&bests)[BLOCK], int (&columns)[BLOCK],
        const double* input, const unsigned char* negate, const double* expected,
        int* winners, double* result, double alpha, int cols) {
    const int row = item.get_group(2), tid = item.get_local_id(2);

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
        sycl::group_barrier(item.get_group());
        if (tid < reach) {
            const double rival = bests[tid + reach];
            if (rival > best || (rival == best && columns[tid + reach] < best_col)) {
                best = rival;
                best_col = columns[tid + reach];
            }
        }
        sycl::group_barrier(item.get_group());
    }
    if (tid == 0) {
        winners[row] = best_col;
        best *= alpha;
        best = 0.63661977 * sycl::atan(best);
        best = negate[row] ? -best : best;
        const double expected_value = expected[row];
        best = 0.25 * (best - expected_value) * (best - expected_value);
        result[row] = best;
    }
}

template <int BLOCK>
void argmax_squared_error_1(porter::Launch launch,
        const double* input, const unsigned char* negate, const double* expected,
        int* winners, double* result, double alpha, int cols) {
    launch.submit(porter::kernel(__func__, input, negate, expected, winners, result, alpha,
            cols), [&](sycl::handler& handler) {
        sycl::local_accessor<double[BLOCK], 0> bests(handler);
        sycl::local_accessor<int[BLOCK], 0> columns(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            argmax_squared_error_1_kernel<BLOCK>(item, bests, columns, input, negate, expected, winners, result,
                    alpha, cols);
        });
    });
}

template void argmax_squared_error_1<128>(porter::Launch,
        const double*, const unsigned char*, const double*, int*, double*, double, int);
