// The forms of host calls that ROCm 5.2 lacks, and host code whose meaning a rename would change.
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>

__device__ int table[2];

template <class T> __global__ void add(T* sum) { *sum += table[0] + table[1]; }

// The choice among overloads is made by the real compiler, so it is checked as the port compiles.
void host_overloads() {
    static_assert(sizeof(max(1.5, 2.5)) == sizeof(double), "HIP's own takes ints");
    using namespace std;
    static_assert(sizeof(min(1ll, 2ll) + min(1, 2u)) == sizeof(long long), "std::min may be in scope too");
}

int main() {
    int failures = 0, *pinned, *mapped, given[2] = {3, 4}, taken[2] = {}, lanes;
    float* pitched;
    size_t pitch;
    cudaEvent_t event;
    cudaStream_t stream;
    cudaFuncAttributes attributes;
    cudaDeviceProp properties;
    const char* name = nullptr;
    failures += cudaHostAlloc(&pinned, sizeof(int), cudaHostAllocMapped) != cudaSuccess;
    failures += cudaHostGetDevicePointer(&mapped, pinned, 0) != cudaSuccess;
    failures += cudaMallocPitch(&pitched, &pitch, 12, 3) != cudaSuccess;
    failures += cudaStreamCreate(&stream) != cudaSuccess;
    failures += cudaEventCreate(&event, cudaEventDisableTiming) != cudaSuccess;
    failures += cudaMemcpyToSymbolAsync(table, given, sizeof given) != cudaSuccess;
    failures += cudaMemcpyFromSymbolAsync(taken, table, sizeof(int), sizeof(int)) != cudaSuccess;
    failures += cudaEventRecord(event) != cudaSuccess;
    failures += cudaStreamWaitEvent(stream, event) != cudaSuccess;
    failures += cudaFuncGetAttributes(&attributes, add<int>) != cudaSuccess;
    failures += cudaFuncSetCacheConfig(add<int>, cudaFuncCachePreferL1) != cudaSuccess;
    failures += cudaFuncSetAttribute(add<int>, cudaFuncAttributePreferredSharedMemoryCarveout,
                                     50) != cudaSuccess;
    *pinned = 1;
    void* arguments[] = {&mapped};
    failures += cudaLaunchKernel(add<int>, 1, 1, arguments) != cudaSuccess;
    failures += cudaLaunchCooperativeKernel(add<int>, 1, 1, arguments) != cudaSuccess;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    failures += cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) != cudaSuccess;
    add<<<1, 1, 0, stream>>>(mapped);
    failures += cudaStreamEndCapture(stream, &graph) != cudaSuccess;
    failures += cudaGraphInstantiate(&runnable, graph, 0) != cudaSuccess;
    failures += cudaGraphLaunch(runnable, stream) != cudaSuccess;
    failures += cudaDeviceSynchronize() != cudaSuccess;
    failures += cudaGetDeviceProperties(&properties, 0) != cudaSuccess;
    failures += cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0) != cudaSuccess;
    failures += cuGetErrorName(CUDA_ERROR_INVALID_VALUE, &name) != CUDA_SUCCESS || !name;
    printf("failures %d, sum %d, taken %d, lanes %d %d\n", failures, *pinned, taken[0],
           properties.warpSize, lanes);

    __half half_sum = __float2half(1.5f) + __float2half(2.0f);
    half_sum *= __float2half(2.0f);
    printf("%g %zu %g %g\n", max(1.5f, 2.5f), min(size_t(1) << 33, size_t(1) << 34), rsqrtf(4),
           float(half_sum));
}
