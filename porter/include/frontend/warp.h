// Barriers, and the functions by which the lanes of a warp exchange values.
#pragma once

__device__ void __syncthreads();
__device__ int __syncthreads_count(int predicate);
__device__ int __syncthreads_and(int predicate);
__device__ int __syncthreads_or(int predicate);

// By linear thread id: the place in the warp and in the block, and the block's size.
__device__ unsigned __porter_lane();
__device__ unsigned __porter_thread_rank();
__device__ unsigned __porter_thread_count();

__device__ void __syncwarp(unsigned mask = 0xffffffffu);
__device__ unsigned __activemask();

__device__ unsigned __ballot_sync(unsigned mask, int predicate);
__device__ int __any_sync(unsigned mask, int predicate);
__device__ int __all_sync(unsigned mask, int predicate);

__device__ inline int __uni_sync(unsigned mask, int predicate) {
    int some = __any_sync(mask, predicate);
    return some == __all_sync(mask, predicate);
}

#define PORTER_EXCHANGES(T)                                                             \
    __device__ T __shfl_sync(unsigned mask, T value, int source, int width = 32);       \
    __device__ T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = 32);   \
    __device__ T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = 32); \
    __device__ T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32);     \
    __device__ unsigned __match_any_sync(unsigned mask, T value);                       \
    __device__ inline unsigned __match_all_sync(unsigned mask, T value, int* agreed) {  \
        unsigned alike = __match_any_sync(mask, value);                                 \
        *agreed = alike == __ballot_sync(mask, 1);                                      \
        return *agreed ? mask : 0;                                                      \
    }
PORTER_EXCHANGES(int)
PORTER_EXCHANGES(unsigned)
PORTER_EXCHANGES(long)
PORTER_EXCHANGES(unsigned long)
PORTER_EXCHANGES(long long)
PORTER_EXCHANGES(unsigned long long)
PORTER_EXCHANGES(float)
PORTER_EXCHANGES(double)
#undef PORTER_EXCHANGES

__device__ int __reduce_add_sync(unsigned mask, int value);
__device__ int __reduce_min_sync(unsigned mask, int value);
__device__ int __reduce_max_sync(unsigned mask, int value);
__device__ unsigned __reduce_add_sync(unsigned mask, unsigned value);
__device__ unsigned __reduce_min_sync(unsigned mask, unsigned value);
__device__ unsigned __reduce_max_sync(unsigned mask, unsigned value);
__device__ unsigned __reduce_and_sync(unsigned mask, unsigned value);
__device__ unsigned __reduce_or_sync(unsigned mask, unsigned value);
__device__ unsigned __reduce_xor_sync(unsigned mask, unsigned value);

// The forms from before CUDA 9 act on the lanes that are there. They are templates, so that a program may
// define its own, as it can under an nvcc that no longer has them.
#define PORTER_WITHOUT_MASK(name, Operand)                         \
    template <class T>                                             \
    __device__ auto name(T value, Operand operand, int width = 32) \
        -> decltype(name##_sync(0u, value, operand, width)) {      \
        return name##_sync(0u, value, operand, width);             \
    }
PORTER_WITHOUT_MASK(__shfl, int)
PORTER_WITHOUT_MASK(__shfl_up, unsigned)
PORTER_WITHOUT_MASK(__shfl_down, unsigned)
PORTER_WITHOUT_MASK(__shfl_xor, int)
#undef PORTER_WITHOUT_MASK

template <class = void> __device__ unsigned __ballot(int vote) { return __ballot_sync(__activemask(), vote); }
template <class = void> __device__ int __any(int vote) { return __any_sync(__activemask(), vote); }
template <class = void> __device__ int __all(int vote) { return __all_sync(__activemask(), vote); }
