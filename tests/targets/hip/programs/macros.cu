// Pasted names, tests of the compiler, launches and spellings that only nvcc takes, and the last error.
#define T float
#include <cinttypes>
#include <cstdio>
#include <cuda.h>
#include <cuda_runtime.h>

#define N 64
#define API(name) cuda##name
#define CALL(name, ...) API(name)(__VA_ARGS__)
#define KIND(from, to) cudaMemcpy##from##To##to
#define SHUFFLE(how, value) __shfl_##how##_sync(0xffffffff, value, 1)
#define OWN(name) cuda##name##Count
#define LANE(into) asm volatile("mov.u32 %0, %%laneid;" \
                                : "=r"(into))
#define TRY(call) (failures += (call) != cudaSuccess)

__host__ __device__ int pass() {
#if !defined(__CUDACC__) || !defined __NVCC__ || CUDA_VERSION < 11000 || !defined(__DRIVER_TYPES_H__)
    return -1;
#elif __CUDA_ARCH__ >= 900
    return __cvta_generic_to_shared(nullptr);
#elif __CUDA_ARCH__ >= 700
    return __CUDA_ARCH__;
#elif !defined(__CUDA_ARCH__)
    return 1;
#endif
}

template <int Step> __global__ void run(int* out) {
    __device__ __shared__ int staged[N];
    register int t = threadIdx.x;
    unsigned lane;
    LANE(lane);
#pragma unroll 0
    for (int i = 0; i < 1; ++i) staged[t] = SHUFFLE(down, t) + Step;
#pragma unroll
    __syncthreads();
    if (t == 40) out[0] = staged[31], out[1] = lane, out[2] = pass();
}

int main() {
    int *out, *pinned, cudaLaunchCount = 0, failures = 0, threads = N;
    CALL(Malloc, &out, 3 * sizeof(int));
    CALL(MallocHost, (void**)&pinned, 3 * sizeof(int));
    dim3 block{unsigned(threads), 1};
    run<100> << <1, block >> > (out);
    ++OWN(Launch);
    cudaMem\
cpy(pinned, out, 3 * sizeof(int), KIND(Device, Host));
    printf("%d %d %d %d %" PRId64 "\n", pinned[0], pinned[1], pinned[2], pass(), int64_t(cudaLaunchCount));

    for (int size = 2048; size >= N; size /= 32) run<0><<<1, size>>>(out);
    bool launch_failed = cudaGetLastError() != cudaSuccess;
    cudaSetDevice(1000);
    cudaDeviceSynchronize();
    bool call_failed = API(GetLastError)() != API(Success);
    TRY(cudaSetDevice(-5));
    TRY(cudaDeviceSynchronize());
    bool still_failed = cudaPeekAtLastError() != cudaSuccess;
    printf("%d %d %d %d\n", launch_failed, call_failed, still_failed, failures);
}
