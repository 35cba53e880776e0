// What `porter doctor` builds to try a toolchain. It is both CUDA and HIP, and exits 0 if its kernel ran.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

__global__ void swap_pair(int* pair) {
    const int other = pair[1 - threadIdx.x];
    __syncthreads();
    pair[threadIdx.x] = other;
}

int main() {
    int pair[2] = {1, 2};
    int* on_device = nullptr;
    if (GPU(Malloc)(&on_device, sizeof pair)) return 1;
    if (GPU(Memcpy)(on_device, pair, sizeof pair, GPU(MemcpyHostToDevice))) return 1;
    swap_pair<<<1, 2>>>(on_device);
    if (GPU(Memcpy)(pair, on_device, sizeof pair, GPU(MemcpyDeviceToHost))) return 1;
    return pair[0] == 2 && pair[1] == 1 ? 0 : 1;
}
