// IEEE half precision.
#pragma once
#include <math.h>

#include "atomics.h"
#include "float16.h"

#define PORTER_ONE __half
#define PORTER_TWO __half2
#define PORTER_ONE_RAW __half_raw
#define PORTER_TWO_RAW __half2_raw
#define PORTER_FORMAT porter_device::Binary16
#define PORTER_ELEMENT porter_engine::Float16Bits
#define PORTER_NAME(before, after) before##half##after
#include "float16_api.h"

using half = __half;
using half2 = __half2;

PORTER_FALLBACK __half2 __half2half2(__half a) { return {a, a}; }

#ifdef PORTER_DIALECT_HIP
// HIP has cache-hinted loads for these two types alone.
#define PORTER_HINTED_LOAD(name)                                            \
    PORTER_FALLBACK __half name(const __half* address) { return *address; } \
    PORTER_FALLBACK __half2 name(const __half2* address) { return *address; }
PORTER_HINTED_LOAD(__ldca)
PORTER_HINTED_LOAD(__ldcg)
PORTER_HINTED_LOAD(__ldcs)
#undef PORTER_HINTED_LOAD

PORTER_FALLBACK __half2 __hisinf2(__half2 a) { return {__hisinf(a.x), __hisinf(a.y)}; }

PORTER_FALLBACK float amd_mixed_dot(__half2 a, __half2 b, float sum, bool clamp) {
    sum += float(a.x) * float(b.x) + float(a.y) * float(b.y);
    return clamp ? porter_device::unit_clamp(sum) : sum;
}

#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#else
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif
