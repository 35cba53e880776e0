// A dot product in double precision: shuffles, then shared memory, then one atomic for each block.
#include "buffer.h"

__device__ double warp_sum(double value) {
    for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(0xffffffffu, value, step);
    return value;
}

__global__ void dot(const double* x, const double* y, double* total, int n) {
    __shared__ double partial[4];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % 32;
    double sum = warp_sum(i < n ? x[i] * y[i] : 0);
    if (lane == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(lane < 4 ? partial[lane] : 0);
        if (lane == 0) atomicAdd(total, sum);
    }
}

int main() {
    const int n = 700;
    Buffer<double> x(n, any_real), y(n, any_real), total(1, any_real);
    dot<<<6, 128>>>(x.data, y.data, total.data, n);
    total.fetch();
}
