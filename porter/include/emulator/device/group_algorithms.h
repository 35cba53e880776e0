// CUDA's reductions, scans and copies over a cooperative group. HIP has none of them.
#pragma once
#include "groups.h"

namespace cooperative_groups {

#define PORTER_FUNCTOR(name, value)                    \
    template <class T> struct name {                   \
        T operator()(T a, T b) const { return value; } \
    };
PORTER_FUNCTOR(plus, a + b)
PORTER_FUNCTOR(less, b < a ? b : a)
PORTER_FUNCTOR(greater, a < b ? b : a)
PORTER_FUNCTOR(bit_and, (a & b))
PORTER_FUNCTOR(bit_or, a | b)
PORTER_FUNCTOR(bit_xor, a ^ b)
#undef PORTER_FUNCTOR

// Values are combined in the order that CUDA combines them, so that floating-point sums round alike.
template <class T, class Combine = plus<T>>
auto inclusive_scan(const details::exchanging_group& group, T value, Combine combine = {}) {
    std::decay_t<decltype(combine(value, value))> total = value;
    for (unsigned step = 1; step < group.size(); step *= 2) {
        auto earlier = group.shfl_up(total, step);
        if (step <= group.thread_rank()) total = combine(total, earlier);
    }
    return total;
}

template <class T, class Combine = plus<T>>
auto exclusive_scan(const details::exchanging_group& group, T value, Combine combine = {}) {
    auto earlier = group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? decltype(earlier){} : earlier;
}

template <class T, class Combine> auto reduce(const coalesced_group& group, T value, Combine combine) {
    return group.shfl(cooperative_groups::inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class T, class Combine>
auto reduce(const thread_block_tile<Size>& tile, T value, Combine combine) {
    std::decay_t<decltype(combine(value, value))> total = value;
    for (unsigned bit = Size / 2; bit > 0; bit /= 2) total = combine(total, tile.shfl_xor(total, bit));
    return total;
}

// Each thread copies its share at once, so the whole copy is complete when the group next waits.
template <class Group> void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
    size_t begin = bytes * group.thread_rank() / group.size(),
           end = bytes * (group.thread_rank() + 1) / group.size();
    memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
}
template <class Group, class T>
void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
    cooperative_groups::memcpy_async(group, to, from, porter_device::lesser(room, count) * sizeof(T));
}
template <class Group> void wait(const Group& group) { group.sync(); }
template <unsigned Stages, class Group> void wait_prior(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
