// Metal 3.1, to be compiled with fast math off. spmv_bsr_wrap_19.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Multiplies a matrix of small dense blocks, in BSR form, by a vector.
// Fused on the input: minimum.
// Fused on the result: plus collatz of `side`, wrap.
// Launch a grid of 2, and blocks of 256.
kernel void spmv_bsr_wrap_19(
        constant int& block_rows [[buffer(0)]],
        constant int& unit [[buffer(1)]],
        constant int& period [[buffer(2)]],
        device const int* row_starts [[buffer(3)]],
        device const int* columns [[buffer(4)]],
        device const int* values [[buffer(5)]],
        device const int* vector [[buffer(6)]],
        device const int* upper [[buffer(7)]],
        device const int* side [[buffer(8)]],
        device int* result [[buffer(9)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int SIDE = 3;
    const int grid_threads = global_size.x;
    for (int flat = global_id.x; flat < block_rows * SIDE; flat += grid_threads) {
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
