// A prefix sum for each block, within warps and then across them.
#include "buffer.h"

__global__ void scan(const int* in, int* out, int n) {
    __shared__ int totals[4];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x & 31;
    int warp = threadIdx.x >> 5;
    int value = i < n ? in[i] : 0;
    for (int step = 1; step < 32; step *= 2) {
        int below = __shfl_up_sync(0xffffffffu, value, step);
        if (lane >= step) value += below;
    }
    if (lane == 31) totals[warp] = value;
    __syncthreads();
    for (int earlier = 0; earlier < warp; ++earlier) value += totals[earlier];
    if (i < n) out[i] = value;
}

int main() {
    const int n = 333;
    Buffer<int> in(n, [](int) { return rand() % 1000000; }), out(n);
    scan<<<3, 128>>>(in.data, out.data, n);
    out.fetch();
}
