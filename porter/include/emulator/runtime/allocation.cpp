// Device, managed, pinned and pooled memory.
#include <algorithm>

#include "state.h"

using namespace porter_runtime;
using porter_engine::find;

namespace {

constexpr size_t pitch_alignment = 512;

struct Allocation {
    size_t bytes;
    Memory kind;
    unsigned flags;
    bool registered;  // the program's own memory
    Pool pool;
};
using Allocations = std::map<const void*, Allocation>;

struct PoolState {
    uint64_t attributes[PORTER_API(MemPoolAttrUsedMemHigh) + 1] = {0, 1, 1, 1};

    // Freed memory goes straight back, so a pool reserves exactly what it uses.
    void use(int64_t bytes) {
        uint64_t used = attributes[PORTER_API(MemPoolAttrUsedMemCurrent)] += bytes;
        attributes[PORTER_API(MemPoolAttrReservedMemCurrent)] = used;
        for (int high : {PORTER_API(MemPoolAttrUsedMemHigh), PORTER_API(MemPoolAttrReservedMemHigh)})
            attributes[high] = std::max(attributes[high], used);
    }
};

struct Pools : Handles<Pool, PoolState> {
    const Pool standard = add({});
    Pool current = standard;
};

// The first three pool attributes are ints, and the rest have 64 bits.
bool is_switch(PORTER_API(MemPoolAttr) attribute) {
    return attribute < PORTER_API(MemPoolAttrReleaseThreshold);
}
bool is_known(PORTER_API(MemPoolAttr) attribute) {
    return attribute >= 1 && attribute <= PORTER_API(MemPoolAttrUsedMemHigh);
}

Allocation* allocation_at(const void* base) {
    auto found = the<Allocations>().find(base);
    return found == the<Allocations>().end() ? nullptr : &found->second;
}

Error obtain(void** pointer, size_t bytes, Memory kind, const char* layout, unsigned flags = 0) {
    if (!pointer) return invalid_value;
    *pointer = nullptr;
    if (Error error = refuse_during_any_capture()) return error;
    if (bytes == 0) return success;
    if (bytes > porter_engine::device_capacity) return out_of_memory;
    *pointer = porter_engine::allocate(bytes, kind, layout);
    if (!*pointer) return out_of_memory;
    the<Allocations>()[*pointer] = {bytes, kind, flags, false, nullptr};
    return success;
}

Error give_back(void* base) {
    const Allocation& allocation = *allocation_at(base);
    if (PoolState* pool = the<Pools>().find(allocation.pool)) pool->use(-int64_t(allocation.bytes));
    porter_engine::release(base);
    the<Allocations>().erase(base);
    return success;
}

Error check_managed(const void* pointer, size_t bytes) {
    porter_engine::Extent extent = find(pointer);
    if (!extent.base || extent.kind != Memory::managed) return invalid_value;
    return bytes <= size_t(extent.base + extent.bytes - static_cast<const char*>(pointer)) ? success
                                                                                           : invalid_value;
}

Error check_placement(const void* pointer, size_t bytes, int device) {
    if (device != 0 && device != PORTER_API(CpuDeviceId)) return invalid_device;
    return bytes == 0 ? invalid_value : check_managed(pointer, bytes);
}

int device_at(PORTER_API(MemLocation) location) {
    if (location.type == PORTER_API(MemLocationTypeInvalid)) return PORTER_API(InvalidDeviceId);
    return location.type == PORTER_API(MemLocationTypeDevice) ? location.id : PORTER_API(CpuDeviceId);
}

}  // namespace

Error porter_runtime::allocate_device(void** pointer, size_t bytes, const char* layout) {
    return call([&] { return obtain(pointer, bytes, Memory::device, layout); });
}

Error porter_runtime::allocate_pitched(
    void** pointer, size_t* pitch, size_t width, size_t height, const char* layout) {
    return call([&] {
        if (!pitch) return invalid_value;
        size_t bytes;
        *pitch = (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
        if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes)) return out_of_memory;
        return obtain(pointer, bytes, Memory::device, layout);
    });
}

Error porter_runtime::allocate_managed(void** pointer, size_t bytes, unsigned flags, const char* layout) {
    return call([&] {
        if (flags != PORTER_API(MemAttachGlobal) && flags != PORTER_API(MemAttachHost)) return invalid_value;
        if (is_hip && bytes == 0) return invalid_value;
        return obtain(pointer, bytes, Memory::managed, layout, flags);
    });
}

Error porter_runtime::allocate_pinned(void** pointer, size_t bytes, unsigned flags, const char* layout) {
    return call([&] {
        if (flags & ~PORTER_PICK(7u, 0xE0000007u)) return invalid_value;
        return obtain(pointer, bytes, Memory::pinned, layout, flags);
    });
}

Error porter_runtime::allocate_pooled(
    void** pointer, size_t bytes, Pool pool, Stream stream, const char* layout) {
    return call([&] {
        if (!is_valid(stream)) return invalid_handle;
        if (is_capturing(stream)) unsupported("allocation in a graph");
        if (!pool) pool = the<Pools>().current;
        PoolState* state = the<Pools>().find(pool);
        if (!state) return invalid_value;
        if (Error error = obtain(pointer, bytes, Memory::device, layout)) return error;
        if (*pointer) allocation_at(*pointer)->pool = pool;
        state->use(bytes);
        return success;
    });
}

void porter_runtime::reset_memory() {
    while (!the<Allocations>().empty()) give_back(const_cast<void*>(the<Allocations>().begin()->first));
}

Error PORTER_API(Malloc)(void** pointer, size_t bytes) { return allocate_device(pointer, bytes, nullptr); }

Error PORTER_API(MallocPitch)(void** pointer, size_t* pitch, size_t width, size_t height) {
    return allocate_pitched(pointer, pitch, width, height, nullptr);
}

Error PORTER_API(Malloc3D)(PORTER_API(PitchedPtr)* pointer, PORTER_API(Extent) extent) {
    size_t rows;
    if (!pointer) return report(invalid_value);
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return report(out_of_memory);
    pointer->xsize = extent.width;
    pointer->ysize = extent.height;
    return allocate_pitched(&pointer->ptr, &pointer->pitch, extent.width, rows, nullptr);
}

Error PORTER_API(MallocManaged)(void** pointer, size_t bytes, unsigned flags) {
    return allocate_managed(pointer, bytes, flags, nullptr);
}

Error PORTER_API(MallocHost)(void** pointer, size_t bytes) {
    return allocate_pinned(pointer, bytes, 0, nullptr);
}

Error PORTER_API(HostAlloc)(void** pointer, size_t bytes, unsigned flags) {
    return allocate_pinned(pointer, bytes, flags, nullptr);
}

Error PORTER_API(Free)(void* pointer) {
    return call([&] {
        if (!pointer) return success;
        if (Error error = refuse_during_any_capture()) return error;
        Allocation* allocation = allocation_at(pointer);
        if (!allocation || allocation->registered) return invalid_value;
        if (allocation->kind == Memory::pinned && !is_hip) return invalid_value;
        return give_back(pointer);
    });
}

Error PORTER_API(FreeHost)(void* pointer) {
    return call([&] {
        if (!pointer) return success;
        Allocation* allocation = allocation_at(pointer);
        if (!allocation || allocation->registered || allocation->kind != Memory::pinned) return invalid_value;
        return give_back(pointer);
    });
}

#ifdef PORTER_DIALECT_HIP
Error hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
    return hipHostAlloc(pointer, bytes, flags);
}
Error hipHostFree(void* pointer) { return hipFreeHost(pointer); }
Error hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned) { return hipMalloc(pointer, bytes); }
#endif

Error PORTER_API(HostRegister)(void* pointer, size_t bytes, unsigned flags) {
    return call([&] {
        if (!pointer || bytes == 0 || flags > 15) return invalid_value;
        auto following = the<Allocations>().lower_bound(pointer);
        bool overlaps = following != the<Allocations>().end() &&
                        following->first < static_cast<char*>(pointer) + bytes;
        if (find(pointer).base || overlaps) return PORTER_API(ErrorHostMemoryAlreadyRegistered);
        porter_engine::adopt(pointer, bytes);
        the<Allocations>()[pointer] = {bytes, Memory::pinned, flags, true, nullptr};
        return success;
    });
}

Error PORTER_API(HostUnregister)(void* pointer) {
    return call([&] {
        Allocation* allocation = allocation_at(pointer);
        if (!allocation || !allocation->registered) return PORTER_API(ErrorHostMemoryNotRegistered);
        return give_back(pointer);
    });
}

Error PORTER_API(HostGetDevicePointer)(void** on_device, void* on_host, unsigned flags) {
    return call([&] {
        Allocation* allocation = allocation_at(find(on_host).base);
        if (flags || !allocation || allocation->kind == Memory::device) return invalid_value;
        return give(on_device, on_host);
    });
}

Error PORTER_API(HostGetFlags)(unsigned* flags, void* pointer) {
    return call([&] {
        Allocation* allocation = allocation_at(find(pointer).base);
        return allocation && allocation->kind == Memory::pinned ? give(flags, allocation->flags)
                                                                : invalid_value;
    });
}

Error PORTER_API(MemGetInfo)(size_t* available, size_t* total) {
    return call([&] {
        if (available) *available = porter_engine::device_capacity - porter_engine::bytes_in_use();
        if (total) *total = porter_engine::device_capacity;
        return success;
    });
}

Error PORTER_API(PointerGetAttributes)(
    PORTER_PICK(cudaPointerAttributes, hipPointerAttribute_t)* attributes, const void* pointer) {
    return call([&] {
        if (!attributes) return invalid_value;
        porter_engine::Extent extent = find(pointer);
        void* address = const_cast<void*>(pointer);
        if (!extent.base) {
            *attributes = {PORTER_API(MemoryTypeUnregistered), -2, nullptr, PORTER_PICK(address, nullptr)};
        } else if (extent.kind == Memory::pinned) {
            *attributes = {PORTER_API(MemoryTypeHost), 0, address, address};
        } else if (extent.kind == Memory::managed) {
            *attributes = {PORTER_API(MemoryTypeManaged), 0, address, address};
        } else {
            *attributes = {PORTER_API(MemoryTypeDevice), 0, address, nullptr};
        }
#ifdef PORTER_DIALECT_HIP
        attributes->isManaged = attributes->type == hipMemoryTypeManaged;
        if (Allocation* allocation = allocation_at(extent.base))
            attributes->allocationFlags = allocation->flags;
#endif
        return success;
    });
}

// Host and device share one memory, so hints about placement are only validated.

Error PORTER_API(MemPrefetchAsync)(const void* pointer, size_t bytes, int device, Stream stream) {
    return call([&] { return is_valid(stream) ? check_placement(pointer, bytes, device) : invalid_handle; });
}

Error PORTER_API(MemAdvise)(const void* pointer, size_t bytes, PORTER_API(MemoryAdvise) advice, int device) {
    bool names_device = advice == PORTER_API(MemAdviseSetPreferredLocation) ||
                        advice == PORTER_API(MemAdviseSetAccessedBy) ||
                        advice == PORTER_API(MemAdviseUnsetAccessedBy);
    return call([&] { return check_placement(pointer, bytes, names_device ? device : 0); });
}

Error PORTER_API(MemPrefetchAsync_v2)(
    const void* pointer, size_t bytes, PORTER_API(MemLocation) location, unsigned flags, Stream stream) {
    if (flags) return report(invalid_value);
    return PORTER_API(MemPrefetchAsync)(pointer, bytes, device_at(location), stream);
}

Error PORTER_API(MemAdvise_v2)(
    const void* pointer, size_t bytes, PORTER_API(MemoryAdvise) advice, PORTER_API(MemLocation) location) {
    return PORTER_API(MemAdvise)(pointer, bytes, advice, device_at(location));
}

Error PORTER_API(MemRangeGetAttribute)(void*, size_t, PORTER_API(MemRangeAttribute), const void*, size_t) {
    unsupported("reading back the advice on managed memory");
}

Error PORTER_API(StreamAttachMemAsync)(Stream stream, void* pointer, size_t bytes, unsigned) {
    return call([&] { return is_valid(stream) ? check_managed(pointer, bytes) : invalid_handle; });
}

Error PORTER_API(MallocAsync)(void** pointer, size_t bytes, Stream stream) {
    return allocate_pooled(pointer, bytes, nullptr, stream, nullptr);
}

Error PORTER_API(MallocFromPoolAsync)(void** pointer, size_t bytes, Pool pool, Stream stream) {
    return allocate_pooled(pointer, bytes, pool, stream, nullptr);
}

Error PORTER_API(FreeAsync)(void* pointer, Stream stream) {
    return call([&] {
        if (!is_valid(stream)) return invalid_handle;
        if (is_capturing(stream)) unsupported("freeing memory in a graph");
        if (!pointer) return success;
        Allocation* allocation = allocation_at(pointer);
        return allocation && allocation->kind == Memory::device ? give_back(pointer) : invalid_value;
    });
}

Error PORTER_API(DeviceGetDefaultMemPool)(Pool* pool, int device) {
    return call([&] { return device ? invalid_device : give(pool, the<Pools>().standard); });
}

Error PORTER_API(DeviceGetMemPool)(Pool* pool, int device) {
    return call([&] { return device ? invalid_device : give(pool, the<Pools>().current); });
}

Error PORTER_API(DeviceSetMemPool)(int device, Pool pool) {
    return call([&] {
        if (device) return invalid_device;
        return the<Pools>().find(pool) ? give(&the<Pools>().current, pool) : invalid_value;
    });
}

Error PORTER_API(MemPoolCreate)(Pool* pool, const PORTER_API(MemPoolProps)* request) {
    return call([&] {
        if (!request || request->allocType != PORTER_API(MemAllocationTypePinned)) return invalid_value;
        if (device_at(request->location) != 0) unsupported("a memory pool that is not on the device");
        if (request->maxSize) unsupported("a memory pool with a maximum size");
        return give(pool, the<Pools>().add({}));
    });
}

Error PORTER_API(MemPoolDestroy)(Pool pool) {
    return call([&] {
        Pools& pools = the<Pools>();
        if (pool == pools.standard || !pools.remove(pool)) return invalid_value;
        if (pool == pools.current) pools.current = pools.standard;
        return success;
    });
}

Error PORTER_API(MemPoolTrimTo)(Pool pool, size_t) {
    return call([&] { return the<Pools>().find(pool) ? success : invalid_value; });
}

// A pool's own device always has full access to it.
Error PORTER_API(MemPoolSetAccess)(Pool pool, const PORTER_API(MemAccessDesc)* grants, size_t count) {
    return call([&] {
        if (!the<Pools>().find(pool) || (count && !grants)) return invalid_value;
        for (size_t index = 0; index < count; ++index) {
            if (device_at(grants[index].location) != 0) return invalid_device;
            if (grants[index].flags != PORTER_API(MemAccessFlagsProtReadWrite)) return invalid_device;
        }
        return success;
    });
}

Error PORTER_API(MemPoolSetAttribute)(Pool pool, PORTER_API(MemPoolAttr) attribute, void* value) {
    return call([&] {
        PoolState* state = the<Pools>().find(pool);
        if (!state || !value || !is_known(attribute)) return invalid_value;
        if (attribute == PORTER_API(MemPoolAttrReservedMemCurrent)) return invalid_value;
        if (attribute == PORTER_API(MemPoolAttrUsedMemCurrent)) return invalid_value;
        state->attributes[attribute] =
            is_switch(attribute) ? *static_cast<int*>(value) : *static_cast<uint64_t*>(value);
        return success;
    });
}

Error PORTER_API(MemPoolGetAttribute)(Pool pool, PORTER_API(MemPoolAttr) attribute, void* value) {
    return call([&] {
        PoolState* state = the<Pools>().find(pool);
        if (!state || !is_known(attribute)) return invalid_value;
        uint64_t held = state->attributes[attribute];
        if (is_switch(attribute)) return give(static_cast<int*>(value), int(held));
        return give(static_cast<uint64_t*>(value), held);
    });
}

Error PORTER_API(IpcGetMemHandle)(PORTER_API(IpcMemHandle_t)*, void*) { unsupported("interprocess memory"); }
Error PORTER_API(IpcCloseMemHandle)(void*) { unsupported("interprocess memory"); }
Error PORTER_API(IpcOpenMemHandle)(void**, PORTER_API(IpcMemHandle_t), unsigned) {
    unsupported("interprocess memory");
}
