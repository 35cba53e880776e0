// Barriers, and which lanes meet in a warp function.
#include "expect.h"

__managed__ unsigned out[8][96];

__global__ void barriers() {
    __shared__ unsigned slots[96];
    unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (rank % 3 == 0) return;
    slots[rank] = rank + blockIdx.y;
    unsigned odd = __syncthreads_count(rank & 1);
    out[0][rank] = slots[rank % 3 == 1 ? rank + 1 : rank - 1] * 100 + odd;
}

__global__ void masks() {
    unsigned lane = threadIdx.x % 32;
    if (lane < 8) out[0][threadIdx.x] = __shfl_sync(0xff, threadIdx.x, 11, 8);
    else out[0][threadIdx.x] = __ballot_sync(~0xffu, lane & 1);
    out[1][threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x, 8, 8);
    out[2][threadIdx.x] = __match_any_sync(~0u, lane / 4);
    out[3][threadIdx.x] = __reduce_add_sync(~0u, lane);
    out[4][threadIdx.x] = __shfl_up_sync(~0u, (long long)lane << 40, 3, 16) >> 40;
}

__device__ unsigned here() { return __activemask(); }

__global__ void branches() {
    unsigned lane = threadIdx.x;
    if (lane < 4) out[0][lane] = here();
    else if (lane < 12) out[0][lane] = here();
    out[1][lane] = here();
    for (unsigned turn = 0; turn < lane % 4; ++turn) {
        if (lane >= 16 && turn == 0) continue;
        out[2 + turn][lane] = here();
    }
    switch (lane % 2) {
        case 0: out[5][lane] = here(); break;
        default: out[5][lane] = here();
    }
    auto ask = [] { return here(); };
    if (lane > 29) ask();
    out[6][lane] = ask();
}

__global__ void in_step() {
    __shared__ unsigned memory[64];
    volatile unsigned* sums = memory + 32;
    int lane = threadIdx.x;
    sums[lane - 32] = 0;
    sums[lane] = 1;
    for (int step = 1; step < 32; step *= 2) sums[lane] += sums[lane - step];
    out[0][lane] = sums[lane];
}

__global__ void polls() {
    __shared__ volatile unsigned ready;
    __shared__ unsigned lock;
    if (threadIdx.x == 0) ready = lock = out[1][0] = 0;
    __syncthreads();
    if (threadIdx.x == 63) ready = 7;
    while (!ready) {}
    while (atomicCAS(&lock, 0, 1)) {}
    out[1][0] += ready;
    atomicExch(&lock, 0);
}

int main() {
    barriers<<<dim3(1, 3), dim3(4, 6, 4)>>>();
    EXPECT(out[0][1], 432);
    EXPECT(out[0][95], 9632);

    masks<<<1, 64>>>();
    EXPECT(out[0][33], 35);
    EXPECT(out[0][63], 0xaaaaaa00);
    EXPECT(out[1][33], 33);
    EXPECT(out[1][41], 33);
    EXPECT(out[2][37], 0xf0);
    EXPECT(out[3][40], 496);
    EXPECT(out[4][18], 18);
    EXPECT(out[4][19], 16);

    branches<<<1, 32>>>();
    EXPECT(out[0][0], 0xf);
    EXPECT(out[0][4], 0xff0);
    EXPECT(out[1][20], 0xffffffff);
    EXPECT(out[2][1], 0x0000eeee);
    EXPECT(out[3][18], 0xcccccccc);
    EXPECT(out[4][3], 0x88888888);
    EXPECT(out[5][1], 0xaaaaaaaa);
    EXPECT(out[6][0], 0xffffffff);

    in_step<<<1, 32>>>();
    for (int lane = 0; lane < 32; ++lane) EXPECT(out[0][lane], lane + 1);

    polls<<<1, 64>>>();
    EXPECT(out[1][0], 7 * 64);
    puts("done");
}
