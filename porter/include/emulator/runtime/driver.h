// The common part of CUDA's driver API, and its counterparts in HIP. Modules hold machine code, so loading
// one ends the run as undecided.
#pragma once
#include "properties.h"
#include "types.h"

#ifdef PORTER_DIALECT_HIP
#define PORTER_DRIVER(name) hip##name
#define PORTER_DRIVER_TYPE(in_cuda, in_hip) hip##in_hip##_t
#else
#include "driver_attributes.h"
#define PORTER_DRIVER(name) cu##name
#define PORTER_DRIVER_TYPE(in_cuda, in_hip) CU##in_cuda

typedef enum cudaError_enum {
#define PORTER_ERROR(name, value) name = value,
#include "driver_errors.h"
#undef PORTER_ERROR
} CUresult;
#endif

#define PORTER_RESULT PORTER_EXTERN PORTER_DRIVER_TYPE(result, Error)
#define PORTER_DEVICE PORTER_DRIVER_TYPE(device, Device)
#define PORTER_POINTER PORTER_DRIVER_TYPE(deviceptr, Deviceptr)
#define PORTER_CONTEXT PORTER_DRIVER_TYPE(context, Ctx)
#define PORTER_MODULE PORTER_DRIVER_TYPE(module, Module)
#define PORTER_FUNCTION PORTER_DRIVER_TYPE(function, Function)
#define PORTER_STREAM PORTER_API(Stream_t) stream
#define PORTER_SET_STREAM PORTER_STREAM PORTER_PICK(, PORTER_DEFAULT(0))

typedef int PORTER_DEVICE;
typedef PORTER_PICK(unsigned long long, void*) PORTER_POINTER;
typedef struct PORTER_PICK(CUctx_st, ihipCtx_t)* PORTER_CONTEXT;
typedef struct PORTER_PICK(CUmod_st, ihipModule_t)* PORTER_MODULE;
typedef struct PORTER_PICK(CUfunc_st, ihipModuleSymbol_t)* PORTER_FUNCTION;

typedef enum PORTER_PICK(CUjit_option_enum, hipJitOption) {
    PORTER_PICK(CU_JIT_MAX_REGISTERS, hipJitOptionMaxRegisters),
    PORTER_PICK(CU_JIT_THREADS_PER_BLOCK, hipJitOptionThreadsPerBlock),
    PORTER_PICK(CU_JIT_WALL_TIME, hipJitOptionWallTime),
    PORTER_PICK(CU_JIT_INFO_LOG_BUFFER, hipJitOptionInfoLogBuffer),
    PORTER_PICK(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, hipJitOptionInfoLogBufferSizeBytes),
    PORTER_PICK(CU_JIT_ERROR_LOG_BUFFER, hipJitOptionErrorLogBuffer),
    PORTER_PICK(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, hipJitOptionErrorLogBufferSizeBytes),
    PORTER_PICK(CU_JIT_OPTIMIZATION_LEVEL, hipJitOptionOptimizationLevel),
} PORTER_PICK(CUjit_option, hipJitOption);

PORTER_RESULT PORTER_DRIVER(Init)(unsigned flags);
PORTER_RESULT PORTER_PICK(cuGetErrorName, hipDrvGetErrorName)(
    PORTER_DRIVER_TYPE(result, Error), const char**);
PORTER_RESULT PORTER_PICK(cuGetErrorString, hipDrvGetErrorString)(
    PORTER_DRIVER_TYPE(result, Error), const char**);
PORTER_RESULT PORTER_DRIVER(DeviceGet)(PORTER_DEVICE*, int ordinal);
PORTER_RESULT PORTER_DRIVER(DeviceGetName)(char* name, int capacity, PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(DeviceGetUuid)(PORTER_PICK(cudaUUID_t, hipUUID)*, PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(DeviceTotalMem)(size_t* bytes, PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(DeviceComputeCapability)(int* major_number, int* minor_number, PORTER_DEVICE);

PORTER_RESULT PORTER_DRIVER(DevicePrimaryCtxRetain)(PORTER_CONTEXT*, PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(DevicePrimaryCtxRelease)(PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(DevicePrimaryCtxReset)(PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(CtxCreate)(PORTER_CONTEXT*, unsigned flags, PORTER_DEVICE);
PORTER_RESULT PORTER_DRIVER(CtxDestroy)(PORTER_CONTEXT);
PORTER_RESULT PORTER_DRIVER(CtxPushCurrent)(PORTER_CONTEXT);
PORTER_RESULT PORTER_DRIVER(CtxPopCurrent)(PORTER_CONTEXT*);
PORTER_RESULT PORTER_DRIVER(CtxSetCurrent)(PORTER_CONTEXT);
PORTER_RESULT PORTER_DRIVER(CtxGetCurrent)(PORTER_CONTEXT*);
PORTER_RESULT PORTER_DRIVER(CtxGetDevice)(PORTER_DEVICE*);
PORTER_RESULT PORTER_DRIVER(CtxSynchronize)(void);

PORTER_RESULT PORTER_DRIVER(MemAllocHost)(void** pointer, size_t bytes);
PORTER_RESULT PORTER_DRIVER(MemAllocPitch)(
    PORTER_POINTER*, size_t* pitch, size_t width, size_t height, unsigned element_bytes);
PORTER_RESULT PORTER_DRIVER(MemGetAddressRange)(PORTER_POINTER* base, size_t* bytes, PORTER_POINTER);
PORTER_RESULT PORTER_DRIVER(MemcpyHtoD)(PORTER_POINTER to, const void* from, size_t bytes);
PORTER_RESULT PORTER_DRIVER(MemcpyDtoH)(void* to, PORTER_POINTER from, size_t bytes);
PORTER_RESULT PORTER_DRIVER(MemcpyDtoD)(PORTER_POINTER to, PORTER_POINTER from, size_t bytes);
PORTER_RESULT PORTER_DRIVER(MemcpyHtoDAsync)(
    PORTER_POINTER to, const void* from, size_t bytes, PORTER_STREAM);
PORTER_RESULT PORTER_DRIVER(MemcpyDtoHAsync)(void* to, PORTER_POINTER from, size_t bytes, PORTER_STREAM);
PORTER_RESULT PORTER_DRIVER(MemcpyDtoDAsync)(PORTER_POINTER to, PORTER_POINTER from, size_t, PORTER_STREAM);
PORTER_RESULT PORTER_DRIVER(MemsetD8)(PORTER_POINTER, unsigned char value, size_t count);
PORTER_RESULT PORTER_DRIVER(MemsetD16)(PORTER_POINTER, unsigned short value, size_t count);
PORTER_RESULT PORTER_DRIVER(MemsetD32)(PORTER_POINTER, PORTER_PICK(unsigned, int) value, size_t count);
PORTER_RESULT PORTER_DRIVER(MemsetD8Async)(PORTER_POINTER, unsigned char, size_t count, PORTER_SET_STREAM);
PORTER_RESULT PORTER_DRIVER(MemsetD16Async)(PORTER_POINTER, unsigned short, size_t count, PORTER_SET_STREAM);
PORTER_RESULT PORTER_DRIVER(MemsetD32Async)(
    PORTER_POINTER, PORTER_PICK(unsigned, int), size_t count, PORTER_SET_STREAM);

PORTER_RESULT PORTER_DRIVER(ModuleLoad)(PORTER_MODULE*, const char* path);
PORTER_RESULT PORTER_DRIVER(ModuleLoadData)(PORTER_MODULE*, const void* image);
PORTER_RESULT PORTER_DRIVER(ModuleLoadDataEx)(
    PORTER_MODULE*, const void* image, unsigned count, PORTER_PICK(CUjit_option, hipJitOption)*,
    void** values);
PORTER_RESULT PORTER_DRIVER(ModuleUnload)(PORTER_MODULE);
PORTER_RESULT PORTER_DRIVER(ModuleGetFunction)(PORTER_FUNCTION*, PORTER_MODULE, const char* name);
PORTER_RESULT PORTER_DRIVER(ModuleGetGlobal)(PORTER_POINTER*, size_t* bytes, PORTER_MODULE, const char* name);
PORTER_RESULT PORTER_PICK(cuLaunchKernel, hipModuleLaunchKernel)(
    PORTER_FUNCTION, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
    unsigned block_z, unsigned shared_bytes, PORTER_STREAM, void** arguments, void** extra);

#ifdef PORTER_DIALECT_HIP

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)
#define HIP_LAUNCH_PARAM_END ((void*)3)

#else  // HIP uses its runtime API for the rest.

#define CUDA_VERSION 12040
#define __cuda_cuda_h__
#define CUDAAPI
#define CUDA_CB
#define CU_LAUNCH_PARAM_END ((void*)0)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)
#define CU_STREAM_LEGACY cudaStreamLegacy
#define CU_STREAM_PER_THREAD cudaStreamPerThread

typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;
typedef cudaUUID_t CUuuid;
typedef cudaHostFn_t CUhostFn;
typedef struct CUctxCreateParams_st CUctxCreateParams;

enum {
    CU_CTX_SCHED_AUTO = 0,
    CU_CTX_SCHED_SPIN = 1,
    CU_CTX_SCHED_YIELD = 2,
    CU_CTX_SCHED_BLOCKING_SYNC = 4,
    CU_CTX_MAP_HOST = 8,
    CU_STREAM_DEFAULT = 0,
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_DEFAULT = 0,
    CU_EVENT_BLOCKING_SYNC = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_EVENT_INTERPROCESS = 4,
    CU_MEM_ATTACH_GLOBAL = 1,
    CU_MEM_ATTACH_HOST = 2,
    CU_MEMHOSTALLOC_PORTABLE = 1,
    CU_MEMHOSTALLOC_DEVICEMAP = 2,
    CU_MEMHOSTALLOC_WRITECOMBINED = 4,
    CU_MEMHOSTREGISTER_PORTABLE = 1,
    CU_MEMHOSTREGISTER_DEVICEMAP = 2,
};

PORTER_RESULT cuDriverGetVersion(int* version);
PORTER_RESULT cuDeviceGetCount(int* count);
PORTER_RESULT cuDeviceGetAttribute(int* value, CUdevice_attribute, CUdevice);
PORTER_RESULT cuDeviceGetPCIBusId(char* text, int capacity, CUdevice);
PORTER_RESULT cuCtxGetStreamPriorityRange(int* least, int* greatest);
PORTER_RESULT cuMemGetInfo(size_t* available, size_t* total);
PORTER_RESULT cuMemAlloc(CUdeviceptr*, size_t bytes);
PORTER_RESULT cuMemAllocManaged(CUdeviceptr*, size_t bytes, unsigned flags);
PORTER_RESULT cuMemAllocAsync(CUdeviceptr*, size_t bytes, CUstream);
PORTER_RESULT cuMemFree(CUdeviceptr);
PORTER_RESULT cuMemFreeAsync(CUdeviceptr, CUstream);
PORTER_RESULT cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags);
PORTER_RESULT cuMemFreeHost(void* pointer);
PORTER_RESULT cuMemHostRegister(void* pointer, size_t bytes, unsigned flags);
PORTER_RESULT cuMemHostUnregister(void* pointer);
PORTER_RESULT cuMemHostGetDevicePointer(CUdeviceptr*, void* on_host, unsigned flags);
PORTER_RESULT cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes);
PORTER_RESULT cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream);
PORTER_RESULT cuStreamCreate(CUstream*, unsigned flags);
PORTER_RESULT cuStreamCreateWithPriority(CUstream*, unsigned flags, int priority);
PORTER_RESULT cuStreamDestroy(CUstream);
PORTER_RESULT cuStreamSynchronize(CUstream);
PORTER_RESULT cuStreamQuery(CUstream);
PORTER_RESULT cuStreamWaitEvent(CUstream, CUevent, unsigned flags);
PORTER_RESULT cuLaunchHostFunc(CUstream, CUhostFn, void* data);
PORTER_RESULT cuEventCreate(CUevent*, unsigned flags);
PORTER_RESULT cuEventDestroy(CUevent);
PORTER_RESULT cuEventRecord(CUevent, CUstream);
PORTER_RESULT cuEventSynchronize(CUevent);
PORTER_RESULT cuEventQuery(CUevent);
PORTER_RESULT cuEventElapsedTime(float* elapsed, CUevent start, CUevent end);
PORTER_RESULT cuProfilerStart(void);
PORTER_RESULT cuProfilerStop(void);

#ifdef __cplusplus
// The form that CUDA 13 gives this name.
CUresult cuCtxCreate(CUcontext*, CUctxCreateParams*, unsigned flags, CUdevice);
#endif

#endif

#undef PORTER_RESULT
#undef PORTER_DEVICE
#undef PORTER_POINTER
#undef PORTER_CONTEXT
#undef PORTER_MODULE
#undef PORTER_FUNCTION
#undef PORTER_STREAM
#undef PORTER_SET_STREAM
