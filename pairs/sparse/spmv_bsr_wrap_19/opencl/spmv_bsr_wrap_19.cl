// OpenCL C 1.2. spmv_bsr_wrap_19.kernels.json describes each kernel's arguments.

// Multiplies a matrix of small dense blocks, in BSR form, by a vector.
// Fused on the input: minimum.
// Fused on the result: plus collatz of `side`, wrap.
// Launch a grid of 2, and blocks of 256.
kernel void spmv_bsr_wrap_19(int block_rows, int unit, int period, global const int* row_starts,
                             global const int* columns, global const int* values, global const int* vector,
                             global const int* upper, global const int* side, global int* result) {
    const int SIDE = 3;
    const int grid_threads = get_global_size(0);
    for (int flat = get_global_id(0); flat < block_rows * SIDE; flat += grid_threads) {
        const int y = flat % SIDE;
        const int block_row = flat / SIDE;
        int sum = 0;
        for (int block = row_starts[block_row]; block < row_starts[block_row + 1]; ++block) {
            const int block_col = columns[block];
            for (int x = 0; x < SIDE; ++x) {
                int value = vector[block_col * SIDE + x];
                value = min(value, upper[x]);
                sum += values[(block * SIDE + y) * SIDE + x] * value;
            }
        }
        sum /= unit;
        int side_value = side[block_row];
        side_value = side_value % 2 == 0 ? side_value / 2 : 3 * side_value + 1;
        sum += side_value;
        sum = (sum % period + period) % period;
        result[block_row * SIDE + y] = sum;
    }
}
