// Allocation. Device memory is SVM where the device has it. Elsewhere it is a buffer, with addresses that are
// reserved for it, so that the program's pointer arithmetic still finds it.
#pragma once
#include <sys/mman.h>

namespace porter {

inline size_t free_device_bytes() {
    size_t left = device_value<cl_ulong>(runtime().device, CL_DEVICE_GLOBAL_MEM_SIZE);
    for (const Allocation& memory : runtime().allocations)
        if (memory.kind == Memory::device) left -= memory.bytes < left ? memory.bytes : left;
    return left;
}

inline void remember(Allocation memory) {
    runtime().allocations.insert(runtime().allocations.begin() + allocation_after(memory.start), memory);
}

// Null if there is no room.
inline char* new_block(size_t bytes, Memory kind) {
    const Runtime& state = runtime();
    if (bytes > free_device_bytes()) return nullptr;
    const size_t most_bytes = device_value<cl_ulong>(state.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    require_feature(bytes <= most_bytes, ("room for " + std::to_string(bytes) + " bytes in one allocation").c_str());
    Allocation memory{nullptr, bytes, kind, nullptr};
    if (state.svm != Svm::none) {
        [[maybe_unused]] const bool is_fine = kind != Memory::device && state.svm != Svm::coarse;
        // A GPU lets a kernel stray a little past the end. On a CPU, that would break the heap.
        [[maybe_unused]] const size_t padded = bytes + 512 <= most_bytes ? bytes + 512 : bytes;
        memory.start = (char*)PORTER_SVM(
            clSVMAlloc(state.context, CL_MEM_READ_WRITE | (is_fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), padded, 0));
        if (!memory.start) return nullptr;
        if (is_mapped(&memory)) map_for_host(memory, state.streams[0]);
    } else {
        const int access = kind == Memory::device ? PROT_NONE : PROT_READ | PROT_WRITE;
        void* reserved = mmap(nullptr, bytes + 1, access, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (reserved == MAP_FAILED) return nullptr;
        memory.start = static_cast<char*>(reserved);
        if (kind == Memory::device) memory.buffer = clCreateBuffer(state.context, CL_MEM_READ_WRITE, bytes, 0, 0);
        if (kind == Memory::device && !memory.buffer) return munmap(reserved, bytes + 1), nullptr;
    }
    remember(memory);
    return memory.start;
}

inline void delete_block(Allocation memory) {
    Runtime& state = runtime();
    if (is_mapped(&memory) && !state.is_exiting) unmap_for_device(memory, state.streams[0]);
    finish_device();
    state.allocations.erase(state.allocations.begin() + allocation_after(memory.start) - 1);
    if (state.is_exiting) return;
    if (memory.buffer) clReleaseMemObject(memory.buffer);
    if (memory.kind == Memory::registered) return;
    if (state.svm == Svm::none) munmap(memory.start, memory.bytes + 1);
    else (void)PORTER_SVM(clSVMFree(state.context, memory.start));
}

inline void enqueue_fill(porterStream_t stream, char* start, unsigned char byte, size_t bytes) {
    const Allocation& memory = *allocation_at(start);
    if (memory.kind != Memory::device) {
        enqueue_marker(stream);
        finish_stream(stream);
        memset(start, byte, bytes);
        return;
    }
    // Wider patterns are much faster on some devices.
    unsigned char pattern[16];
    memset(pattern, byte, sizeof pattern);
    const size_t width = (uintptr_t(start) | bytes) % sizeof pattern ? 1 : sizeof pattern;
    submit(stream, "fill memory", [&](cl_command_queue queue, cl_event* event) -> cl_int {
        if (!memory.buffer) return PORTER_SVM(clEnqueueSVMMemFill(queue, start, pattern, width, bytes, 0, 0, event));
        return clEnqueueFillBuffer(queue, memory.buffer, pattern, width, start - memory.start, bytes, 0, 0, event);
    });
}

// CUDA doesn't promise zeros, but fresh memory mostly holds them, and programs come to rely on that.
inline porterError_t allocate_memory(void** result, size_t bytes, Memory kind) {
    Session session;
    if (!result || !bytes) return give(result, nullptr);
    if (bytes > free_device_bytes()) return fail(porterErrorMemoryAllocation);
    PORTER_TRACED(porter_trace::allocating(bytes));
    void* start = new_block(bytes, kind);
    if (!start) return fail(porterErrorMemoryAllocation);
    const bool is_small = bytes <= 256 << 20;  // to fill a larger one would claim pages that may never be used
    if (kind == Memory::managed || (kind == Memory::pinned && is_small)) memset(start, 0, bytes);
    if (kind == Memory::device && is_small) {
        enqueue_fill(runtime().streams[0], static_cast<char*>(start), 0, bytes);
        finish_stream(runtime().streams[0]);
    }
    PORTER_TRACED(porter_trace::allocated(
        start, bytes, kind == Memory::device ? "device" : kind == Memory::managed ? "managed" : "pinned"));
    return give(result, start);
}

// `kind` is that of the call: managed memory is freed as the device's.
inline porterError_t free_memory(void* start, Memory kind) {
    Session session;
    if (!start) return porterSuccess;
    const Allocation* memory = allocation_at(start);
    if (!memory || (memory->kind == Memory::managed ? Memory::device : memory->kind) != kind)
        return fail(kind == Memory::registered ? porterErrorHostMemoryNotRegistered : porterErrorInvalidValue);
    PORTER_TRACED(porter_trace::releasing(start));
    if (memory->start != start) return fail(porterErrorInvalidValue);
    delete_block(*memory);
    show_printed();
    return porterSuccess;
}

inline size_t pitch_for(size_t width) { return (width + 511) / 512 * 512; }

}  // namespace porter

inline porterError_t porterMalloc(void** result, size_t bytes) {
    return porter::allocate_memory(result, bytes, porter::Memory::device);
}
template <class Element> inline porterError_t porterMalloc(Element** result, size_t bytes) {
    return porterMalloc((void**)result, bytes);
}

template <class Element> inline porterError_t porterMallocAsync(Element** result, size_t bytes, porterStream_t) {
    return porterMalloc((void**)result, bytes);
}

template <class Element> inline porterError_t porterMallocManaged(Element** result, size_t bytes, unsigned = 0) {
    return porter::allocate_memory((void**)result, bytes, porter::Memory::managed);
}

template <class Element> inline porterError_t porterMallocHost(Element** result, size_t bytes, unsigned = 0) {
    return porter::allocate_memory((void**)result, bytes, porter::Memory::pinned);
}

template <class Element> inline porterError_t porterHostAlloc(Element** result, size_t bytes, unsigned) {
    return porterMallocHost(result, bytes);
}

template <class Element>
inline porterError_t porterMallocPitch(Element** result, size_t* pitch, size_t width, size_t height) {
    if (const porterError_t error = porter::give(pitch, porter::pitch_for(width))) return error;
    return porterMalloc(result, *pitch * height);
}

inline porterError_t porterMalloc3D(porterPitchedPtr* result, porterExtent extent) {
    if (const porterError_t error = porter::give(result, porterPitchedPtr{nullptr, 0, extent.width, extent.height}))
        return error;
    return porterMallocPitch(&result->ptr, &result->pitch, extent.width, extent.height * extent.depth);
}

inline porterError_t porterFree(void* start) { return porter::free_memory(start, porter::Memory::device); }

inline porterError_t porterFreeAsync(void* start, porterStream_t) { return porterFree(start); }

inline porterError_t porterFreeHost(void* start) { return porter::free_memory(start, porter::Memory::pinned); }

inline porterError_t porterHostRegister(void* start, size_t bytes, unsigned) {
    porter::Session session;
    if (!start || !bytes) return porter::fail(porterErrorInvalidValue);
    char* first = static_cast<char*>(start);
    if (porter::allocation_at(first) || porter::allocation_after(first) != porter::allocation_after(first + bytes - 1))
        return porter::fail(porterErrorHostMemoryAlreadyRegistered);
    porter::remember({first, bytes, porter::Memory::registered, nullptr});
    PORTER_TRACED(porter_trace::registered(start, bytes));
    return porterSuccess;
}

inline porterError_t porterHostUnregister(void* start) {
    return porter::free_memory(start, porter::Memory::registered);
}

template <class Element> inline porterError_t porterHostGetDevicePointer(Element** result, void* start, unsigned) {
    porter::Session session;
    const porter::Allocation* memory = porter::allocation_at(start);
    if (!memory || memory->kind == porter::Memory::device) return porter::fail(porterErrorInvalidValue);
    return porter::give(result, start);
}

inline porterError_t porterMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    porter::Session session;
    if (free_bytes) *free_bytes = porter::free_device_bytes();
    if (total_bytes) *total_bytes = porter::device_value<cl_ulong>(porter::runtime().device, CL_DEVICE_GLOBAL_MEM_SIZE);
    return porterSuccess;
}

inline porterError_t porterPointerGetAttributes(porterPointerAttributes* result, const void* address) {
    porter::Session session;
    const porter::Allocation* memory = porter::allocation_at(address);
    void* const same = const_cast<void*>(address);
    porterPointerAttributes found{porterMemoryTypeHost, 0, same, same};
    if (!memory) found = {porterMemoryTypeUnregistered, -2, nullptr, same};
    else if (memory->kind == porter::Memory::device) found = {porterMemoryTypeDevice, 0, same, nullptr};
    else if (memory->kind == porter::Memory::managed) found.type = porterMemoryTypeManaged;
    return porter::give(result, found);
}

// Only a hint: OpenCL decides where memory lies.
inline porterError_t porterMemPrefetchAsync(const void*, size_t, int, porterStream_t = nullptr) {
    return porterSuccess;
}
inline porterError_t porterMemPrefetchAsync(const void*, size_t, porterMemLocation, unsigned,
                                            porterStream_t = nullptr) {
    return porterSuccess;
}

// Only a hint: OpenCL decides where memory lies.
inline porterError_t porterMemAdvise(const void*, size_t, porterMemoryAdvise, int) { return porterSuccess; }
inline porterError_t porterMemAdvise(const void*, size_t, porterMemoryAdvise, porterMemLocation) {
    return porterSuccess;
}

// Managed memory is open to the host and to every stream already.
inline porterError_t porterStreamAttachMemAsync(porterStream_t, void*, size_t = 0, unsigned = 0) {
    return porterSuccess;
}

// There is no pool: memory is returned at once.
inline porterError_t porterDeviceGetDefaultMemPool(porterMemPool_t* pool, int) { return porter::give(pool, nullptr); }
inline porterError_t porterMemPoolSetAttribute(porterMemPool_t, porterMemPoolAttr, void*) { return porterSuccess; }
inline porterError_t porterMemPoolTrimTo(porterMemPool_t, size_t) { return porterSuccess; }

// Managed memory stays, since managed variables lie in it.
inline porterError_t porterDeviceReset() {
    porter::Session session;
    porter::Runtime& state = porter::runtime();
    porterDeviceSynchronize();
    PORTER_TRACED(porter_trace::releasing_all());
    for (porter::Allocation memory : std::vector<porter::Allocation>(state.allocations))
        if (memory.kind != porter::Memory::managed) porter::delete_block(memory);
    while (state.streams.size() > 1) porterStreamDestroy(state.streams.back());
    ++state.resets;
    porter::last_error = porterSuccess;
    return porterSuccess;
}
