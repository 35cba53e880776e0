// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

namespace porter {

template <bool Condition, class T> using only_if = typename std::enable_if<Condition, T>::type;

template <bool Condition, class Left, class Right>
using either = typename std::conditional<Condition, Left, Right>::type;

// The type in which CUDA's overloads of min and max compare two numbers.
template <class Left, class Right>
using compared_as =
    only_if<std::is_arithmetic<Left>::value && std::is_arithmetic<Right>::value,
            decltype(Left() + Right())>;

// A warp has 32 lanes on every device: a 64-lane wavefront holds two warps.
constexpr int warp_size = 32;

// CUDA's warp functions take and return small integers as int.
template <class T>
using promoted = either<std::is_integral<T>::value && sizeof(T) < sizeof(int), int, T>;

}  // namespace porter

// Lets a function or operator win over an equally good one of HIP's.
#ifdef __clang__
#define PORTER_PREFERRED __attribute__((enable_if(true, "")))
#else
#define PORTER_PREFERRED
#endif

// Without this overload, older HIP works in int on the host, and on the device mixes types in double.
#ifdef __HIPCC__
template <class Left, class Right>
PORTER_PREFERRED __host__ __device__ inline porter::compared_as<Left, Right> (max)(Left a, Right b) {
    const porter::compared_as<Left, Right> x = a, y = b;
    return x < y || x != x ? y : x;
}
#endif

#ifdef __HIPCC__

namespace porter {

// HIP's __popc returns unsigned, so a difference of two counts would wrap.
__device__ inline int popc(unsigned x) { return __popc(x); }

// HIP's __ffs returns unsigned, so `__ffs(x) - 1` would never be negative.
__device__ inline int ffs(int x) { return __ffs(x); }

__device__ inline unsigned lane_id() { return __lane_id() % warp_size; }

// Where this thread's warp starts in its wavefront: 0 or 32.
__device__ inline unsigned warp_base() { return __lane_id() & warp_size; }

__device__ inline unsigned warp_ballot(int predicate) { return unsigned(__ballot(predicate) >> warp_base()); }

__device__ inline unsigned ballot_sync(unsigned mask, int predicate) { return warp_ballot(predicate) & mask; }

// The value that `lane` of this warp holds, for any trivially copyable type.
template <class T> __device__ inline T read_lane(T value, unsigned lane) {
    static_assert(!std::is_empty<T>::value, "write unsigned(threadIdx.x): in ROCm 5 it is an empty object");
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (int& word : words) word = __shfl(word, int(warp_base() + lane));
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

template <class T> __device__ inline promoted<T> warp_shfl(T value, int source, int width = warp_size) {
    return read_lane(value, (lane_id() & ~(width - 1)) | (source & (width - 1)));
}

template <class T>
__device__ inline promoted<T> shfl_sync(unsigned /*mask*/, T value, int source, int width = warp_size) {
    return warp_shfl(value, source, width);
}

}  // namespace porter

#endif  // __HIPCC__
