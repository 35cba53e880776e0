// CUDA's 32-lane warps. A 64-lane wavefront holds two, and lanes and masks are relative to the caller's.
#pragma once
#include <hip/hip_runtime.h>
#include <type_traits>

#include "bits.h"

namespace porter {

// A warp has 32 lanes on every device: a 64-lane wavefront holds two warps.
constexpr int warp_size = 32;

__device__ inline unsigned lane_id() { return __lane_id() % warp_size; }

// Where this thread's warp starts in its wavefront: 0 or 32.
__device__ inline unsigned warp_base() { return __lane_id() & warp_size; }

__device__ inline unsigned rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned warp_id() { return rank_in_block() / warp_size; }

__device__ inline unsigned lanemask_eq() { return 1u << lane_id(); }

__device__ inline unsigned lanemask_lt() { return lanemask_eq() - 1; }

__device__ inline unsigned lanemask_le() { return lanemask_eq() | lanemask_lt(); }

__device__ inline unsigned lanemask_gt() { return ~lanemask_le(); }

__device__ inline unsigned lanemask_ge() { return ~lanemask_lt(); }

// A wavefront runs in lockstep, so all that is left to do is to order its memory accesses.
__device__ inline void syncwarp(unsigned /*mask*/ = ~0u) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__device__ inline unsigned warp_ballot(int predicate) { return unsigned(__ballot(predicate) >> warp_base()); }

__device__ inline int warp_any(int predicate) { return warp_ballot(predicate) != 0; }

__device__ inline int warp_all(int predicate) { return warp_ballot(!predicate) == 0; }

__device__ inline unsigned activemask() { return warp_ballot(1); }

__device__ inline unsigned ballot_sync(unsigned mask, int predicate) { return warp_ballot(predicate) & mask; }

__device__ inline int any_sync(unsigned mask, int predicate) { return ballot_sync(mask, predicate) != 0; }

__device__ inline int all_sync(unsigned mask, int predicate) { return ballot_sync(mask, !predicate) == 0; }

__device__ inline int uni_sync(unsigned mask, int predicate) {
    const unsigned agreed = ballot_sync(mask, predicate), present = ballot_sync(mask, 1);
    return agreed == 0 || agreed == present;
}

// The value that `lane` of this warp holds, for any trivially copyable type.
template <class T> __device__ inline T read_lane(T value, unsigned lane) {
    static_assert(!std::is_empty<T>::value, "write unsigned(threadIdx.x): in ROCm 5 it is an empty object");
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (int& word : words) word = __shfl(word, int(warp_base() + lane));
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

// CUDA's warp functions take and return small integers as int.
template <class T>
using promoted = either<std::is_integral<T>::value && sizeof(T) < sizeof(int), int, T>;

template <class T> __device__ inline promoted<T> warp_shfl(T value, int source, int width = warp_size) {
    return read_lane(value, (lane_id() & ~(width - 1)) | (source & (width - 1)));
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

// A lane may read from an earlier segment of `width` lanes, but not from a later one.
template <class T> __device__ inline promoted<T> warp_shfl_xor(T value, int flip, int width = warp_size) {
    const unsigned lane = lane_id(), source = (lane ^ flip) % warp_size;
    return read_lane(value, source > (lane | (width - 1)) ? lane : source);
}

template <class T>
__device__ inline promoted<T> shfl_sync(unsigned /*mask*/, T value, int source, int width = warp_size) {
    return warp_shfl(value, source, width);
}

template <class T>
__device__ inline promoted<T> shfl_up_sync(unsigned /*mask*/, T value, unsigned by, int width = warp_size) {
    return warp_shfl_up(value, by, width);
}

template <class T>
__device__ inline promoted<T> shfl_down_sync(unsigned /*mask*/, T value, unsigned by, int width = warp_size) {
    return warp_shfl_down(value, by, width);
}

template <class T>
__device__ inline promoted<T> shfl_xor_sync(unsigned /*mask*/, T value, int flip, int width = warp_size) {
    return warp_shfl_xor(value, flip, width);
}

// Takes one round for each distinct value in the warp. Values are compared by their bits.
template <class T> __device__ inline unsigned match_any_sync(unsigned mask, T value) {
    static_assert(sizeof(T) <= sizeof(uint64_t), "a match takes a number");
    static_assert(!std::is_empty<T>::value, "write unsigned(threadIdx.x): in ROCm 5 it is an empty object");
    uint64_t key = 0;
    __builtin_memcpy(&key, &value, sizeof(T));
    unsigned peers = 0;
    for (unsigned left = activemask(); left != 0;) {
        const bool same = key == read_lane(key, porter::ffs(left) - 1);
        const unsigned found = warp_ballot(same);
        peers = same ? found : peers;
        left &= ~found;
    }
    return peers & mask;
}

template <class T> __device__ inline unsigned match_all_sync(unsigned mask, T value, int* all_same) {
    const unsigned present = ballot_sync(mask, 1);
    *all_same = match_any_sync(mask, value) == present;
    return *all_same ? mask : 0;
}

template <class T, class Combine> __device__ inline T reduce_lanes(unsigned mask, T value, Combine combine) {
    unsigned left = ballot_sync(mask, 1);
    if (left == ~0u) {
        for (int flip = warp_size / 2; flip > 0; flip /= 2)
            value = combine(value, read_lane(value, lane_id() ^ flip));
        return value;
    }
    T total = read_lane(value, porter::ffs(left) - 1);
    while (left &= left - 1) total = combine(total, read_lane(value, porter::ffs(left) - 1));
    return total;
}

template <class T> __device__ inline promoted<T> reduce_add_sync(unsigned mask, T value) {
    return reduce_lanes<unsigned>(mask, value, [](unsigned a, unsigned b) { return a + b; });
}

template <class T> __device__ inline promoted<T> reduce_min_sync(unsigned mask, T value) {
    return reduce_lanes(mask, value, [](T a, T b) { return min_as(a, b); });
}

template <class T> __device__ inline promoted<T> reduce_max_sync(unsigned mask, T value) {
    return reduce_lanes(mask, value, [](T a, T b) { return max_as(a, b); });
}

__device__ inline unsigned reduce_and_sync(unsigned mask, unsigned value) {
    return reduce_lanes(mask, value, [](unsigned a, unsigned b) { return a & b; });
}

__device__ inline unsigned reduce_or_sync(unsigned mask, unsigned value) {
    return reduce_lanes(mask, value, [](unsigned a, unsigned b) { return a | b; });
}

__device__ inline unsigned reduce_xor_sync(unsigned mask, unsigned value) {
    return reduce_lanes(mask, value, [](unsigned a, unsigned b) { return a ^ b; });
}

// s_sleep takes a constant, in units of 64 cycles. As in CUDA, the time is rough and at most about 1 ms.
__device__ inline void nanosleep(unsigned nanoseconds) {
    for (unsigned naps = min_as(nanoseconds, 1000000u) / 256 + 1; naps > 0; --naps)
        __builtin_amdgcn_s_sleep(6);
}

}  // namespace porter
