// Keeps the large values, in no fixed order, with one atomic for each warp.
#include "buffer.h"

__global__ void compact(const int* in, int* kept, int* count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % 32;
    bool keep = i < n && in[i] > 100;
    unsigned votes = __ballot_sync(0xffffffffu, keep);
    int start = 0;
    if (lane == 0) start = atomicAdd(count, __popc(votes));
    start = __shfl_sync(0xffffffffu, start, 0);
    if (keep) kept[start + __popc(votes & ((1u << lane) - 1))] = in[i] * 1000 + i;
}

int main() {
    const int n = 1500;
    Buffer<int> in(n, any_byte), kept(n, zero), count(1, zero);
    compact<<<12, 128>>>(in.data, kept.data, count.data, n);
    kept.fetch();
    count.fetch();
}
