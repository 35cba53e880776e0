// The qualifiers that the compilers of CUDA and HIP build in.
#pragma once

#ifdef PORTER_REWRITING
// Each expands to itself: programs can test for it, and the rewriter still finds it.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __noinline__ __noinline__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#else
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#ifndef PORTER_DIALECT_HIP
#define __inline_hint__
#define __grid_constant__
#define __device_builtin__
#define __maxnreg__(registers)
#define __builtin_align__(bytes) __align__(bytes)
#endif
