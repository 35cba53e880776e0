// The handles, flags and descriptions that runtime calls take, on any target.
#pragma once
#include <stddef.h>

using porterStream_t = struct porterStream*;

using porterEvent_t = struct porterEvent*;

using porterMemPool_t = struct porterMemPool*;

using porterArray_t = struct porterArray*;
using porterArray_const_t = const struct porterArray*;

using porterTextureObject_t = unsigned long long;

using porterSurfaceObject_t = unsigned long long;

using porterHostFn_t = void (*)(void*);

using porterStreamCallback_t = void (*)(porterStream_t, porterError_t, void*);

// Both name the default stream, whose order is the stricter.
constexpr porterStream_t porterStreamLegacy = nullptr;
constexpr porterStream_t porterStreamPerThread = nullptr;

constexpr int porterStreamDefault = 0;
constexpr int porterStreamNonBlocking = 1;

constexpr int porterEventDefault = 0;
constexpr int porterEventBlockingSync = 1;
constexpr int porterEventDisableTiming = 2;
constexpr int porterEventRecordDefault = 0;
constexpr int porterEventWaitDefault = 0;

constexpr int porterHostAllocDefault = 0;
constexpr int porterHostAllocPortable = 1;
constexpr int porterHostAllocMapped = 2;
constexpr int porterHostAllocWriteCombined = 4;

constexpr int porterHostRegisterDefault = 0;
constexpr int porterHostRegisterPortable = 1;
constexpr int porterHostRegisterMapped = 2;
constexpr int porterHostRegisterReadOnly = 8;

constexpr int porterMemAttachGlobal = 1;
constexpr int porterMemAttachHost = 2;
constexpr int porterMemAttachSingle = 4;

constexpr int porterDeviceScheduleAuto = 0;
constexpr int porterDeviceScheduleSpin = 1;
constexpr int porterDeviceScheduleYield = 2;
constexpr int porterDeviceScheduleBlockingSync = 4;
constexpr int porterDeviceBlockingSync = 4;
constexpr int porterDeviceMapHost = 8;
constexpr int porterDeviceLmemResizeToMax = 16;

constexpr int porterArrayDefault = 0;
constexpr int porterArrayLayered = 1;
constexpr int porterArraySurfaceLoadStore = 2;

constexpr int porterOccupancyDefault = 0;

constexpr int porterCpuDeviceId = -1;
constexpr int porterInvalidDeviceId = -2;

enum porterMemcpyKind {
    porterMemcpyHostToHost, porterMemcpyHostToDevice, porterMemcpyDeviceToHost, porterMemcpyDeviceToDevice,
    porterMemcpyDefault,
};

enum porterMemoryType {
    porterMemoryTypeUnregistered, porterMemoryTypeHost, porterMemoryTypeDevice, porterMemoryTypeManaged,
};

enum porterMemoryAdvise {
    porterMemAdviseSetReadMostly = 1, porterMemAdviseUnsetReadMostly, porterMemAdviseSetPreferredLocation,
    porterMemAdviseUnsetPreferredLocation, porterMemAdviseSetAccessedBy, porterMemAdviseUnsetAccessedBy,
};

enum porterMemLocationType { porterMemLocationTypeInvalid, porterMemLocationTypeDevice, porterMemLocationTypeHost };

enum porterMemPoolAttr { porterMemPoolAttrReleaseThreshold = 4 };

enum porterFuncCache {
    porterFuncCachePreferNone, porterFuncCachePreferShared, porterFuncCachePreferL1, porterFuncCachePreferEqual,
};

enum porterSharedMemConfig {
    porterSharedMemBankSizeDefault, porterSharedMemBankSizeFourByte, porterSharedMemBankSizeEightByte,
};

enum porterFuncAttribute {
    porterFuncAttributeMaxDynamicSharedMemorySize = 8, porterFuncAttributePreferredSharedMemoryCarveout = 9,
};

enum porterSharedCarveout {
    porterSharedmemCarveoutDefault = -1, porterSharedmemCarveoutMaxL1 = 0, porterSharedmemCarveoutMaxShared = 100,
};

enum porterLimit { porterLimitStackSize, porterLimitPrintfFifoSize, porterLimitMallocHeapSize };

enum porterComputeMode {
    porterComputeModeDefault, porterComputeModeExclusive, porterComputeModeProhibited,
    porterComputeModeExclusiveProcess,
};

enum porterDeviceAttr {
    porterDevAttrMaxThreadsPerBlock = 1, porterDevAttrMaxBlockDimX, porterDevAttrMaxBlockDimY,
    porterDevAttrMaxBlockDimZ, porterDevAttrMaxGridDimX, porterDevAttrMaxGridDimY, porterDevAttrMaxGridDimZ,
    porterDevAttrMaxSharedMemoryPerBlock, porterDevAttrTotalConstantMemory, porterDevAttrWarpSize,
    porterDevAttrMaxPitch, porterDevAttrMaxRegistersPerBlock, porterDevAttrClockRate, porterDevAttrTextureAlignment,
    porterDevAttrGpuOverlap, porterDevAttrMultiProcessorCount, porterDevAttrKernelExecTimeout,
    porterDevAttrIntegrated, porterDevAttrCanMapHostMemory, porterDevAttrComputeMode,
    porterDevAttrConcurrentKernels = 31, porterDevAttrEccEnabled, porterDevAttrPciBusId, porterDevAttrPciDeviceId,
    porterDevAttrTccDriver, porterDevAttrMemoryClockRate, porterDevAttrGlobalMemoryBusWidth,
    porterDevAttrL2CacheSize, porterDevAttrMaxThreadsPerMultiProcessor, porterDevAttrAsyncEngineCount,
    porterDevAttrUnifiedAddressing, porterDevAttrPciDomainId = 50, porterDevAttrTexturePitchAlignment,
    porterDevAttrComputeCapabilityMajor = 75, porterDevAttrComputeCapabilityMinor,
    porterDevAttrStreamPrioritiesSupported = 78, porterDevAttrMaxSharedMemoryPerMultiprocessor = 81,
    porterDevAttrMaxRegistersPerMultiprocessor, porterDevAttrManagedMemory, porterDevAttrIsMultiGpuBoard,
    porterDevAttrPageableMemoryAccess = 88, porterDevAttrConcurrentManagedAccess,
    porterDevAttrCooperativeLaunch = 95, porterDevAttrMaxSharedMemoryPerBlockOptin = 97,
    porterDevAttrMaxBlocksPerMultiprocessor = 106, porterDevAttrMemoryPoolsSupported = 115,
};

struct porterDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem;
    size_t memPitch, textureAlignment, texturePitchAlignment;
    int major, minor, warpSize, multiProcessorCount, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, regsPerMultiprocessor;
    int maxTexture1D, maxTexture1DLinear, maxTexture2D[2], maxTexture3D[3];
    int deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated, ECCEnabled;
    int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess;
    int computeMode, cooperativeLaunch, streamPrioritiesSupported, memoryPoolsSupported, isMultiGpuBoard;
    int globalL1CacheSupported, localL1CacheSupported, computePreemptionSupported, cooperativeMultiDeviceLaunch;
    int hostNativeAtomicSupported, hostRegisterSupported, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock, surfaceAlignment;
    int pciBusID, pciDeviceID, pciDomainID, tccDriver;
};

struct porterFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

struct porterPointerAttributes {
    porterMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

struct porterMemLocation {
    porterMemLocationType type;
    int id;
};

struct porterExtent {
    size_t width, height, depth;
};

struct porterPos {
    size_t x, y, z;
};

struct porterPitchedPtr {
    void* ptr;
    size_t pitch, xsize, ysize;
};

inline porterExtent make_porterExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }

inline porterPos make_porterPos(size_t x, size_t y, size_t z) { return {x, y, z}; }

inline porterPitchedPtr make_porterPitchedPtr(void* start, size_t pitch, size_t width, size_t height) {
    return {start, pitch, width, height};
}

struct porterMemcpy3DParms {
    porterArray_t srcArray;
    porterPos srcPos;
    porterPitchedPtr srcPtr;
    porterArray_t dstArray;
    porterPos dstPos;
    porterPitchedPtr dstPtr;
    porterExtent extent;
    porterMemcpyKind kind;
};

enum porterChannelFormatKind {
    porterChannelFormatKindSigned, porterChannelFormatKindUnsigned, porterChannelFormatKindFloat,
    porterChannelFormatKindNone,
};

enum porterResourceType {
    porterResourceTypeArray, porterResourceTypeMipmappedArray, porterResourceTypeLinear, porterResourceTypePitch2D,
};

enum porterTextureAddressMode {
    porterAddressModeWrap, porterAddressModeClamp, porterAddressModeMirror, porterAddressModeBorder,
};

enum porterTextureFilterMode { porterFilterModePoint, porterFilterModeLinear };

enum porterTextureReadMode { porterReadModeElementType, porterReadModeNormalizedFloat };

struct porterChannelFormatDesc {
    int x, y, z, w;
    porterChannelFormatKind f;
};

struct porterResourceDesc {
    porterResourceType resType;
    union {
        struct {
            porterArray_t array;
        } array;
        struct {
            void* devPtr;
            porterChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void* devPtr;
            porterChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

struct porterTextureDesc {
    porterTextureAddressMode addressMode[3];
    porterTextureFilterMode filterMode;
    porterTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
};
