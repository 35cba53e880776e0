#include <numeric>
#include <thread>
#include <vector>

#include "expect.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int total;
__managed__ int shared_with_host = 5;
int host_variable;

__global__ void sum_table() { total = table[0] + table[1] + table[2] + table[3] + shared_with_host; }
__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

struct UsedOutsideMain {
    int* buffer;
    UsedOutsideMain() { OK(API(Malloc)(&buffer, 4)); }
    ~UsedOutsideMain() { OK(API(Free)(buffer)); }
};
UsedOutsideMain used_outside_main;

void linear() {
    int *device, host[8], back[8];
    size_t before, after, capacity;
    std::iota(host, host + 8, 10);
    OK(API(MemGetInfo)(&before, &capacity));
    OK(API(Malloc)(&device, sizeof host));
    OK(API(MemGetInfo)(&after, &capacity));
    EXPECT(before - after == sizeof host);
    OK(API(Memcpy)(device, host, sizeof host, API(MemcpyHostToDevice)));
    OK(API(Memcpy)(device, device + 6, 8, API(MemcpyDeviceToDevice)));
    OK(API(Memset)(device + 7, 0x101, 4));
    OK(API(Memcpy)(back, device, sizeof host, API(MemcpyDefault)));
    EXPECT(back[0] == 16 && back[1] == 17 && back[2] == 12 && back[7] == 0x01010101);

    FAILS(InvalidValue, API(Memcpy)(device + 1, host, sizeof host, API(MemcpyHostToDevice)));
    FAILS(InvalidValue, API(Memcpy)(device, host, sizeof host, API(MemcpyDeviceToHost)));
    FAILS(InvalidMemcpyDirection, API(Memcpy)(device, host, 4, API(MemcpyKind)(7)));
    FAILS(InvalidValue, API(Memset)(host, 0, 4));
    FAILS(InvalidValue, API(Free)(device + 1));
    OK(API(Memcpy)(nullptr, nullptr, 0, API(MemcpyHostToDevice)));
    EXPECT(fetch(device + 1) == 17);
    OK(API(Free)(device));
    FAILS(InvalidValue, API(Free)(device));
    FAILS(MemoryAllocation, API(Malloc)(&device, size_t(-1)));
    OK(API(Malloc)(&device, 0));
    EXPECT(device == nullptr);
    OK(API(Free)(device));
}

void boxes() {
    int host[2][3][5], back[2][2][2] = {}, *plane;
    size_t pitch;
    std::iota(&host[0][0][0], &host[0][0][0] + 30, 0);
    OK(API(MallocPitch)(&plane, &pitch, 20, 3));
    EXPECT(pitch > 20 && pitch % 256 == 0);
    OK(API(Memcpy2D)(plane, pitch, host, 20, 20, 3, API(MemcpyHostToDevice)));
    OK(API(Memset2D)(plane, pitch, 0, 4, 3));
    EXPECT(fetch(plane + pitch / 2) == 0 && fetch(plane + pitch / 2 + 4) == 14);
    FAILS(InvalidPitchValue, API(Memcpy2D)(plane, pitch, host, 16, 20, 3, API(MemcpyHostToDevice)));
    FAILS(InvalidValue, API(Memcpy2D)(plane, pitch, host, 20, 20, 4, API(MemcpyHostToDevice)));

    API(Memcpy3DParms) in = {}, out = {};
    in.extent = {20, 3, 2};
    OK(API(Malloc3D)(&in.dstPtr, in.extent));
    in.srcPtr = {host, 20, 5, 3};
    in.kind = API(MemcpyHostToDevice);
    OK(API(Memcpy3D)(&in));
    out.srcPtr = in.dstPtr;
    out.srcPos = {8, 1, 0};
    out.dstPtr = {back, 8, 2, 2};
    out.extent = {8, 2, 2};
    out.kind = API(MemcpyDeviceToHost);
    OK(API(Memcpy3D)(&out));
    EXPECT(back[0][0][0] == host[0][1][2] && back[1][1][1] == host[1][2][3]);

    // With an array on one side, widths count elements.
    auto channels = API(CreateChannelDesc)<int>();
    OK(API(Malloc3DArray)(&in.dstArray, &channels, {5, 3, 2}, 0));
    in.dstPtr = out.srcPtr = {};
    in.extent = {5, 3, 2};
    OK(API(Memcpy3D)(&in));
    out.srcArray = in.dstArray;
    out.srcPos = {3, 0, 0};
    out.extent = {2, 2, 2};
    OK(API(Memcpy3D)(&out));
    EXPECT(back[0][0][0] == host[0][0][3] && back[1][1][1] == host[1][1][4]);
    out.srcPos.x = 4;
    FAILS(InvalidValue, API(Memcpy3D)(&out));
}

void symbols() {
    int tail[2] = {30, 40}, result = 0, *address;
    size_t bytes;
    OK(API(MemcpyToSymbol)(table, tail, sizeof tail, 8));
    sum_table<<<1, 1>>>();
    OK(API(MemcpyFromSymbol)(&result, total, sizeof result));
    EXPECT(result == 78);
    OK(API(GetSymbolAddress)((void**)&address, table));
    OK(API(GetSymbolSize)(&bytes, table));
    EXPECT(fetch(address + 3) == 40 && bytes == 16);
    FAILS(InvalidValue, API(MemcpyToSymbol)(table, tail, sizeof tail, 12));
    FAILS(InvalidSymbol, API(MemcpyToSymbol)(host_variable, tail, 4));
    FAILS(InvalidSymbol, API(MemcpyToSymbol)("table", tail, 4));
    FAILS(InvalidMemcpyDirection, API(MemcpyToSymbol)(table, tail, 4, 0, API(MemcpyDeviceToHost)));
}

API(MemoryType) type_of(const void* pointer) {
    PICK(cudaPointerAttributes, hipPointerAttribute_t) attributes;
    OK(API(PointerGetAttributes)(&attributes, pointer));
    return attributes.type;
}

void kinds() {
    int *managed, *pinned, *pooled, *mapped;
    std::vector<int> own(4, 1);
    OK(API(MallocManaged)(&managed, 16));
    OK(PICK(cudaMallocHost, hipHostMalloc)(&pinned, 16));
    OK(API(MallocAsync)(&pooled, 16, 0));
    EXPECT(type_of(managed + 1) == API(MemoryTypeManaged) && type_of(pinned) == API(MemoryTypeHost));
    EXPECT(type_of(pooled) == API(MemoryTypeDevice) && type_of(own.data()) == API(MemoryTypeUnregistered));
    OK(API(MemPrefetchAsync)(managed, 16, API(CpuDeviceId)));
    FAILS(InvalidValue, API(MemPrefetchAsync)(pooled, 16, 0));

    OK(API(HostRegister)(own.data(), 16, API(HostRegisterMapped)));
    FAILS(HostMemoryAlreadyRegistered, API(HostRegister)(own.data() + 1, 4, 0));
    OK(API(HostGetDevicePointer)((void**)&mapped, own.data(), 0));
    add<<<1, 4>>>(mapped, 2);
    OK(API(DeviceSynchronize)());
    EXPECT(own[3] == 3);
    OK(API(HostUnregister)(own.data()));
    FAILS(HostMemoryNotRegistered, API(HostUnregister)(own.data()));

    API(MemPool_t) pool;
    unsigned long long used, most;
    OK(API(DeviceGetDefaultMemPool)(&pool, 0));
    OK(API(FreeAsync)(pooled, 0));
    OK(API(MemPoolGetAttribute)(pool, API(MemPoolAttrUsedMemCurrent), &used));
    OK(API(MemPoolGetAttribute)(pool, API(MemPoolAttrUsedMemHigh), &most));
    EXPECT(used == 0 && most == 16);
    FAILS(InvalidValue, API(FreeHost)(managed));
    OK(API(FreeHost)(pinned));
}

void driver() {
    PICK(CUdeviceptr, hipDeviceptr_t) buffer, base;
    PICK(CUcontext, hipCtx_t) context, current;
    unsigned short back[4];
    size_t bytes;
    const char* name;
    EXPECT(!PICK(cuInit, hipInit)(0) && !PICK(cuCtxCreate, hipCtxCreate)(&context, 0, 0));
    EXPECT(!PICK(cuCtxGetCurrent, hipCtxGetCurrent)(&current) && current == context);
    EXPECT(!PICK(cuMemAlloc, hipMalloc)(&buffer, 8));
    EXPECT(!PICK(cuMemsetD32, hipMemsetD32)(buffer, 0x00070007, 2));
    EXPECT(!PICK(cuMemsetD16, hipMemsetD16)(buffer, 0x1234, 3));
    EXPECT(!PICK(cuMemcpyDtoH, hipMemcpyDtoH)(back, buffer, 8) && back[2] == 0x1234 && back[3] == 7);
    EXPECT(!PICK(cuMemGetAddressRange, hipMemGetAddressRange)(&base, &bytes, buffer) && bytes == 8);
    auto too_long = PICK(cuMemsetD32, hipMemsetD32)(buffer, 0, 3);
    EXPECT(API(GetLastError)() == PICK(cudaSuccess, hipErrorInvalidValue));
    EXPECT(!PICK(cuGetErrorName, hipDrvGetErrorName)(too_long, &name));
    EXPECT(!strcmp(name, PICK("CUDA_ERROR_INVALID_VALUE", "hipErrorInvalidValue")));
    EXPECT(!PICK(cuCtxDestroy, hipCtxDestroy)(context));
}

void threads() {
    int results[4];
    std::vector<std::thread> workers;
    for (int index = 0; index < 4; ++index) {
        workers.emplace_back([&results, index] {
            int* value;
            API(Malloc)(&value, 4);
            API(Memset)(value, 0, 4);
            for (int round = 0; round < 50; ++round) add<<<1, 1>>>(value, index);
            API(Memcpy)(&results[index], value, 4, API(MemcpyDeviceToHost));
            API(SetDevice)(9);  // an error that only this thread sees
        });
    }
    for (std::thread& worker : workers) worker.join();
    EXPECT(results[0] == 0 && results[1] == 50 && results[2] == 100 && results[3] == 150);
}

int main() {
    linear();
    boxes();
    symbols();
    kinds();
    driver();
    threads();
    return finish();
}
