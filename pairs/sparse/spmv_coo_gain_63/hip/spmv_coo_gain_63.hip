#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Adds the product of a matrix in coordinate form and a vector to `sums`, a thread an entry.
// Fused on the input: residual, average, plus divide of `side`, skip connection.
// Fused on the result: bias, plus centre of `extra`, gain.
// Launch a grid of ceil_div(entries, 96 * 3), and blocks of 96.
template <int PER_THREAD>
__global__ void spmv_coo_gain_63(
        const int* __restrict__ entry_rows, const int* __restrict__ entry_cols,
        const int* __restrict__ values, const int* __restrict__ vector,
        const int* __restrict__ residual, const int* __restrict__ partner,
        const int* __restrict__ side, const int* __restrict__ divisor,
        const int* __restrict__ bias, const int* __restrict__ extra,
        const int* __restrict__ centre, const int* __restrict__ gain,
        int* __restrict__ sums, int entries) {
    #pragma unroll
    for (int item = 0; item < PER_THREAD; ++item) {
        const int entry = (blockIdx.x * PER_THREAD + item) * blockDim.x + threadIdx.x;
        if (entry >= entries) break;
        const int row = entry_rows[entry], col = entry_cols[entry];
        int value = vector[col];
        const int skip = value;
        value += residual[col];
        value = porter::hadd(value, partner[col]);
        int side_value = side[col];
        side_value /= divisor[col];
        value += side_value;
        value += skip;
        int term = values[entry] * value;
        term += bias[entry];
        int extra_value = extra[entry];
        extra_value -= centre[entry];
        term += extra_value;
        term *= gain[entry];
        atomicAdd(&sums[row], term);
    }
}

template __global__ void spmv_coo_gain_63<3>(
        const int* __restrict__, const int* __restrict__, const int* __restrict__,
        const int* __restrict__, const int* __restrict__, const int* __restrict__,
        const int* __restrict__, const int* __restrict__, const int* __restrict__,
        const int* __restrict__, const int* __restrict__, const int* __restrict__,
        int* __restrict__, int);
