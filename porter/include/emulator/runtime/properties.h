// The one device: what it reports of itself, and its settings.
#pragma once
#include "types.h"

typedef struct PORTER_PICK(CUuuid_st, hipUUID_t) {
    char bytes[16];
} PORTER_PICK(cudaUUID_t, hipUUID);

typedef enum PORTER_API(ComputeMode) {
    PORTER_API(ComputeModeDefault),
    PORTER_API(ComputeModeExclusive),
    PORTER_API(ComputeModeProhibited),
    PORTER_API(ComputeModeExclusiveProcess),
} PORTER_API(ComputeMode);

typedef enum PORTER_API(DeviceP2PAttr) {
    PORTER_API(DevP2PAttrPerformanceRank) = PORTER_PICK(1, 0),
    PORTER_API(DevP2PAttrAccessSupported),
    PORTER_API(DevP2PAttrNativeAtomicSupported),
} PORTER_API(DeviceP2PAttr);

#ifdef PORTER_DIALECT_HIP
typedef struct {
    unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1;
    unsigned hasSharedFloatAtomicExch : 1, hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1;
    unsigned hasSharedInt64Atomics : 1, hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1;
    unsigned hasWarpShuffle : 1, hasFunnelShift : 1, hasThreadFenceSystem : 1, hasSyncThreadsExt : 1;
    unsigned hasSurfaceFuncs : 1, has3dGrid : 1, hasDynamicParallelism : 1;
} hipDeviceArch_t;
#endif

typedef struct PORTER_PICK(cudaDeviceProp, hipDeviceProp_t) {
    char name[256];
    PORTER_PICK(cudaUUID_t, hipUUID) uuid;
    char luid[8];
    unsigned luidDeviceNodeMask;
    int major, minor, clockRate, memoryClockRate, memoryBusWidth, pciBusID, pciDeviceID, pciDomainID;

    int multiProcessorCount, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, regsPerMultiprocessor;
    size_t totalGlobalMem, totalConstMem, memPitch;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, reservedSharedMemPerBlock;
    int l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;

    size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
    int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture1DLayered[2];
    int maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
    int maxTexture2DLayered[3], maxTexture3D[3], maxTexture3DAlt[3];
    int maxTextureCubemap, maxTextureCubemapLayered[2];
    int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3];
    int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];

    int deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, computeMode;
    int integrated, ECCEnabled, tccDriver, isMultiGpuBoard, multiGpuBoardGroupID;
    int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported, computePreemptionSupported;
    int singleToDoublePrecisionPerfRatio, cooperativeLaunch, cooperativeMultiDeviceLaunch, clusterLaunch;
    int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, hostNativeAtomicSupported;
    int canUseHostPointerForRegisteredMem, hostRegisterSupported, hostRegisterReadOnlySupported;
    int memoryPoolsSupported, timelineSemaphoreInteropSupported, ipcEventSupported, unifiedFunctionPointers;
    int gpuDirectRDMASupported, gpuDirectRDMAWritesOrdering;
    unsigned gpuDirectRDMAFlushWritesOptions, memoryPoolSupportedHandleTypes;
#ifdef PORTER_DIALECT_HIP
    int sparseHipArraySupported, deferredMappingHipArraySupported;
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int gcnArch, clockInstructionRate, isLargeBar, asicRevision;
    hipDeviceArch_t arch;
#else
    int sparseCudaArraySupported, deferredMappingCudaArraySupported;
#endif
} PORTER_PICK(cudaDeviceProp, hipDeviceProp_t);

#define PORTER_ATTRIBUTE(name, number, value) name = number,
#ifdef PORTER_DIALECT_HIP
typedef enum hipDeviceAttribute_t {
#include "hip_attributes.h"
    hipDeviceAttributePciDomainId = hipDeviceAttributePciDomainID,  // its name since ROCm 7
} hipDeviceAttribute_t;
#else
typedef enum cudaDeviceAttr {
#include "cuda_attributes.h"
} cudaDeviceAttr;
#endif
#undef PORTER_ATTRIBUTE

PORTER_CALL PORTER_API(GetDeviceCount)(int* count);
PORTER_CALL PORTER_API(GetDevice)(int* device);
PORTER_CALL PORTER_API(SetDevice)(int device);
PORTER_CALL PORTER_API(ChooseDevice)(int* device, const PORTER_PICK(cudaDeviceProp, hipDeviceProp_t)*);
PORTER_CALL PORTER_API(GetDeviceProperties)(PORTER_PICK(cudaDeviceProp, hipDeviceProp_t)*, int device);
PORTER_CALL PORTER_API(DeviceGetAttribute)(
    int* value, PORTER_PICK(cudaDeviceAttr, hipDeviceAttribute_t), int device);
PORTER_CALL PORTER_API(DeviceGetPCIBusId)(char* text, int capacity, int device);
PORTER_CALL PORTER_API(DeviceGetByPCIBusId)(int* device, const char* text);
PORTER_CALL PORTER_API(SetValidDevices)(int* devices, int count);
PORTER_CALL PORTER_API(DriverGetVersion)(int* version);
PORTER_CALL PORTER_API(RuntimeGetVersion)(int* version);
PORTER_CALL PORTER_API(DeviceReset)(void);
PORTER_CALL PORTER_API(SetDeviceFlags)(unsigned flags);
PORTER_CALL PORTER_API(GetDeviceFlags)(unsigned* flags);
PORTER_CALL PORTER_API(DeviceSetLimit)(PORTER_PICK(cudaLimit, hipLimit_t), size_t value);
PORTER_CALL PORTER_API(DeviceGetLimit)(size_t* value, PORTER_PICK(cudaLimit, hipLimit_t));
PORTER_CALL PORTER_API(DeviceSetCacheConfig)(PORTER_PICK(cudaFuncCache, hipFuncCache_t));
PORTER_CALL PORTER_API(DeviceGetCacheConfig)(PORTER_PICK(cudaFuncCache, hipFuncCache_t)*);
PORTER_CALL PORTER_API(DeviceSetSharedMemConfig)(PORTER_API(SharedMemConfig));
PORTER_CALL PORTER_API(DeviceGetSharedMemConfig)(PORTER_API(SharedMemConfig)*);
PORTER_CALL PORTER_API(DeviceCanAccessPeer)(int* can, int device, int peer);
PORTER_CALL PORTER_API(DeviceGetP2PAttribute)(int* value, PORTER_API(DeviceP2PAttr), int device, int peer);
PORTER_CALL PORTER_API(DeviceEnablePeerAccess)(int peer, unsigned flags);
PORTER_CALL PORTER_API(DeviceDisablePeerAccess)(int peer);
PORTER_CALL PORTER_API(ProfilerStart)(void);
PORTER_CALL PORTER_API(ProfilerStop)(void);
#ifndef PORTER_DIALECT_HIP
PORTER_CALL cudaInitDevice(int device, unsigned device_flags, unsigned flags);
PORTER_CALL cudaCtxResetPersistingL2Cache(void);
PORTER_CALL cudaThreadSynchronize(void);
PORTER_CALL cudaThreadExit(void);
PORTER_CALL cudaThreadSetLimit(cudaLimit, size_t value);
PORTER_CALL cudaThreadGetLimit(size_t* value, cudaLimit);
PORTER_CALL cudaThreadSetCacheConfig(cudaFuncCache);
#endif
