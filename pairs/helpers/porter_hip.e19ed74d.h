// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

namespace porter {

template <bool Condition, class Left, class Right>
using either = typename std::conditional<Condition, Left, Right>::type;

// A warp has 32 lanes on every device: a 64-lane wavefront holds two warps.
constexpr int warp_size = 32;

// CUDA's warp functions take and return small integers as int.
template <class T>
using promoted = either<std::is_integral<T>::value && sizeof(T) < sizeof(int), int, T>;

}  // namespace porter

#ifdef __HIPCC__

namespace porter {

__device__ inline unsigned lane_id() { return __lane_id() % warp_size; }

// Where this thread's warp starts in its wavefront: 0 or 32.
__device__ inline unsigned warp_base() { return __lane_id() & warp_size; }

// The value that `lane` of this warp holds, for any trivially copyable type.
template <class T> __device__ inline T read_lane(T value, unsigned lane) {
    static_assert(!std::is_empty<T>::value, "write unsigned(threadIdx.x): in ROCm 5 it is an empty object");
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (int& word : words) word = __shfl(word, int(warp_base() + lane));
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

template <class T>
__device__ inline promoted<T> warp_shfl_up(T value, unsigned delta, int width = warp_size) {
    const unsigned lane = lane_id(), step = delta % warp_size;
    return read_lane(value, (lane & (width - 1)) < step ? lane : lane - step);
}

template <class T>
__device__ inline promoted<T> warp_shfl_down(T value, unsigned delta, int width = warp_size) {
    const unsigned lane = lane_id(), source = lane + delta % warp_size;
    return read_lane(value, source > (lane | (width - 1)) ? lane : source);
}

template <class T>
__device__ inline promoted<T> shfl_up_sync(unsigned /*mask*/, T value, unsigned by, int width = warp_size) {
    return warp_shfl_up(value, by, width);
}

template <class T>
__device__ inline promoted<T> shfl_down_sync(unsigned /*mask*/, T value, unsigned by, int width = warp_size) {
    return warp_shfl_down(value, by, width);
}

}  // namespace porter

#endif  // __HIPCC__
