// Reductions over a tile or a coalesced group. Every member gets the result.
#pragma once
#pragma clang system_header
#include "scan.h"

namespace cooperative_groups {

template <unsigned Size, class T, class Combine>
__device__ auto reduce(const thread_block_tile<Size>& tile, T value, Combine combine) ->
    typename std::decay<decltype(combine(value, value))>::type {
    typename std::decay<decltype(combine(value, value))>::type total = value;
    for (unsigned bit = Size / 2; bit > 0; bit /= 2) total = combine(total, tile.shfl_xor(total, bit));
    return total;
}

template <class T, class Combine>
__device__ auto reduce(const coalesced_group& group, T value, Combine combine)
    -> decltype(cooperative_groups::inclusive_scan(group, value, combine)) {
    return group.shfl(cooperative_groups::inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
