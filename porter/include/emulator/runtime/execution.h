// Errors, streams, events and kernels. Work runs when it is submitted, so every stream is always idle.
#pragma once
#include "types.h"

PORTER_CALL PORTER_API(GetLastError)(void);
PORTER_CALL PORTER_API(PeekAtLastError)(void);
PORTER_EXTERN const char* PORTER_API(GetErrorName)(PORTER_API(Error_t));
PORTER_EXTERN const char* PORTER_API(GetErrorString)(PORTER_API(Error_t));

PORTER_CALL PORTER_API(DeviceSynchronize)(void);
PORTER_CALL PORTER_API(StreamCreate)(PORTER_API(Stream_t)*);
PORTER_CALL PORTER_API(StreamCreateWithFlags)(PORTER_API(Stream_t)*, unsigned flags);
PORTER_CALL PORTER_API(StreamCreateWithPriority)(PORTER_API(Stream_t)*, unsigned flags, int priority);
PORTER_CALL PORTER_API(StreamDestroy)(PORTER_API(Stream_t));
PORTER_CALL PORTER_API(StreamSynchronize)(PORTER_API(Stream_t));
PORTER_CALL PORTER_API(StreamQuery)(PORTER_API(Stream_t));
PORTER_CALL PORTER_API(StreamGetFlags)(PORTER_API(Stream_t), unsigned* flags);
PORTER_CALL PORTER_API(StreamGetPriority)(PORTER_API(Stream_t), int* priority);
PORTER_CALL PORTER_API(StreamGetDevice)(PORTER_API(Stream_t), int* device);
PORTER_CALL PORTER_API(StreamGetId)(PORTER_API(Stream_t), unsigned long long* id);
PORTER_CALL PORTER_API(StreamSetAttribute)(
    PORTER_API(Stream_t), PORTER_API(StreamAttrID), const PORTER_API(StreamAttrValue)*);
PORTER_CALL PORTER_API(DeviceGetStreamPriorityRange)(int* least, int* greatest);
PORTER_CALL PORTER_API(StreamWaitEvent)(
    PORTER_API(Stream_t), PORTER_API(Event_t), unsigned flags PORTER_DEFAULT(0));
PORTER_CALL PORTER_API(StreamAddCallback)(
    PORTER_API(Stream_t), PORTER_API(StreamCallback_t), void* data, unsigned flags);
PORTER_CALL PORTER_API(LaunchHostFunc)(PORTER_API(Stream_t), PORTER_API(HostFn_t), void* data);

PORTER_CALL PORTER_API(EventCreate)(PORTER_API(Event_t)*);
PORTER_CALL PORTER_API(EventCreateWithFlags)(PORTER_API(Event_t)*, unsigned flags);
PORTER_CALL PORTER_API(EventDestroy)(PORTER_API(Event_t));
PORTER_CALL PORTER_API(EventRecord)(PORTER_API(Event_t), PORTER_API(Stream_t) stream PORTER_DEFAULT(0));
PORTER_CALL PORTER_API(EventRecordWithFlags)(
    PORTER_API(Event_t), PORTER_API(Stream_t) stream PORTER_DEFAULT(0), unsigned flags PORTER_DEFAULT(0));
PORTER_CALL PORTER_API(EventSynchronize)(PORTER_API(Event_t));
PORTER_CALL PORTER_API(EventQuery)(PORTER_API(Event_t));
PORTER_CALL PORTER_API(EventElapsedTime)(float* elapsed, PORTER_API(Event_t) start, PORTER_API(Event_t) end);

PORTER_CALL PORTER_API(LaunchKernel)(
    const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes PORTER_DEFAULT(0),
    PORTER_API(Stream_t) stream PORTER_DEFAULT(0));
PORTER_CALL PORTER_API(LaunchKernelExC)(
    const PORTER_API(LaunchConfig_t)*, const void* kernel, void** arguments);
PORTER_CALL PORTER_API(LaunchCooperativeKernel)(
    const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes PORTER_DEFAULT(0),
    PORTER_API(Stream_t) stream PORTER_DEFAULT(0));
PORTER_CALL PORTER_API(FuncSetAttribute)(const void* kernel, PORTER_API(FuncAttribute), int value);
PORTER_CALL PORTER_API(FuncGetAttributes)(PORTER_API(FuncAttributes)*, const void* kernel);
PORTER_CALL PORTER_API(FuncSetCacheConfig)(const void* kernel, PORTER_PICK(cudaFuncCache, hipFuncCache_t));
PORTER_CALL PORTER_API(FuncSetSharedMemConfig)(const void* kernel, PORTER_API(SharedMemConfig));
PORTER_CALL PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessor)(
    int* blocks, const void* kernel, int block_size, size_t shared_bytes);
PORTER_CALL PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(
    int* blocks, const void* kernel, int block_size, size_t shared_bytes, unsigned flags);
PORTER_CALL PORTER_API(OccupancyAvailableDynamicSMemPerBlock)(
    size_t* shared_bytes, const void* kernel, int blocks, int block_size);
#ifdef PORTER_DIALECT_HIP
PORTER_CALL hipOccupancyMaxPotentialBlockSize(
    int* grid_size, int* block_size, const void* kernel, size_t shared_bytes, int block_size_limit);
#endif

// Memory and events can't be shared with another process.
PORTER_CALL PORTER_API(IpcGetMemHandle)(PORTER_API(IpcMemHandle_t)*, void* pointer);
PORTER_CALL PORTER_API(IpcOpenMemHandle)(void** pointer, PORTER_API(IpcMemHandle_t), unsigned flags);
PORTER_CALL PORTER_API(IpcCloseMemHandle)(void* pointer);
PORTER_CALL PORTER_API(IpcGetEventHandle)(PORTER_API(IpcEventHandle_t)*, PORTER_API(Event_t));
PORTER_CALL PORTER_API(IpcOpenEventHandle)(PORTER_API(Event_t)*, PORTER_API(IpcEventHandle_t));
