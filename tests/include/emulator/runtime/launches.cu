#include "expect.h"

__global__ void count(int* launches) {
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y == 0) ++*launches;
}
__global__ void __launch_bounds__(128) bounded(int* launches) { *launches = blockDim.x; }
template <class T, int Scale> __global__ void store(T* output, T value, char extra) {
    *output = value * Scale + extra;
}

void limits(int* launches) {
    count<<<1, dim3(32, 33)>>>(launches);
    FAILS(InvalidConfiguration, API(PeekAtLastError)());
    count<<<0, 32>>>(launches);
    FAILS(InvalidConfiguration, API(PeekAtLastError)());
    count<<<1, dim3(65536, 65536)>>>(launches);
    FAILS(InvalidConfiguration, API(PeekAtLastError)());
    bounded<<<1, 256>>>(launches);
    EXPECT(API(GetLastError)() == PICK(cudaErrorInvalidValue, hipErrorLaunchFailure));
    EXPECT(fetch(launches) == 0);

    // Only AMD's devices run these.
    count<<<1, dim3(1, 1, 128)>>>(launches);
    EXPECT(API(GetLastError)() == PICK(cudaErrorInvalidConfiguration, hipSuccess));
    count<<<1, 1, 60 << 10>>>(launches);
    EXPECT(API(GetLastError)() == PICK(cudaErrorInvalidValue, hipSuccess));
    EXPECT(fetch(launches) == PICK(0, 2));

    // Only NVIDIA's run this, and only for the kernel that asked.
    auto raised = API(FuncSetAttribute)((void*)count, API(FuncAttributeMaxDynamicSharedMemorySize), 96 << 10);
    EXPECT(raised == PICK(cudaSuccess, hipErrorInvalidValue));
    count<<<1, 1, 96 << 10>>>(launches);
    EXPECT(API(GetLastError)() == PICK(cudaSuccess, hipErrorInvalidValue));
    bounded<<<1, 1, 96 << 10>>>(launches);
    FAILS(InvalidValue, API(PeekAtLastError)());
    EXPECT(fetch(launches) == PICK(1, 2));
}

void other_ways_to_launch() {
    double *output, value = 1.5;
    char extra = 1;
    OK(API(Malloc)(&output, sizeof value));
    void* arguments[] = {&output, &value, &extra};
    OK(API(LaunchKernel)((void*)store<double, 2>, 1, 1, arguments, 0, 0));
    EXPECT(fetch(output) == 4);
    FAILS(InvalidConfiguration, API(LaunchKernel)((void*)store<double, 2>, 1, 2048, arguments, 0, 0));
    API(LaunchConfig_t) configuration = {};
    OK(API(LaunchKernelEx)(&configuration, store<double, 4>, output, 2, 0));
    EXPECT(fetch(output) == 8);
#ifdef __HIPCC__
    hipLaunchKernelGGL(HIP_KERNEL_NAME(store<double, 3>), dim3(1), dim3(1), 0, 0, output, value, extra);
    EXPECT(fetch(output) == 5.5);
#endif
}

void sizes() {
    PICK(cudaDeviceProp, hipDeviceProp_t) device;
    int grid, block, resident, processors;
    OK(API(GetDeviceProperties)(&device, 0));
    FAILS(InvalidDevice, API(GetDeviceProperties)(&device, 1));
    OK(API(DeviceGetAttribute)(
        &processors, PICK(cudaDevAttrMultiProcessorCount, hipDeviceAttributeMultiprocessorCount), 0));
    EXPECT(processors == device.multiProcessorCount);
    OK(API(OccupancyMaxPotentialBlockSize)(&grid, &block, count));
    EXPECT(block == 1024 && grid == 2 * processors);
    OK(API(OccupancyMaxPotentialBlockSize)(&grid, &block, bounded));
    EXPECT(block == 128 && grid == 16 * processors);
    OK(API(OccupancyMaxActiveBlocksPerMultiprocessor)(&resident, count, 256, 20 << 10));
    EXPECT(resident == 3);
    printf(
        "%d lanes, %d processors, %zu shared bytes\n", device.warpSize, processors, device.sharedMemPerBlock);
}

void error_state() {
    int version;
    OK(API(RuntimeGetVersion)(&version));
    API(SetDevice)(3);
    OK(API(DeviceSynchronize)());
    API(Error_t) kept = API(GetLastError)();
    printf("version %d keeps %s: %s\n", version / PICK(1000, 10000000), API(GetErrorName)(kept),
           API(GetErrorString)(kept));
}

int main() {
    int* launches;
    OK(API(Malloc)(&launches, 4));
    OK(API(Memset)(launches, 0, 4));
    limits(launches);
    other_ways_to_launch();
    sizes();
    error_state();
    OK(API(DeviceReset)());
    FAILS(InvalidValue, API(Free)(launches));
    return finish();
}
