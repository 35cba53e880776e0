// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

namespace porter {

// A warp has 32 lanes on every device: a 64-lane wavefront holds two warps.
constexpr int warp_size = 32;

}  // namespace porter

#ifdef __HIPCC__

namespace porter {

// HIP's __popc returns unsigned, so a difference of two counts would wrap.
__device__ inline int popc(unsigned x) { return __popc(x); }

// Where this thread's warp starts in its wavefront: 0 or 32.
__device__ inline unsigned warp_base() { return __lane_id() & warp_size; }

__device__ inline unsigned warp_ballot(int predicate) { return unsigned(__ballot(predicate) >> warp_base()); }

__device__ inline unsigned ballot_sync(unsigned mask, int predicate) { return warp_ballot(predicate) & mask; }

}  // namespace porter

#endif  // __HIPCC__
