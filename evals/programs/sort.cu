// A bitonic sort of each block's keys.
#include "buffer.h"

__global__ void sort(unsigned* keys) {
    __shared__ unsigned held[128];
    int me = threadIdx.x;
    held[me] = keys[blockIdx.x * 128 + me];
    __syncthreads();
    for (int run = 2; run <= 128; run <<= 1) {
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            int other = me ^ gap;
            unsigned mine = held[me];
            unsigned theirs = held[other];
            bool wants_less = (me < other) == ((me & run) == 0);
            __syncthreads();
            held[me] = wants_less ? min(mine, theirs) : max(mine, theirs);
            __syncthreads();
        }
    }
    keys[blockIdx.x * 128 + me] = held[me];
}

int main() {
    Buffer<unsigned> keys(256, [](int) { return unsigned(rand()) * 3u; });
    sort<<<2, 128>>>(keys.data);
    keys.fetch();
}
