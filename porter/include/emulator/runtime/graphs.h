// Graphs, built by capturing streams or node by node.
#pragma once
#include "types.h"

typedef struct PORTER_PICK(CUgraph_st, ihipGraph)* PORTER_API(Graph_t);
typedef struct PORTER_PICK(CUgraphNode_st, hipGraphNode)* PORTER_API(GraphNode_t);
typedef struct PORTER_PICK(CUgraphExec_st, hipGraphExec)* PORTER_API(GraphExec_t);

typedef enum PORTER_API(GraphNodeType) {
    PORTER_API(GraphNodeTypeKernel),
    PORTER_API(GraphNodeTypeMemcpy),
    PORTER_API(GraphNodeTypeMemset),
    PORTER_API(GraphNodeTypeHost),
    PORTER_API(GraphNodeTypeGraph),
    PORTER_API(GraphNodeTypeEmpty),
    PORTER_API(GraphNodeTypeWaitEvent),
    PORTER_API(GraphNodeTypeEventRecord),
    PORTER_API(GraphNodeTypeExtSemaphoreSignal),
    PORTER_API(GraphNodeTypeExtSemaphoreWait),
    PORTER_API(GraphNodeTypeMemAlloc),
    PORTER_API(GraphNodeTypeMemFree),
} PORTER_API(GraphNodeType);

typedef enum PORTER_API(StreamCaptureMode) {
    PORTER_API(StreamCaptureModeGlobal),
    PORTER_API(StreamCaptureModeThreadLocal),
    PORTER_API(StreamCaptureModeRelaxed),
} PORTER_API(StreamCaptureMode);

typedef enum PORTER_API(StreamCaptureStatus) {
    PORTER_API(StreamCaptureStatusNone),
    PORTER_API(StreamCaptureStatusActive),
    PORTER_API(StreamCaptureStatusInvalidated),
} PORTER_API(StreamCaptureStatus);

typedef enum PORTER_API(GraphExecUpdateResult) {
    PORTER_API(GraphExecUpdateSuccess),
    PORTER_API(GraphExecUpdateError),
    PORTER_API(GraphExecUpdateErrorTopologyChanged),
    PORTER_API(GraphExecUpdateErrorNodeTypeChanged),
    PORTER_API(GraphExecUpdateErrorFunctionChanged),
    PORTER_API(GraphExecUpdateErrorParametersChanged),
    PORTER_API(GraphExecUpdateErrorNotSupported),
} PORTER_API(GraphExecUpdateResult);

enum PORTER_API(GraphInstantiateFlags) {
    PORTER_API(GraphInstantiateFlagAutoFreeOnLaunch) = 1,
    PORTER_API(GraphInstantiateFlagUseNodePriority) = 8,
};

// The vendors order these fields differently, which matters to programs that initialise them by position.
#ifdef PORTER_DIALECT_HIP
typedef struct hipKernelNodeParams {
    dim3 blockDim;
    void** extra;
    void* func;
    dim3 gridDim;
    void** kernelParams;
    unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef struct hipMemsetParams {
    void* dst;
    unsigned elementSize;
    size_t height, pitch;
    unsigned value;
    size_t width;
} hipMemsetParams;
#else
typedef struct cudaKernelNodeParams {
    void* func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
} cudaKernelNodeParams;

typedef struct cudaMemsetParams {
    void* dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
} cudaMemsetParams;
#endif

typedef struct PORTER_API(HostNodeParams) {
    PORTER_API(HostFn_t) fn;
    void* userData;
} PORTER_API(HostNodeParams);

#define PORTER_GRAPH PORTER_API(Graph_t)
#define PORTER_NODE PORTER_API(GraphNode_t)
#define PORTER_EXEC PORTER_API(GraphExec_t)
#define PORTER_NEW_NODE PORTER_NODE* node, PORTER_GRAPH graph, const PORTER_NODE* after, size_t after_count

PORTER_CALL PORTER_API(StreamBeginCapture)(PORTER_API(Stream_t), PORTER_API(StreamCaptureMode));
PORTER_CALL PORTER_API(StreamEndCapture)(PORTER_API(Stream_t), PORTER_GRAPH*);
PORTER_CALL PORTER_API(StreamIsCapturing)(PORTER_API(Stream_t), PORTER_API(StreamCaptureStatus)*);
PORTER_CALL PORTER_API(StreamGetCaptureInfo)(
    PORTER_API(Stream_t), PORTER_API(StreamCaptureStatus)*, unsigned long long* id PORTER_DEFAULT(0));
PORTER_CALL PORTER_API(ThreadExchangeStreamCaptureMode)(PORTER_API(StreamCaptureMode)*);

PORTER_CALL PORTER_API(GraphCreate)(PORTER_GRAPH*, unsigned flags);
PORTER_CALL PORTER_API(GraphClone)(PORTER_GRAPH* clone, PORTER_GRAPH original);
PORTER_CALL PORTER_API(GraphDestroy)(PORTER_GRAPH);
PORTER_CALL PORTER_API(GraphGetNodes)(PORTER_GRAPH, PORTER_NODE* nodes, size_t* count);
PORTER_CALL PORTER_API(GraphGetRootNodes)(PORTER_GRAPH, PORTER_NODE* nodes, size_t* count);
PORTER_CALL PORTER_API(GraphGetEdges)(PORTER_GRAPH, PORTER_NODE* from, PORTER_NODE* to, size_t* count);
PORTER_CALL PORTER_API(GraphAddDependencies)(
    PORTER_GRAPH, const PORTER_NODE* from, const PORTER_NODE* to, size_t count);
PORTER_CALL PORTER_API(GraphRemoveDependencies)(
    PORTER_GRAPH, const PORTER_NODE* from, const PORTER_NODE* to, size_t count);
PORTER_CALL PORTER_API(GraphNodeGetDependencies)(PORTER_NODE, PORTER_NODE* nodes, size_t* count);
PORTER_CALL PORTER_API(GraphDestroyNode)(PORTER_NODE);
PORTER_CALL PORTER_API(GraphDebugDotPrint)(PORTER_GRAPH, const char* path, unsigned flags);
PORTER_CALL PORTER_API(GraphNodeGetType)(PORTER_NODE, PORTER_API(GraphNodeType)*);

PORTER_CALL PORTER_API(GraphAddEmptyNode)(PORTER_NEW_NODE);
PORTER_CALL PORTER_API(GraphAddKernelNode)(PORTER_NEW_NODE, const PORTER_API(KernelNodeParams)*);
PORTER_CALL PORTER_API(GraphAddMemcpyNode)(PORTER_NEW_NODE, const PORTER_API(Memcpy3DParms)*);
PORTER_CALL PORTER_API(GraphAddMemcpyNode1D)(
    PORTER_NEW_NODE, void* to, const void* from, size_t bytes, PORTER_API(MemcpyKind));
PORTER_CALL PORTER_API(GraphAddMemsetNode)(PORTER_NEW_NODE, const PORTER_API(MemsetParams)*);
PORTER_CALL PORTER_API(GraphAddHostNode)(PORTER_NEW_NODE, const PORTER_API(HostNodeParams)*);
PORTER_CALL PORTER_API(GraphAddChildGraphNode)(PORTER_NEW_NODE, PORTER_GRAPH child);
PORTER_CALL PORTER_API(GraphAddEventRecordNode)(PORTER_NEW_NODE, PORTER_API(Event_t));
PORTER_CALL PORTER_API(GraphAddEventWaitNode)(PORTER_NEW_NODE, PORTER_API(Event_t));

PORTER_CALL PORTER_API(GraphKernelNodeSetParams)(PORTER_NODE, const PORTER_API(KernelNodeParams)*);
PORTER_CALL PORTER_API(GraphMemcpyNodeSetParams)(PORTER_NODE, const PORTER_API(Memcpy3DParms)*);
PORTER_CALL PORTER_API(GraphMemcpyNodeSetParams1D)(
    PORTER_NODE, void* to, const void* from, size_t bytes, PORTER_API(MemcpyKind));
PORTER_CALL PORTER_API(GraphMemsetNodeSetParams)(PORTER_NODE, const PORTER_API(MemsetParams)*);
PORTER_CALL PORTER_API(GraphHostNodeSetParams)(PORTER_NODE, const PORTER_API(HostNodeParams)*);
PORTER_CALL PORTER_API(GraphKernelNodeGetParams)(PORTER_NODE, PORTER_API(KernelNodeParams)*);

PORTER_CALL PORTER_API(GraphInstantiateWithFlags)(
    PORTER_EXEC*, PORTER_GRAPH, unsigned long long flags PORTER_PICK(PORTER_DEFAULT(0), ));
PORTER_CALL PORTER_API(GraphLaunch)(PORTER_EXEC, PORTER_API(Stream_t));
PORTER_CALL PORTER_API(GraphUpload)(PORTER_EXEC, PORTER_API(Stream_t));
PORTER_CALL PORTER_API(GraphExecDestroy)(PORTER_EXEC);
PORTER_CALL PORTER_API(GraphExecKernelNodeSetParams)(
    PORTER_EXEC, PORTER_NODE, const PORTER_API(KernelNodeParams)*);
PORTER_CALL PORTER_API(GraphExecMemcpyNodeSetParams)(
    PORTER_EXEC, PORTER_NODE, const PORTER_API(Memcpy3DParms)*);
PORTER_CALL PORTER_API(GraphExecMemcpyNodeSetParams1D)(
    PORTER_EXEC, PORTER_NODE, void* to, const void* from, size_t bytes, PORTER_API(MemcpyKind));
PORTER_CALL PORTER_API(GraphExecMemsetNodeSetParams)(
    PORTER_EXEC, PORTER_NODE, const PORTER_API(MemsetParams)*);
PORTER_CALL PORTER_API(GraphExecHostNodeSetParams)(
    PORTER_EXEC, PORTER_NODE, const PORTER_API(HostNodeParams)*);
PORTER_CALL PORTER_API(GraphNodeSetEnabled)(PORTER_EXEC, PORTER_NODE, unsigned enabled);
PORTER_CALL PORTER_API(GraphNodeGetEnabled)(PORTER_EXEC, PORTER_NODE, unsigned* enabled);
PORTER_CALL PORTER_API(GraphInstantiate)(PORTER_EXEC*, PORTER_GRAPH, PORTER_NODE* failed, char* log, size_t);
PORTER_CALL PORTER_API(GraphExecUpdate)(
    PORTER_EXEC, PORTER_GRAPH, PORTER_NODE* failed, PORTER_API(GraphExecUpdateResult)*);

#undef PORTER_GRAPH
#undef PORTER_NODE
#undef PORTER_EXEC
#undef PORTER_NEW_NODE

// CUDA 12 changed these two signatures, and HIP kept the old ones.
#if defined(__cplusplus) && !defined(PORTER_DIALECT_HIP)
struct cudaGraphExecUpdateResultInfo {
    cudaGraphExecUpdateResult result;
    cudaGraphNode_t errorNode, errorFromNode;
};

inline cudaError_t cudaGraphInstantiate(
    cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags = 0) {
    return cudaGraphInstantiateWithFlags(exec, graph, flags);
}
inline cudaError_t cudaGraphExecUpdate(
    cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
    if (!info) return porter_runtime::report(cudaErrorInvalidValue);
    info->errorFromNode = nullptr;
    return cudaGraphExecUpdate(exec, graph, &info->errorNode, &info->result);
}

// CUDA 13 added data on edges to these two.
struct cudaGraphEdgeData;

inline cudaError_t cudaGraphAddDependencies(
    cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, const cudaGraphEdgeData*,
    size_t count) {
    return cudaGraphAddDependencies(graph, from, to, count);
}
inline cudaError_t cudaGraphGetEdges(
    cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData*, size_t* count) {
    return cudaGraphGetEdges(graph, from, to, count);
}
#endif
