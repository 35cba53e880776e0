// Asynchronous copies into shared memory. A copy that is done at once keeps every promise of theirs.
#pragma once
#include "porter_cuda.h"

__device__ inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
    memcpy(to, from, bytes - zeros);
    memset((char*)to + bytes - zeros, 0, zeros);
}
__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
