// OpenCL C 1.2. top_k_bias_62.kernels.json describes each kernel's arguments.

// Keeps the K largest values of each row in order, by insertion, a thread a row.
// Fused on the input: reflect, flip, average.
// Fused on the result: collatz, bias.
// Launch a grid of ceil_div(rows, 64 * 4), and blocks of 64.
kernel void top_k_bias_62(global int* out, global const int* input, global const uchar* negate,
                          global const int* partner, global const int* bias, int pivot, int rows, int cols) {
    const int K = 3;
    const int PER_THREAD = 4;
    for (int item = 0; item < PER_THREAD; ++item) {
        const int row = (get_group_id(0) * PER_THREAD + item) * get_local_size(0) + get_local_id(0);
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
