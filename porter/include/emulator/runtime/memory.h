// Allocation, copies and sets.
#pragma once
#include "types.h"

#define PORTER_STREAM PORTER_API(Stream_t) stream PORTER_DEFAULT(0)
#define PORTER_KIND PORTER_API(MemcpyKind) kind

PORTER_CALL PORTER_API(Malloc)(void** pointer, size_t bytes);
PORTER_CALL PORTER_API(MallocPitch)(void** pointer, size_t* pitch, size_t width, size_t height);
PORTER_CALL PORTER_API(Malloc3D)(PORTER_API(PitchedPtr)* pointer, PORTER_API(Extent) extent);
PORTER_CALL PORTER_API(MallocManaged)(void** pointer, size_t bytes, unsigned flags PORTER_DEFAULT(1));
PORTER_CALL PORTER_API(MallocHost)(void** pointer, size_t bytes);
PORTER_CALL PORTER_API(HostAlloc)(void** pointer, size_t bytes, unsigned flags);
PORTER_CALL PORTER_API(Free)(void* pointer);
PORTER_CALL PORTER_API(FreeHost)(void* pointer);
PORTER_CALL PORTER_API(HostRegister)(void* pointer, size_t bytes, unsigned flags);
PORTER_CALL PORTER_API(HostUnregister)(void* pointer);
PORTER_CALL PORTER_API(HostGetDevicePointer)(void** on_device, void* on_host, unsigned flags);
PORTER_CALL PORTER_API(HostGetFlags)(unsigned* flags, void* pointer);
PORTER_CALL PORTER_API(MemGetInfo)(size_t* available, size_t* total);
PORTER_CALL PORTER_API(PointerGetAttributes)(
    PORTER_PICK(cudaPointerAttributes, hipPointerAttribute_t)* attributes, const void* pointer);
PORTER_CALL PORTER_API(MemPrefetchAsync)(const void* pointer, size_t bytes, int device, PORTER_STREAM);
PORTER_CALL PORTER_API(MemAdvise)(const void* pointer, size_t bytes, PORTER_API(MemoryAdvise), int device);
PORTER_CALL PORTER_API(MemPrefetchAsync_v2)(
    const void* pointer, size_t bytes, PORTER_API(MemLocation), unsigned flags, PORTER_STREAM);
PORTER_CALL PORTER_API(MemAdvise_v2)(
    const void* pointer, size_t bytes, PORTER_API(MemoryAdvise), PORTER_API(MemLocation));
PORTER_CALL PORTER_API(MemRangeGetAttribute)(
    void* value, size_t value_bytes, PORTER_API(MemRangeAttribute), const void* pointer, size_t bytes);
PORTER_CALL PORTER_API(StreamAttachMemAsync)(
    PORTER_API(Stream_t), void* pointer, size_t bytes PORTER_DEFAULT(0), unsigned flags PORTER_DEFAULT(4));
#ifdef PORTER_DIALECT_HIP
PORTER_CALL hipHostMalloc(void** pointer, size_t bytes, unsigned flags);
PORTER_CALL hipHostFree(void* pointer);
PORTER_CALL hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned flags);
#endif

PORTER_CALL PORTER_API(MallocAsync)(void** pointer, size_t bytes, PORTER_API(Stream_t));
PORTER_CALL PORTER_API(MallocFromPoolAsync)(
    void** pointer, size_t bytes, PORTER_API(MemPool_t), PORTER_API(Stream_t));
PORTER_CALL PORTER_API(FreeAsync)(void* pointer, PORTER_API(Stream_t));
PORTER_CALL PORTER_API(DeviceGetDefaultMemPool)(PORTER_API(MemPool_t)* pool, int device);
PORTER_CALL PORTER_API(DeviceGetMemPool)(PORTER_API(MemPool_t)* pool, int device);
PORTER_CALL PORTER_API(DeviceSetMemPool)(int device, PORTER_API(MemPool_t));
PORTER_CALL PORTER_API(MemPoolCreate)(PORTER_API(MemPool_t)* pool, const PORTER_API(MemPoolProps)*);
PORTER_CALL PORTER_API(MemPoolDestroy)(PORTER_API(MemPool_t));
PORTER_CALL PORTER_API(MemPoolTrimTo)(PORTER_API(MemPool_t), size_t bytes);
PORTER_CALL PORTER_API(MemPoolSetAccess)(PORTER_API(MemPool_t), const PORTER_API(MemAccessDesc)*, size_t);
PORTER_CALL PORTER_API(MemPoolSetAttribute)(PORTER_API(MemPool_t), PORTER_API(MemPoolAttr), void* value);
PORTER_CALL PORTER_API(MemPoolGetAttribute)(PORTER_API(MemPool_t), PORTER_API(MemPoolAttr), void* value);

PORTER_CALL PORTER_API(Memcpy)(void* to, const void* from, size_t bytes, PORTER_KIND);
PORTER_CALL PORTER_API(MemcpyAsync)(void* to, const void* from, size_t bytes, PORTER_KIND, PORTER_STREAM);
PORTER_CALL PORTER_API(MemcpyPeer)(void* to, int to_device, const void* from, int from_device, size_t bytes);
PORTER_CALL PORTER_API(MemcpyPeerAsync)(
    void* to, int to_device, const void* from, int from_device, size_t bytes, PORTER_STREAM);
PORTER_CALL PORTER_API(Memcpy2D)(
    void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, PORTER_KIND);
PORTER_CALL PORTER_API(Memcpy2DAsync)(
    void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, PORTER_KIND,
    PORTER_STREAM);
PORTER_CALL PORTER_API(Memcpy3D)(const PORTER_API(Memcpy3DParms)* copy);
PORTER_CALL PORTER_API(Memcpy3DAsync)(const PORTER_API(Memcpy3DParms)* copy, PORTER_STREAM);
#ifdef PORTER_DIALECT_HIP
PORTER_CALL hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind, hipStream_t);
#endif

// In these, `x` and `width` count bytes.
PORTER_CALL PORTER_API(MemcpyToArray)(
    PORTER_API(Array_t) to, size_t x, size_t y, const void* from, size_t bytes, PORTER_KIND);
PORTER_CALL PORTER_API(MemcpyFromArray)(
    void* to, PORTER_API(Array_const_t) from, size_t x, size_t y, size_t bytes, PORTER_KIND);
PORTER_CALL PORTER_API(Memcpy2DToArray)(
    PORTER_API(Array_t) to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
    PORTER_KIND);
PORTER_CALL PORTER_API(Memcpy2DToArrayAsync)(
    PORTER_API(Array_t) to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
    PORTER_KIND, PORTER_STREAM);
PORTER_CALL PORTER_API(Memcpy2DFromArray)(
    void* to, size_t pitch, PORTER_API(Array_const_t) from, size_t x, size_t y, size_t width, size_t height,
    PORTER_KIND);
PORTER_CALL PORTER_API(Memcpy2DFromArrayAsync)(
    void* to, size_t pitch, PORTER_API(Array_const_t) from, size_t x, size_t y, size_t width, size_t height,
    PORTER_KIND, PORTER_STREAM);
PORTER_CALL PORTER_API(Memcpy2DArrayToArray)(
    PORTER_API(Array_t) to, size_t to_x, size_t to_y, PORTER_API(Array_const_t) from, size_t from_x,
    size_t from_y, size_t width, size_t height, PORTER_KIND PORTER_DEFAULT(PORTER_API(MemcpyDeviceToDevice)));

PORTER_CALL PORTER_API(MemcpyToSymbol)(
    const void* symbol, const void* from, size_t bytes, size_t offset PORTER_DEFAULT(0),
    PORTER_KIND PORTER_DEFAULT(PORTER_API(MemcpyHostToDevice)));
PORTER_CALL PORTER_API(MemcpyFromSymbol)(
    void* to, const void* symbol, size_t bytes, size_t offset PORTER_DEFAULT(0),
    PORTER_KIND PORTER_DEFAULT(PORTER_API(MemcpyDeviceToHost)));
PORTER_CALL PORTER_API(MemcpyToSymbolAsync)(
    const void* symbol, const void* from, size_t bytes, size_t offset, PORTER_KIND, PORTER_STREAM);
PORTER_CALL PORTER_API(MemcpyFromSymbolAsync)(
    void* to, const void* symbol, size_t bytes, size_t offset, PORTER_KIND, PORTER_STREAM);
PORTER_CALL PORTER_API(GetSymbolAddress)(void** address, const void* symbol);
PORTER_CALL PORTER_API(GetSymbolSize)(size_t* bytes, const void* symbol);

PORTER_CALL PORTER_API(Memset)(void* to, int value, size_t bytes);
PORTER_CALL PORTER_API(MemsetAsync)(void* to, int value, size_t bytes, PORTER_STREAM);
PORTER_CALL PORTER_API(Memset2D)(void* to, size_t pitch, int value, size_t width, size_t height);
PORTER_CALL PORTER_API(Memset2DAsync)(
    void* to, size_t pitch, int value, size_t width, size_t height, PORTER_STREAM);
PORTER_CALL PORTER_API(Memset3D)(PORTER_API(PitchedPtr) to, int value, PORTER_API(Extent));
PORTER_CALL PORTER_API(Memset3DAsync)(
    PORTER_API(PitchedPtr) to, int value, PORTER_API(Extent), PORTER_STREAM);

#undef PORTER_STREAM
#undef PORTER_KIND
