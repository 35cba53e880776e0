// The runtime's functions that the tracer stands in front of. gpu/description.py lists those that it can't
// follow. The names with two underscores are called by the code that the compilers generate.
#pragma once

// Defines a function that passes its arguments on, from within `tracing(..., call)`.
#define TRACED(name, parameters, arguments, tracing, ...)                  \
    Error name parameters {                                                \
        return tracing(__VA_ARGS__, [&] { return REAL(name) arguments; }); \
    }

#define TRACED_ALLOCATION(name, parameters, arguments, kind)                                          \
    Error name parameters {                                                                           \
        return allocating(pointer, wanted, kind, [&](size_t bytes) { return REAL(name) arguments; }); \
    }

#define TRACED_LAUNCH(name, Handle, Size)                                                               \
    TRACED(name, (Handle kernel, dim3 grid, dim3 block, void** arguments, Size shared, Stream stream),  \
           (kernel, grid, block, arguments, shared, stream), launching, kernel, grid, block, arguments, \
           shared, stream)

#define REGISTRATION(name) BY_VENDOR(__cuda##name, __hip##name)

extern "C" {

// Registration

void REGISTRATION(RegisterFunction)(void** module, const void* handle, char* function, const char* name,
                                    int threads, void* a, void* b, void* c, void* d, int* e) {
    program().kernels[handle] = program().description.find(handle, name);
    (void)REAL(REGISTRATION(RegisterFunction))(module, handle, function, name, threads, a, b, c, d, e);
}

void REGISTRATION(RegisterVar)(void** module, void* symbol, char* address, const char* name, int is_extern,
                               size_t bytes, int is_constant, int is_global) {
    note_variable(symbol, name, bytes, false);
    (void)REAL(REGISTRATION(RegisterVar))(module, symbol, address, name, is_extern, bytes, is_constant,
                                          is_global);
}

#ifdef __HIP_PLATFORM_AMD__
void __hipRegisterManagedVar(void* module, void** slot, void* initial, const char* name, size_t bytes,
                             unsigned alignment) {
    note_variable(slot, name, bytes, true);
    (void)REAL(__hipRegisterManagedVar)(module, slot, initial, name, bytes, alignment);
}
#else
void __cudaRegisterManagedVar(void** module, void** slot, char* address, const char* name, int is_extern,
                              size_t bytes, int is_constant, int is_global) {
    note_variable(slot, name, bytes, true);
    (void)REAL(__cudaRegisterManagedVar)(module, slot, address, name, is_extern, bytes, is_constant,
                                         is_global);
}
#endif

// Launches

TRACED_LAUNCH(API(LaunchKernel), const void*, size_t)
TRACED_LAUNCH(API(LaunchCooperativeKernel), const void*, BY_VENDOR(size_t, unsigned))

#ifndef __HIP_PLATFORM_AMD__  // in newer releases, `<<<>>>` asks for a handle and launches that
Error __cudaGetKernel(void** handle, const void* stub) {
    auto turn = take_turn();
    const Error error = REAL(__cudaGetKernel)(handle, stub);
    if (!error) program().kernels[*handle] = program().kernels[stub];
    return error;
}

TRACED_LAUNCH(__cudaLaunchKernel, void*, size_t)
#endif

#if CUDART_VERSION >= 11080
TRACED(cudaLaunchKernelExC, (const cudaLaunchConfig_t* how, const void* kernel, void** arguments),
       (how, kernel, arguments), launching, kernel, how->gridDim, how->blockDim, arguments,
       how->dynamicSmemBytes, how->stream)
#endif

// Memory

TRACED_ALLOCATION(API(Malloc), (void** pointer, size_t wanted), (pointer, bytes), "device")
TRACED_ALLOCATION(API(MallocAsync), (void** pointer, size_t wanted, Stream stream), (pointer, bytes, stream),
                  "device")
TRACED_ALLOCATION(API(MallocManaged), (void** pointer, size_t wanted, unsigned flags),
                  (pointer, bytes, flags), "managed")
TRACED_ALLOCATION(API(MallocHost), (void** pointer, size_t wanted), (pointer, bytes), "pinned")
TRACED_ALLOCATION(API(HostAlloc), (void** pointer, size_t wanted, unsigned flags), (pointer, bytes, flags),
                  "pinned")

// The pitch is the emulator's, which suits both vendors, so that the two sides' rows lie alike.
Error API(MallocPitch)(void** pointer, size_t* pitch, size_t width, size_t height) {
    size_t bytes;
    if (!pitch || width > SIZE_MAX / 2 || __builtin_mul_overflow(width + 511, height, &bytes)) {
        return REAL(API(MallocPitch))(pointer, pitch, width, height);
    }
    *pitch = (width + 511) / 512 * 512;
    return API(Malloc)(pointer, *pitch * height);
}

Error API(Malloc3D)(API(PitchedPtr) * result, API(Extent) size) {
    if (!result) return REAL(API(Malloc3D))(result, size);
    *result = {nullptr, 0, size.width, size.height};
    return API(MallocPitch)(&result->ptr, &result->pitch, size.width, size.height * size.depth);
}

Error API(HostRegister)(void* start, size_t bytes, unsigned flags) {
    const bool is_traced = ready_to_trace();
    const Error error = REAL(API(HostRegister))(start, bytes, flags);
    if (is_traced && !error) porter_adopted(start, bytes, "pinned", nullptr, nullptr);
    return error;
}

Error API(HostUnregister)(void* start) { return REAL(API(HostUnregister))(releasing(start)); }
Error API(Free)(void* pointer) { return REAL(API(Free))(releasing(pointer)); }
Error API(FreeHost)(void* pointer) { return REAL(API(FreeHost))(releasing(pointer)); }
Error API(FreeAsync)(void* pointer, Stream stream) {
    return REAL(API(FreeAsync))(releasing(pointer), stream);
}

Error API(DeviceReset)() {
    auto turn = take_turn();
    porter_releasing_all();
    program().timers.clear();
    program().unfound = program().variables;
    return REAL(API(DeviceReset))();
}

// Copies

TRACED(API(Memcpy), (void* to, const void* from, size_t bytes, CopyKind kind), (to, from, bytes, kind),
       copying, line(to, from, bytes))
TRACED(API(MemcpyAsync), (void* to, const void* from, size_t bytes, CopyKind kind, Stream stream),
       (to, from, bytes, kind, stream), copying, line(to, from, bytes, stream))
TRACED(API(Memcpy2D),
       (void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t rows, CopyKind kind),
       (to, to_pitch, from, pitch, width, rows, kind), copying,
       PorterCopy{to, from, width, rows, pitch, 1, 0, nullptr})
TRACED(API(Memcpy2DAsync),
       (void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t rows, CopyKind kind,
        Stream stream),
       (to, to_pitch, from, pitch, width, rows, kind, stream), copying,
       PorterCopy{to, from, width, rows, pitch, 1, 0, stream})
TRACED(API(Memcpy3D), (const API(Memcpy3DParms) * copy), (copy), copying, box(copy, nullptr))
TRACED(API(Memcpy3DAsync), (const API(Memcpy3DParms) * copy, Stream stream), (copy, stream), copying,
       box(copy, stream))
TRACED(API(MemcpyToSymbol),
       (const void* symbol, const void* from, size_t bytes, size_t offset, CopyKind kind),
       (symbol, from, bytes, offset, kind), copying, line(inside(symbol, offset), from, bytes))
TRACED(API(MemcpyToSymbolAsync),
       (const void* symbol, const void* from, size_t bytes, size_t offset, CopyKind kind, Stream stream),
       (symbol, from, bytes, offset, kind, stream), copying,
       line(inside(symbol, offset), from, bytes, stream))
TRACED(API(MemcpyFromSymbol), (void* to, const void* symbol, size_t bytes, size_t offset, CopyKind kind),
       (to, symbol, bytes, offset, kind), copying, line(to, inside(symbol, offset), bytes))
TRACED(API(MemcpyFromSymbolAsync),
       (void* to, const void* symbol, size_t bytes, size_t offset, CopyKind kind, Stream stream),
       (to, symbol, bytes, offset, kind, stream), copying, line(to, inside(symbol, offset), bytes, stream))

#ifdef __HIP_PLATFORM_AMD__
TRACED_ALLOCATION(hipHostMalloc, (void** pointer, size_t wanted, unsigned flags), (pointer, bytes, flags),
                  "pinned")
Error hipHostFree(void* pointer) { return REAL(hipHostFree)(releasing(pointer)); }

TRACED(hipMemcpyWithStream, (void* to, const void* from, size_t bytes, CopyKind kind, Stream stream),
       (to, from, bytes, kind, stream), copying, line(to, from, bytes, stream))
TRACED(hipMemcpyDtoH, (void* to, void* from, size_t bytes), (to, from, bytes), copying, line(to, from, bytes))
TRACED(hipMemcpyDtoHAsync, (void* to, void* from, size_t bytes, Stream stream), (to, from, bytes, stream),
       copying, line(to, from, bytes, stream))
#endif

// What a program may print. Its events follow the fixed clock, as on the emulator.

Error API(EventRecord)(Event event, Stream stream) {
    auto turn = take_turn();
    program().event_times[event] = porter_engine::milliseconds();
    return REAL(API(EventRecord))(event, stream);
}

Error API(EventElapsedTime)(float* milliseconds, Event start, Event end) {
    auto turn = take_turn();
    const Error error = REAL(API(EventElapsedTime))(milliseconds, start, end);
    if (!error) *milliseconds = float(program().event_times[end] - program().event_times[start]);
    return error;
}

Error API(GetDeviceProperties)(BY_VENDOR(cudaDeviceProp, hipDeviceProp_t) * properties, int device) {
    const Error error = REAL(API(GetDeviceProperties))(properties, device);
    if (error) return error;
    strcpy(properties->name, BY_VENDOR("porter CUDA device", "porter HIP device"));
    if (porter_engine::settings().probing) {  // to show the checker where these are printed
        ++properties->major, ++properties->minor, ++properties->multiProcessorCount;
        properties->totalGlobalMem /= 2;
        properties->memoryBusWidth *= 2;
    }
    return error;
}
}
