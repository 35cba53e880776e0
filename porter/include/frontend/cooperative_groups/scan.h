// Scans over a tile or a coalesced group. Values combine in CUDA's order, so that sums round alike.
#pragma once
#pragma clang system_header
#include "../cooperative_groups.h"

namespace cooperative_groups {

#define PORTER_OPERATION(name, result)                             \
    template <class T> struct name {                               \
        __device__ T operator()(T a, T b) const { return result; } \
    };
PORTER_OPERATION(plus, a + b)
PORTER_OPERATION(less, b < a ? b : a)
PORTER_OPERATION(greater, a < b ? b : a)
PORTER_OPERATION(bit_and, (a & b))
PORTER_OPERATION(bit_or, a | b)
PORTER_OPERATION(bit_xor, a ^ b)
#undef PORTER_OPERATION

namespace details {
// A bound on the size that all threads share.
__device__ constexpr unsigned largest_size(const coalesced_group&) { return 32; }
template <unsigned Size> __device__ constexpr unsigned largest_size(const thread_block_tile<Size>&) {
    return Size;
}
}  // namespace details

template <class Group, class T, class Combine = plus<T>>
__device__ auto inclusive_scan(const Group& group, T value, Combine combine = {}) ->
    typename std::decay<decltype(combine(value, value))>::type {
    typename std::decay<decltype(combine(value, value))>::type total = value;
    for (unsigned step = 1; step < details::largest_size(group); step *= 2) {
        auto earlier = group.shfl_up(total, step);
        if (step <= group.thread_rank()) total = combine(total, earlier);
    }
    return total;
}

template <class Group, class T, class Combine = plus<T>>
__device__ auto exclusive_scan(const Group& group, T value, Combine combine = {})
    -> decltype(cooperative_groups::inclusive_scan(group, value, combine)) {
    auto earlier = group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? decltype(earlier){} : earlier;
}

}  // namespace cooperative_groups
