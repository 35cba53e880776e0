// Multiplies a by b, a thread an element.
// Fused on the input: saturate, distance.
// Fused on the result: quantise, plus gain of `side`, halve, divide.
// Launch a grid of rows, and blocks of 32.
__global__ void gemm_divide_4(
        int cols, int inner, int unit, int quantum, const int* __restrict__ a,
        const int* __restrict__ b, const int* __restrict__ target,
        const int* __restrict__ side, const int* __restrict__ gain,
        const int* __restrict__ divisor, int* __restrict__ output) {
    const int row = blockIdx.x;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        int sum = 0;
        for (int k = 0; k < inner; ++k) {
            int left = a[row * inner + k];
            left = left > 127 ? 127 : left < -128 ? -128 : left;
            left = abs(left - target[k]);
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
