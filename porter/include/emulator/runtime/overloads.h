// The C++ forms of the API: typed pointers, device variables by reference and kernels by name.
#pragma once
#include "../engine/host.h"
#include "../engine/layout.h"
#include "execution.h"
#include "memory.h"

namespace porter_runtime {

// The left operand of a rewritten `kernel<<<grid, block, shared_bytes, stream>>>(...)`.
inline void configure(dim3 grid, dim3 block, size_t shared_bytes = 0, Stream stream = 0) {
    porter_engine::push_configuration(
        {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream});
}

Error configure_with_attributes(const PORTER_API(LaunchConfig_t)* configuration);
Error latest_launch_result();

// `layout` tells the checker the type of the elements; see engine/host.h.
Error allocate_device(void** pointer, size_t bytes, const char* layout);
Error allocate_pitched(void** pointer, size_t* pitch, size_t width, size_t height, const char* layout);
Error allocate_managed(void** pointer, size_t bytes, unsigned flags, const char* layout);
Error allocate_pinned(void** pointer, size_t bytes, unsigned flags, const char* layout);
Error allocate_pooled(void** pointer, size_t bytes, Pool pool, Stream stream, const char* layout);

Error suggest_launch(
    int* grid_size, int* block_size, const void* kernel, int block_size_limit,
    size_t (*shared_bytes)(void* context, int block_size), void* context);

template <class SharedBytes>
Error suggest_launch(
    int* grid_size, int* block_size, const void* kernel, int limit, SharedBytes shared_bytes) {
    auto ask = [](void* context, int size) -> size_t { return (*static_cast<SharedBytes*>(context))(size); };
    return suggest_launch(grid_size, block_size, kernel, limit, ask, &shared_bytes);
}

template <class T>
const void* address_of(const T& symbol) {
    return (const void*)__builtin_addressof(symbol);
}

}  // namespace porter_runtime

#define PORTER_TYPED template <class T> porter_runtime::Error

PORTER_TYPED PORTER_API(Malloc)(T** pointer, size_t bytes) {
    return porter_runtime::allocate_device((void**)pointer, bytes, porter_engine::layout_of<T>());
}
PORTER_TYPED PORTER_API(MallocPitch)(T** pointer, size_t* pitch, size_t width, size_t height) {
    const char* layout = porter_engine::layout_of<T>();
    return porter_runtime::allocate_pitched((void**)pointer, pitch, width, height, layout);
}
PORTER_TYPED PORTER_API(MallocManaged)(T** pointer, size_t bytes, unsigned flags = 1) {
    return porter_runtime::allocate_managed((void**)pointer, bytes, flags, porter_engine::layout_of<T>());
}
PORTER_TYPED PORTER_PICK(cudaMallocHost, hipHostMalloc)(T** pointer, size_t bytes, unsigned flags = 0) {
    return porter_runtime::allocate_pinned((void**)pointer, bytes, flags, porter_engine::layout_of<T>());
}
PORTER_TYPED PORTER_API(HostAlloc)(T** pointer, size_t bytes, unsigned flags PORTER_PICK(, = 0)) {
    return porter_runtime::allocate_pinned((void**)pointer, bytes, flags, porter_engine::layout_of<T>());
}
PORTER_TYPED PORTER_API(MallocFromPoolAsync)(
    T** pointer, size_t bytes, porter_runtime::Pool pool, porter_runtime::Stream stream) {
    return porter_runtime::allocate_pooled(
        (void**)pointer, bytes, pool, stream, porter_engine::layout_of<T>());
}
PORTER_TYPED PORTER_API(MallocAsync)(
    T** pointer, size_t bytes, porter_runtime::Pool pool, porter_runtime::Stream stream) {
    return PORTER_API(MallocFromPoolAsync)<T>(pointer, bytes, pool, stream);
}
PORTER_TYPED PORTER_API(MallocAsync)(T** pointer, size_t bytes, porter_runtime::Stream stream) {
    return PORTER_API(MallocFromPoolAsync)<T>(pointer, bytes, nullptr, stream);
}

PORTER_TYPED PORTER_API(MemcpyToSymbol)(
    const T& symbol, const void* from, size_t bytes, size_t offset = 0,
    porter_runtime::CopyKind kind = PORTER_API(MemcpyHostToDevice)) {
    return PORTER_API(MemcpyToSymbol)(porter_runtime::address_of(symbol), from, bytes, offset, kind);
}
PORTER_TYPED PORTER_API(MemcpyFromSymbol)(
    void* to, const T& symbol, size_t bytes, size_t offset = 0,
    porter_runtime::CopyKind kind = PORTER_API(MemcpyDeviceToHost)) {
    return PORTER_API(MemcpyFromSymbol)(to, porter_runtime::address_of(symbol), bytes, offset, kind);
}
PORTER_TYPED PORTER_API(GetSymbolAddress)(void** address, const T& symbol) {
    return PORTER_API(GetSymbolAddress)(address, porter_runtime::address_of(symbol));
}
PORTER_TYPED PORTER_API(GetSymbolSize)(size_t* bytes, const T& symbol) {
    return PORTER_API(GetSymbolSize)(bytes, porter_runtime::address_of(symbol));
}

// HIP gives these two no default offset or direction.
PORTER_TYPED PORTER_API(MemcpyToSymbolAsync)(
    const T& symbol, const void* from, size_t bytes, size_t offset PORTER_PICK(= 0, ),
    porter_runtime::CopyKind kind PORTER_PICK(= cudaMemcpyHostToDevice, ),
    porter_runtime::Stream stream = 0) {
    const void* address = porter_runtime::address_of(symbol);
    return PORTER_API(MemcpyToSymbolAsync)(address, from, bytes, offset, kind, stream);
}
PORTER_TYPED PORTER_API(MemcpyFromSymbolAsync)(
    void* to, const T& symbol, size_t bytes, size_t offset PORTER_PICK(= 0, ),
    porter_runtime::CopyKind kind PORTER_PICK(= cudaMemcpyDeviceToHost, ),
    porter_runtime::Stream stream = 0) {
    const void* address = porter_runtime::address_of(symbol);
    return PORTER_API(MemcpyFromSymbolAsync)(to, address, bytes, offset, kind, stream);
}

template <class... Parameters, class... Arguments>
porter_runtime::Error PORTER_API(LaunchKernelEx)(
    const PORTER_API(LaunchConfig_t)* configuration, void (*kernel)(Parameters...),
    Arguments&&... arguments) {
    if (porter_runtime::Error error = porter_runtime::configure_with_attributes(configuration)) return error;
    kernel(static_cast<Arguments&&>(arguments)...);
    return porter_runtime::latest_launch_result();
}
PORTER_TYPED PORTER_API(LaunchCooperativeKernel)(
    T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
    porter_runtime::Stream stream = 0) {
    const void* address = (const void*)kernel;
    return PORTER_API(LaunchCooperativeKernel)(address, grid, block, arguments, shared_bytes, stream);
}

PORTER_TYPED PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessor)(
    int* blocks, T kernel, int block_size, size_t shared_bytes) {
    const void* address = (const void*)kernel;
    return PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, address, block_size, shared_bytes);
}
PORTER_TYPED PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(
    int* blocks, T kernel, int block_size, size_t shared_bytes, unsigned) {
    return PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, kernel, block_size, shared_bytes);
}
PORTER_TYPED PORTER_API(OccupancyAvailableDynamicSMemPerBlock)(
    size_t* bytes, T kernel, int blocks, int size) {
    return PORTER_API(OccupancyAvailableDynamicSMemPerBlock)(bytes, (const void*)kernel, blocks, size);
}
PORTER_TYPED PORTER_API(OccupancyMaxPotentialBlockSize)(
    int* grid_size, int* block_size, T kernel, size_t shared_bytes = 0, int limit = 0) {
    auto fixed = [=](int) { return shared_bytes; };
    return porter_runtime::suggest_launch(grid_size, block_size, (const void*)kernel, limit, fixed);
}
PORTER_TYPED PORTER_API(OccupancyMaxPotentialBlockSizeWithFlags)(
    int* grid_size, int* block_size, T kernel, size_t shared_bytes = 0, int limit = 0, unsigned = 0) {
    return PORTER_API(OccupancyMaxPotentialBlockSize)(grid_size, block_size, kernel, shared_bytes, limit);
}
template <class SharedBytes, class T>
porter_runtime::Error PORTER_API(OccupancyMaxPotentialBlockSizeVariableSMem)(
    int* grid_size, int* block_size, T kernel, SharedBytes shared_bytes, int limit = 0) {
    return porter_runtime::suggest_launch(grid_size, block_size, (const void*)kernel, limit, shared_bytes);
}

#ifdef PORTER_DIALECT_HIP

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE
#define hipLaunchKernelGGL(kernel, ...) PORTER_LAUNCH((kernel), __VA_ARGS__)
#define PORTER_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)                        \
    do {                                                                                     \
        (::porter_runtime::configure(grid, block, shared_bytes, stream), kernel(__VA_ARGS__)); \
    } while (0)

#else

// HIP lacks these overloads, so a port has to cast or rename.
PORTER_TYPED cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
    return cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}
PORTER_TYPED cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0, unsigned flags = 4) {
    return cudaStreamAttachMemAsync(stream, (void*)pointer, bytes, flags);
}
PORTER_TYPED cudaLaunchKernel(
    T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0, cudaStream_t stream = 0) {
    return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
PORTER_TYPED cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
PORTER_TYPED cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
    return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
PORTER_TYPED cudaFuncSetCacheConfig(T* kernel, cudaFuncCache preference) {
    return cudaFuncSetCacheConfig((const void*)kernel, preference);
}
PORTER_TYPED cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig banks) {
    return cudaFuncSetSharedMemConfig((const void*)kernel, banks);
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

// The forms that CUDA 13 gives these names.
inline cudaError_t cudaMemPrefetchAsync(
    const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync_v2(pointer, bytes, location, flags, stream);
}
inline cudaError_t cudaMemAdvise(
    const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
    return cudaMemAdvise_v2(pointer, bytes, advice, location);
}

#endif

#undef PORTER_TYPED
