// The type half and its functions.
#pragma once
#include "porter_cuda.h"

#define PORTER_ONE __half
#define PORTER_TWO __half2
#define PORTER_NAMED(before, after) before##half##after
#define PORTER_RAW(suffix) __half##suffix
#define PORTER_IS_OFF(suffix) (1 - __CUDA_NO_HALF##suffix - 1 != 0)
#include "porter_device/float16.h"

PORTER_ANYWHERE __half2 __half2half2(__half);

typedef __half half;
typedef __half2 half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half nv_half;
typedef __half2 nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_INF_FP16 __ushort_as_half((unsigned short)0x7C00U)
#define CUDART_NAN_FP16 __ushort_as_half((unsigned short)0x7FFFU)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half((unsigned short)0x0001U)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half((unsigned short)0x7BFFU)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half((unsigned short)0x8000U)
#define CUDART_ZERO_FP16 __ushort_as_half((unsigned short)0x0000U)
#define CUDART_ONE_FP16 __ushort_as_half((unsigned short)0x3C00U)
