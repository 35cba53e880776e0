// Marks and ranges for a profiler: NVTX and ROCTX. With no profiler attached they do nothing.
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef PORTER_DIALECT_HIP

typedef uint64_t roctx_range_id_t;

static inline void roctxMarkA(const char* text) {}
static inline int roctxRangePushA(const char* text) { return 0; }
static inline int roctxRangePop(void) { return 0; }
static inline roctx_range_id_t roctxRangeStartA(const char* text) { return 0; }
static inline void roctxRangeStop(roctx_range_id_t range) {}

#define roctxMark(text) roctxMarkA(text)
#define roctxRangePush(text) roctxRangePushA(text)
#define roctxRangeStart(text) roctxRangeStartA(text)

#else

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

struct CUstream_st;
typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;

enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };

typedef struct nvtxEventAttributes_v2 {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
    } payload;
    int32_t messageType;
    union {
        const char* ascii;
        const wchar_t* unicode;
    } message;
} nvtxEventAttributes_t;

static inline void nvtxMarkA(const char* text) {}
static inline void nvtxMarkEx(const nvtxEventAttributes_t* mark) {}
static inline int nvtxRangePushA(const char* text) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline int nvtxRangePushEx(const nvtxEventAttributes_t* range) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline nvtxRangeId_t nvtxRangeStartA(const char* text) { return 0; }
static inline nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* range) { return 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t range) {}
static inline void nvtxNameOsThreadA(uint32_t thread, const char* name) {}
static inline void nvtxNameCategoryA(uint32_t category, const char* name) {}
static inline void nvtxNameCudaStreamA(struct CUstream_st* stream, const char* name) {}
static inline nvtxDomainHandle_t nvtxDomainCreateA(const char* name) { return NULL; }
static inline void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}
static inline int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
    return NVTX_NO_PUSH_POP_TRACKING;
}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameOsThread nvtxNameOsThreadA

#endif
