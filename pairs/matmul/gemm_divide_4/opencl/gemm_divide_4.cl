// OpenCL C 1.2. gemm_divide_4.kernels.json describes each kernel's arguments.

// Multiplies a by b, a thread an element.
// Fused on the input: saturate, distance.
// Fused on the result: quantise, plus gain of `side`, halve, divide.
// Launch a grid of rows, and blocks of 32.
kernel void gemm_divide_4(int cols, int inner, int unit, int quantum, global const int* restrict a,
                          global const int* restrict b, global const int* restrict target,
                          global const int* restrict side, global const int* restrict gain,
                          global const int* restrict divisor, global int* restrict output) {
    const int row = get_group_id(0);
    for (int col = get_local_id(0); col < cols; col += get_local_size(0)) {
        int sum = 0;
        for (int k = 0; k < inner; ++k) {
            int left = a[row * inner + k];
            left = left > 127 ? 127 : left < -128 ? -128 : left;
            left = (int)abs(left - target[k]);
            sum += left * b[k * cols + col];
        }
        sum /= unit;
        sum = sum / quantum * quantum;
        int side_value = side[row * cols + col];
        side_value *= gain[row];
        sum += side_value;
        sum = (sum + (sum > 0)) / 2;
        sum /= divisor[row];
        output[row * cols + col] = sum;
    }
}
