// The driver API, on top of the runtime API. All contexts share the device's one memory.
#include "driver.h"

#include <stdio.h>

#include <vector>

#include "state.h"

using namespace porter_runtime;

namespace {

using Result = PORTER_DRIVER_TYPE(result, Error);
using Pointer = PORTER_DRIVER_TYPE(deviceptr, Deviceptr);
using Context = PORTER_DRIVER_TYPE(context, Ctx);
using Module = PORTER_DRIVER_TYPE(module, Module);
using Function = PORTER_DRIVER_TYPE(function, Function);

constexpr Error invalid_context = PORTER_PICK(cudaErrorDeviceUninitialized, hipErrorInvalidContext);

struct Contexts : Handles<Context, bool> {
    const Context primary = add({});
};

// Never destroyed, since a static destructor may still need it.
thread_local std::vector<Context>& context_stack = *new std::vector<Context>;

// CUDA's driver leaves the runtime's last error alone. HIP has only one API, and so one last error.
template <class Body> Result drive(Body body) {
    if (is_hip) return Result(call(body));
    Error earlier = PORTER_API(GetLastError)();
    Error result = call(body);
    PORTER_API(GetLastError)();
    report(earlier);
    return Result(result);
}

template <class Body> Result on_device(int device, Body body) {
    return drive([&] { return device ? invalid_device : body(); });
}

// Calls a function of the runtime API that does the same job.
template <class... Parameters, class... Arguments>
Result relay(Error (*function)(Parameters...), Arguments... arguments) {
    return drive([&] { return function((Parameters)arguments...); });
}

template <class Allocate> Result allocate_into(Pointer* output, size_t bytes, Allocate allocate) {
    return drive([&] {
        void* pointer;
        if (Error error = output && bytes ? allocate(&pointer) : invalid_value) return error;
        return give(output, (Pointer)pointer);
    });
}

Result fill(Pointer to, unsigned value, unsigned value_bytes, size_t count, Stream stream) {
    return drive([&] {
        PORTER_API(MemsetParams) set = {};
        set.dst = (void*)to;
        set.value = value;
        set.elementSize = value_bytes;
        set.width = count;
        set.height = 1;
        Work work;
        if (Error error = plan_set(work, set)) return error;
        return enqueue(stream, work);
    });
}

[[noreturn]] void refuse_module() { unsupported("loading or running a module of compiled device code"); }

}  // namespace

Result PORTER_DRIVER(Init)(unsigned flags) {
    return drive([&] { return flags ? invalid_value : success; });
}

Result PORTER_DRIVER(DeviceGet)(int* device, int ordinal) {
    return on_device(ordinal, [&] { return give(device, 0); });
}

Result PORTER_DRIVER(DeviceGetName)(char* name, int capacity, int device) {
    return on_device(device, [&] {
        if (!name || capacity <= 0) return invalid_value;
        snprintf(name, capacity, "%s", properties().name);
        return success;
    });
}

Result PORTER_DRIVER(DeviceGetUuid)(PORTER_PICK(cudaUUID_t, hipUUID)* uuid, int device) {
    return on_device(device, [&] { return give(uuid, properties().uuid); });
}

Result PORTER_DRIVER(DeviceTotalMem)(size_t* bytes, int device) {
    return on_device(device, [&] { return give(bytes, properties().totalGlobalMem); });
}

Result PORTER_DRIVER(DeviceComputeCapability)(int* major_number, int* minor_number, int device) {
    return on_device(device, [&] {
        if (Error error = give(major_number, properties().major)) return error;
        return give(minor_number, properties().minor);
    });
}

Result PORTER_DRIVER(DevicePrimaryCtxRetain)(Context* context, int device) {
    return on_device(device, [&] { return give(context, the<Contexts>().primary); });
}

Result PORTER_DRIVER(DevicePrimaryCtxRelease)(int device) {
    return on_device(device, [] { return success; });
}

Result PORTER_DRIVER(DevicePrimaryCtxReset)(int device) { return on_device(device, PORTER_API(DeviceReset)); }

Result PORTER_DRIVER(CtxCreate)(Context* context, unsigned, int device) {
    return on_device(device, [&] {
        return context ? give(context, context_stack.emplace_back(the<Contexts>().add({}))) : invalid_value;
    });
}

Result PORTER_DRIVER(CtxDestroy)(Context context) {
    return drive([&] {
        if (context == the<Contexts>().primary || !the<Contexts>().remove(context)) return invalid_context;
        if (!context_stack.empty() && context_stack.back() == context) context_stack.pop_back();
        return success;
    });
}

Result PORTER_DRIVER(CtxPushCurrent)(Context context) {
    return drive([&] {
        if (!the<Contexts>().find(context)) return invalid_context;
        context_stack.push_back(context);
        return success;
    });
}

Result PORTER_DRIVER(CtxPopCurrent)(Context* context) {
    return drive([&] {
        if (context_stack.empty()) return invalid_context;
        if (context) *context = context_stack.back();
        context_stack.pop_back();
        return success;
    });
}

Result PORTER_DRIVER(CtxSetCurrent)(Context context) {
    return drive([&] {
        if (context && !the<Contexts>().find(context)) return invalid_context;
        if (!context_stack.empty()) context_stack.pop_back();
        if (context) context_stack.push_back(context);
        return success;
    });
}

// The runtime API counts as already started, which makes the primary context current.
Result PORTER_DRIVER(CtxGetCurrent)(Context* context) {
    return drive([&] {
        return give(context, context_stack.empty() ? the<Contexts>().primary : context_stack.back());
    });
}

Result PORTER_DRIVER(CtxGetDevice)(int* device) { return relay(PORTER_API(GetDevice), device); }

// AMD's runtime declares this and doesn't implement it.
Result PORTER_DRIVER(CtxSynchronize)() {
    return drive([] { return PORTER_PICK(cudaDeviceSynchronize(), hipErrorNotSupported); });
}

Result PORTER_DRIVER(MemAllocHost)(void** pointer, size_t bytes) {
    return relay(allocate_pinned, pointer, bytes, 0, nullptr);
}

Result PORTER_DRIVER(MemAllocPitch)(Pointer* output, size_t* pitch, size_t width, size_t height, unsigned) {
    return allocate_into(output, width && height, [&](void** pointer) {
        return allocate_pitched(pointer, pitch, width, height, nullptr);
    });
}

Result PORTER_DRIVER(MemGetAddressRange)(Pointer* base, size_t* bytes, Pointer pointer) {
    return drive([&] {
        porter_engine::Extent extent = porter_engine::find((void*)pointer);
        if (!extent.base) return PORTER_PICK(cudaErrorSymbolNotFound, hipErrorNotFound);
        if (base) *base = (Pointer)extent.base;
        if (bytes) *bytes = extent.bytes;
        return success;
    });
}

#define PORTER_COPY(Suffix, To, From, Kind)                                                         \
    Result PORTER_DRIVER(Memcpy##Suffix##Async)(To to, From from, size_t bytes, Stream stream) {    \
        return relay(PORTER_API(MemcpyAsync), to, from, bytes, PORTER_API(Memcpy##Kind), stream);   \
    }                                                                                               \
    Result PORTER_DRIVER(Memcpy##Suffix)(To to, From from, size_t bytes) {                          \
        return PORTER_DRIVER(Memcpy##Suffix##Async)(to, from, bytes, nullptr);                      \
    }

PORTER_COPY(HtoD, Pointer, const void*, HostToDevice)
PORTER_COPY(DtoH, void*, Pointer, DeviceToHost)
PORTER_COPY(DtoD, Pointer, Pointer, DeviceToDevice)

#define PORTER_FILL(Suffix, Value)                                                                      \
    Result PORTER_DRIVER(Memset##Suffix##Async)(Pointer to, Value value, size_t count, Stream stream) { \
        return fill(to, value, sizeof value, count, stream);                                            \
    }                                                                                                   \
    Result PORTER_DRIVER(Memset##Suffix)(Pointer to, Value value, size_t count) {                       \
        return fill(to, value, sizeof value, count, nullptr);                                           \
    }

PORTER_FILL(D8, unsigned char)
PORTER_FILL(D16, unsigned short)
PORTER_FILL(D32, PORTER_PICK(unsigned, int))

Result PORTER_DRIVER(ModuleLoad)(Module*, const char*) { refuse_module(); }
Result PORTER_DRIVER(ModuleLoadData)(Module*, const void*) { refuse_module(); }
Result PORTER_DRIVER(ModuleUnload)(Module) { refuse_module(); }
Result PORTER_DRIVER(ModuleGetFunction)(Function*, Module, const char*) { refuse_module(); }
Result PORTER_DRIVER(ModuleGetGlobal)(Pointer*, size_t*, Module, const char*) { refuse_module(); }

Result PORTER_DRIVER(ModuleLoadDataEx)(
    Module*, const void*, unsigned, PORTER_PICK(CUjit_option, hipJitOption)*, void**) {
    refuse_module();
}

Result PORTER_PICK(cuLaunchKernel, hipModuleLaunchKernel)(
    Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, void**) {
    refuse_module();
}

#ifdef PORTER_DIALECT_HIP

Result hipDrvGetErrorName(Result result, const char** name) { return give(name, hipGetErrorName(result)); }
Result hipDrvGetErrorString(Result result, const char** text) {
    return give(text, hipGetErrorString(result));
}

#else

Result cuGetErrorName(Result result, const char** name) {
    switch (result) {
#define PORTER_ERROR(code, value) \
    case code:                    \
        return Result(give(name, #code));
#include "driver_errors.h"
#undef PORTER_ERROR
    }
    give(name, nullptr);
    return CUDA_ERROR_INVALID_VALUE;
}

Result cuGetErrorString(Result result, const char** text) {
    if (Result unknown = cuGetErrorName(result, text)) return unknown;
    return Result(give(text, cudaGetErrorString(Error(result))));
}

Result cuCtxCreate(Context* context, CUctxCreateParams* parameters, unsigned flags, int device) {
    if (parameters) unsupported("a context with an execution affinity");
    return cuCtxCreate(context, flags, device);
}

Result cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, int device) {
    if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) return Result(give(value, 0));
    return relay(cudaDeviceGetAttribute, value, attribute, device);
}

Result cuMemAlloc(Pointer* output, size_t bytes) {
    return allocate_into(output, bytes, [&](void** pointer) { return cudaMalloc(pointer, bytes); });
}

Result cuMemAllocManaged(Pointer* output, size_t bytes, unsigned flags) {
    return allocate_into(
        output, bytes, [&](void** pointer) { return cudaMallocManaged(pointer, bytes, flags); });
}

Result cuMemAllocAsync(Pointer* output, size_t bytes, Stream stream) {
    return allocate_into(output, 1, [&](void** pointer) { return cudaMallocAsync(pointer, bytes, stream); });
}

Result cuMemHostGetDevicePointer(Pointer* output, void* on_host, unsigned flags) {
    return allocate_into(
        output, 1, [&](void** found) { return cudaHostGetDevicePointer(found, on_host, flags); });
}

Result cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    return relay(allocate_pinned, pointer, bytes, flags, nullptr);
}

Result cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
    return relay(cudaHostRegister, pointer, bytes, flags);
}

Result cuDeviceGetPCIBusId(char* text, int capacity, int device) {
    return relay(cudaDeviceGetPCIBusId, text, capacity, device);
}

Result cuCtxGetStreamPriorityRange(int* least, int* greatest) {
    return relay(cudaDeviceGetStreamPriorityRange, least, greatest);
}

Result cuStreamCreateWithPriority(Stream* stream, unsigned flags, int priority) {
    return relay(cudaStreamCreateWithPriority, stream, flags, priority);
}

Result cuStreamWaitEvent(Stream stream, Event event, unsigned flags) {
    return relay(cudaStreamWaitEvent, stream, event, flags);
}

Result cuLaunchHostFunc(Stream stream, CUhostFn function, void* data) {
    return relay(cudaLaunchHostFunc, stream, function, data);
}

Result cuEventElapsedTime(float* elapsed, Event start, Event end) {
    return relay(cudaEventElapsedTime, elapsed, start, end);
}

PORTER_COPY(, Pointer, Pointer, Default)

Result cuDriverGetVersion(int* version) { return relay(cudaDriverGetVersion, version); }
Result cuDeviceGetCount(int* count) { return relay(cudaGetDeviceCount, count); }
Result cuMemGetInfo(size_t* available, size_t* total) { return relay(cudaMemGetInfo, available, total); }
Result cuMemFree(Pointer pointer) { return relay(cudaFree, pointer); }
Result cuMemFreeAsync(Pointer pointer, Stream stream) { return relay(cudaFreeAsync, pointer, stream); }
Result cuMemFreeHost(void* pointer) { return relay(cudaFreeHost, pointer); }
Result cuMemHostUnregister(void* pointer) { return relay(cudaHostUnregister, pointer); }
Result cuStreamCreate(Stream* made, unsigned flags) { return relay(cudaStreamCreateWithFlags, made, flags); }
Result cuStreamDestroy(Stream stream) { return relay(cudaStreamDestroy, stream); }
Result cuStreamSynchronize(Stream stream) { return relay(cudaStreamSynchronize, stream); }
Result cuStreamQuery(Stream stream) { return relay(cudaStreamQuery, stream); }
Result cuEventCreate(Event* made, unsigned flags) { return relay(cudaEventCreateWithFlags, made, flags); }
Result cuEventDestroy(Event event) { return relay(cudaEventDestroy, event); }
Result cuEventRecord(Event event, Stream stream) { return relay(cudaEventRecord, event, stream); }
Result cuEventSynchronize(Event event) { return relay(cudaEventSynchronize, event); }
Result cuEventQuery(Event event) { return relay(cudaEventQuery, event); }
Result cuProfilerStart() { return relay(cudaProfilerStart); }
Result cuProfilerStop() { return relay(cudaProfilerStop); }

#endif
