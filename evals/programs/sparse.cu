// A sparse matrix times a vector, with eight lanes for each row.
#include "buffer.h"

__global__ void multiply(const int* starts, const int* columns, const float* values, const float* x, float* y,
                         int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 8;
    int part = threadIdx.x % 8;
    float sum = 0;
    if (row < rows) {
        for (int at = starts[row] + part; at < starts[row + 1]; at += 8) sum += values[at] * x[columns[at]];
    }
    for (int bit = 4; bit >= 1; bit >>= 1) sum += __shfl_xor_sync(0xffffffffu, sum, bit, 8);
    if (row < rows && part == 0) y[row] = sum;
}

int main() {
    const int rows = 45;
    int filled = 0;
    Buffer<int> starts(rows + 1, [&](int row) { return filled += row ? rand() % 20 : 0; });
    Buffer<int> columns(filled, any_byte);
    Buffer<float> values(filled, any_real), x(256, any_real), y(rows);
    multiply<<<3, 128>>>(starts.data, columns.data, values.data, x.data, y.data, rows);
    y.fetch();
}
