// A matrix product in shared tiles, at sizes that no tile divides.
#include "buffer.h"

constexpr int TILE = 8;

__global__ void matmul(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int start = 0; start < inner; start += TILE) {
        int across = start + threadIdx.x;
        int down = start + threadIdx.y;
        left[threadIdx.y][threadIdx.x] = row < rows && across < inner ? a[row * inner + across] : 0;
        right[threadIdx.y][threadIdx.x] = down < inner && column < columns ? b[down * columns + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
}

int main() {
    const int rows = 19, inner = 21, columns = 27;
    Buffer<float> a(rows * inner, any_real), b(inner * columns, any_real), c(rows * columns);
    matmul<<<dim3(4, 3), dim3(TILE, TILE)>>>(a.data, b.data, c.data, rows, inner, columns);
    c.fetch();
}
