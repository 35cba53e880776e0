// Code that reads differently on the host and on the device.
#include "expect.h"

#if __CUDA_ARCH__ >= 530
#include <cuda_fp16.h>
constexpr int width = 8;
typedef short Count;
__device__ int only_on_device() { return int(__half2float(__float2half(5))); }
#else
constexpr int width = 2;
typedef char Count;
#endif
constexpr int area = width * width;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double*, double) { return -1; }
#endif

#ifdef __CUDA_ARCH__
#define BOTH __host__ __device__
#define SIDE 2
#else
#define BOTH
#define SIDE 1
#endif

__managed__ int out[8];
__managed__ double total;

struct Thing {
    int base = 10;
    BOTH int side() const { return base + SIDE; }
};

__global__ void kernel() {
    out[0] = area + sizeof(Count);
    out[1] = Thing().side();
#if __CUDA_ARCH__ >= 530
    out[2] = __CUDA_ARCH__;
    out[3] = only_on_device();
#endif
    atomicAdd(&total, 2.0);
}

template <class F> __global__ void store(int slot, F function) { out[slot] = function(); }

int main() {
    kernel<<<1, 1>>>();
    auto either = [] __host__ __device__() { return SIDE; };
    store<<<1, 1>>>(4, either);
    store<<<1, 1>>>(5, [] __device__() { return SIDE; });
    EXPECT(area + sizeof(Count), 5);
    EXPECT(Thing().side(), 11);
    EXPECT(either(), 1);
    const int wanted[] = {66, 12, 800, 5, 2, 2};
    for (int i = 0; i < 6; ++i) EXPECT(out[i], wanted[i]);
    EXPECT(total, 2);
    puts("done");
}
