// The type bfloat16 and its functions.
#pragma once
#include "porter_cuda.h"
#include "cuda_fp16.h"

#define PORTER_ONE __nv_bfloat16
#define PORTER_TWO __nv_bfloat162
#define PORTER_NAMED(before, after) before##bfloat16##after
#define PORTER_RAW(suffix) __nv_bfloat16##suffix
#define PORTER_IS_OFF(suffix) (1 - __CUDA_NO_BFLOAT16##suffix - 1 != 0)
#include "porter_device/float16.h"

PORTER_ANYWHERE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16);

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16((unsigned short)0x7F80U)
#define CUDART_NAN_BF16 __ushort_as_bfloat16((unsigned short)0x7FFFU)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16((unsigned short)0x0001U)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16((unsigned short)0x7F7FU)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16((unsigned short)0x8000U)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16((unsigned short)0x0000U)
#define CUDART_ONE_BF16 __ushort_as_bfloat16((unsigned short)0x3F80U)
