// Multiplies a matrix of small dense blocks, in BSR form, by a vector.
// Fused on the input: minimum.
// Fused on the result: plus collatz of `side`, wrap.
// Launch a grid of 2, and blocks of 256.
__global__ void spmv_bsr_wrap_19(
        int block_rows, int unit, int period, const int* row_starts, const int* columns,
        const int* values, const int* vector, const int* upper, const int* side,
        int* result) {
    constexpr int SIDE = 3;
    const int grid_threads = gridDim.x * blockDim.x;
    for (int flat = blockIdx.x * blockDim.x + threadIdx.x; flat < block_rows * SIDE; flat += grid_threads) {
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
