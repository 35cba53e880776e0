// OpenCL C 1.2. argmax_squared_error_1.kernels.json describes each kernel's arguments.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BLOCK 128

// Finds the maximum of each row and its column. Of equal values the first wins.
// Fused on the result: arctan, flip, squared_error.
// Launch a grid of rows, and blocks of 128.
kernel void argmax_squared_error_1_128(global const double* input, global const uchar* negate,
                                       global const double* expected, global int* winners,
                                       global double* result, double alpha, int cols) {
    local double bests[BLOCK];
    local int columns[BLOCK];
    const int row = get_group_id(0);
    const int tid = get_local_id(0);

    double best = -INFINITY;
    int best_col = cols;
    for (int col = tid; col < cols; col += 128) {
        const double value = input[row * cols + col];
        if (value > best) {
            best = value;
            best_col = col;
        }
    }
    for (int reach = 128 / 2; reach > 0; reach /= 2) {
        bests[tid] = best;
        columns[tid] = best_col;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (tid < reach) {
            const double rival = bests[tid + reach];
            if (rival > best || (rival == best && columns[tid + reach] < best_col)) {
                best = rival;
                best_col = columns[tid + reach];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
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
