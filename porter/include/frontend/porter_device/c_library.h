// The part of the C library that device code may call.
#pragma once

extern "C" {
__device__ int printf(const char*, ...);
__device__ void* memcpy(void*, const void*, size_t);
__device__ void* memset(void*, int, size_t);
__device__ void* malloc(size_t);
__device__ void free(void*);
__device__ clock_t clock();
__device__ long long clock64();
__device__ void __assert_fail(const char* condition, const char* file, unsigned line, const char* function);
}

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
}  // namespace std
