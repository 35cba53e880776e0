// CUDA's keywords, and its version. The front end defines nvcc's own macros.
#pragma once

#define CUDA_VERSION 12040
#define CUDART_VERSION 12040
#define __CUDACC_EXTENDED_LAMBDA__ 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
// clang knows the attribute `managed` only in HIP.
#define __managed__ __attribute__((device, annotate("managed")))
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

#define PORTER_ANYWHERE __host__ __device__
