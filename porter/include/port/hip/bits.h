// Integer intrinsics that ROCm lacks, gets wrong, or gives another return type.
#pragma once
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

// Lets a function or operator win over an equally good one of HIP's.
#ifdef __clang__
#define PORTER_PREFERRED __attribute__((enable_if(true, "")))
#else
#define PORTER_PREFERRED
#endif

namespace porter {

template <bool Condition, class T> using only_if = typename std::enable_if<Condition, T>::type;

template <bool Condition, class Left, class Right>
using either = typename std::conditional<Condition, Left, Right>::type;

template <class T> using unsigned_of = typename std::make_unsigned<T>::type;

template <class To, class From> __host__ __device__ inline To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
    To to;
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

// HIP's __popc returns unsigned, so a difference of two counts would wrap.
__device__ inline int popc(unsigned x) { return __popc(x); }

__device__ inline int popcll(unsigned long long x) { return __popcll(x); }

// HIP's __ffs returns unsigned, so `__ffs(x) - 1` would never be negative.
__device__ inline int ffs(int x) { return __ffs(x); }

__device__ inline int ffsll(long long x) { return __ffsll(x); }

// HIP's __umul24 returns int, which would shift and widen with a sign.
__device__ inline unsigned umul24(unsigned a, unsigned b) { return __umul24(a, b); }

// Averages that don't overflow. Those of ROCm 5.2 are wrong.
__device__ inline int rhadd(int a, int b) { return int((int64_t(a) + b + 1) >> 1); }

__device__ inline unsigned uhadd(unsigned a, unsigned b) { return unsigned((uint64_t(a) + b) >> 1); }

__device__ inline unsigned urhadd(unsigned a, unsigned b) { return unsigned((uint64_t(a) + b + 1) >> 1); }

// The position of the offset-th set bit, counting up or down from `base`; all ones if there is none.
__device__ inline unsigned fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1) ? base : ~0u;
    const int step = offset > 0 ? 1 : -1;
    for (unsigned bit = base; bit < 32; bit += step)
        if ((mask >> bit & 1) && (offset -= step) == 0) return bit;
    return ~0u;
}

template <class T> __host__ __device__ inline T min_as(T a, T b) { return b < a ? b : a; }

template <class T> __host__ __device__ inline T max_as(T a, T b) { return a < b ? b : a; }

template <class T> __host__ __device__ inline T clamp(T x, T lowest, T highest) {
    return min_as(max_as(x, lowest), highest);
}

// The type in which CUDA's overloads of min and max compare two numbers.
template <class Left, class Right>
using compared_as =
    only_if<std::is_arithmetic<Left>::value && std::is_arithmetic<Right>::value,
            decltype(Left() + Right())>;

}  // namespace porter

// Without this overload, older HIP works in int on the host, and on the device mixes types in double.
#ifdef __HIPCC__
template <class Left, class Right>
PORTER_PREFERRED __host__ __device__ inline porter::compared_as<Left, Right> (min)(Left a, Right b) {
    const porter::compared_as<Left, Right> x = a, y = b;
    return y < x || x != x ? y : x;
}
#endif

// Without this overload, older HIP works in int on the host, and on the device mixes types in double.
#ifdef __HIPCC__
template <class Left, class Right>
PORTER_PREFERRED __host__ __device__ inline porter::compared_as<Left, Right> (max)(Left a, Right b) {
    const porter::compared_as<Left, Right> x = a, y = b;
    return x < y || x != x ? y : x;
}
#endif
