// The bfloat16 format.
#pragma once
#include <math.h>

#include "atomics.h"
#include "float16.h"
#ifndef PORTER_DIALECT_HIP
#include "half.h"  // as cuda_bf16.h does
#endif

#ifdef PORTER_DIALECT_HIP
#define PORTER_ONE __hip_bfloat16
#define PORTER_TWO __hip_bfloat162
#define PORTER_ONE_RAW __hip_bfloat16_raw
#define PORTER_TWO_RAW __hip_bfloat162_raw
#define PORTER_FEW_CONVERSIONS
#else
#define PORTER_ONE __nv_bfloat16
#define PORTER_TWO __nv_bfloat162
#define PORTER_ONE_RAW __nv_bfloat16_raw
#define PORTER_TWO_RAW __nv_bfloat162_raw
#endif
#define PORTER_FORMAT porter_device::Brain16
#define PORTER_ELEMENT porter_engine::Bfloat16Bits
#define PORTER_NAME(before, after) before##bfloat16##after
#include "float16_api.h"

#ifdef PORTER_DIALECT_HIP
PORTER_FALLBACK __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 a) { return {a, a}; }

#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#else
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

PORTER_FALLBACK __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#endif
