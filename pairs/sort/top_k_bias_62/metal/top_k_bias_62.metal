// Metal 3.1, to be compiled with fast math off. top_k_bias_62.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Keeps the K largest values of each row in order, by insertion, a thread a row.
// Fused on the input: reflect, flip, average.
// Fused on the result: collatz, bias.
// Launch a grid of ceil_div(rows, 64 * 4), and blocks of 64.
kernel void top_k_bias_62(
        device int* out [[buffer(0)]],
        device const int* input [[buffer(1)]],
        device const uchar* negate [[buffer(2)]],
        device const int* partner [[buffer(3)]],
        device const int* bias [[buffer(4)]],
        constant int& pivot [[buffer(5)]],
        constant int& rows [[buffer(6)]],
        constant int& cols [[buffer(7)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int K = 3;
    const int PER_THREAD = 4;
    for (int item = 0; item < PER_THREAD; ++item) {
        const int row = (group_id.x * PER_THREAD + item) * group_size.x + local_id.x;
        if (row >= rows) break;
        int best[3];
        for (int rank = 0; rank < K; ++rank) {
            best[rank] = INT_MIN;
        }
        for (int col = 0; col < cols; ++col) {
            int value = input[row * cols + col];
            value = value > pivot ? 2 * pivot - value : value;
            value = negate[row * cols + col] ? -value : value;
            value = hadd(value, partner[col]);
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
