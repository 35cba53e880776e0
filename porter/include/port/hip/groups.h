// Cooperative groups within a block, on 32-lane warps. HIP's own follow the wavefront and lack much.
#pragma once
#include <hip/hip_runtime.h>
#include <type_traits>

#include "warp.h"

namespace porter {
namespace cg {

// A whole block, or some lanes of one warp.
class thread_group {
public:
    __device__ thread_group(unsigned rank, unsigned size, bool is_block)
        : rank_(rank), size_(size), is_block_(is_block) {}
    __device__ unsigned thread_rank() const { return rank_; }
    __device__ unsigned size() const { return size_; }
    __device__ unsigned num_threads() const { return size_; }
    __device__ void sync() const { is_block_ ? __syncthreads() : syncwarp(); }

private:
    unsigned rank_, size_;
    bool is_block_;
};

class thread_block : public thread_group {
public:
    __device__ thread_block() : thread_group(thread_rank(), size(), true) {}
    __device__ static unsigned thread_rank() { return rank_in_block(); }
    __device__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    __device__ static unsigned num_threads() { return size(); }
    __device__ static void sync() { __syncthreads(); }
    __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    __device__ static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    __device__ static dim3 group_dim() { return dim_threads(); }
};

__device__ inline thread_block this_thread_block() { return thread_block(); }

// Any set of lanes of one warp. Ranks, and the bits of a ballot, count its members only.
class coalesced_group : public thread_group {
public:
    __device__ explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
        : thread_group(popc(lanes & lanemask_lt()), popc(lanes), false),
          lanes_(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}
    __device__ unsigned lanes() const { return lanes_; }
    __device__ unsigned meta_group_rank() const { return meta_rank_; }
    __device__ unsigned meta_group_size() const { return meta_size_; }
    __device__ int any(int predicate) const { return any_sync(lanes_, predicate); }
    __device__ int all(int predicate) const { return all_sync(lanes_, predicate); }
    __device__ unsigned ballot(int predicate) const { return by_rank(warp_ballot(predicate)); }

    template <class T> __device__ T shfl(T value, unsigned rank) const {
        return read_lane(value, fns(lanes_, 0, rank % size() + 1));
    }
    template <class T> __device__ T shfl_up(T value, unsigned delta) const {
        return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
    }
    template <class T> __device__ T shfl_down(T value, unsigned delta) const {
        return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
    }
    template <class T> __device__ unsigned match_any(T value) const {
        return by_rank(match_any_sync(lanes_, value));
    }
    template <class T> __device__ unsigned match_all(T value, int& all_same) const {
        return by_rank(match_all_sync(lanes_, value, &all_same));
    }

private:
    __device__ unsigned by_rank(unsigned by_lane) const {
        unsigned packed = 0, rank = 0;
        for (unsigned left = lanes_; left != 0; left &= left - 1, ++rank)
            packed |= unsigned((by_lane & left & -left) != 0) << rank;
        return packed;
    }

    unsigned lanes_, meta_rank_, meta_size_;
};

__device__ inline coalesced_group coalesced_threads() { return coalesced_group(activemask()); }

template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {
    static_assert(Size >= 1 && Size <= warp_size && (Size & (Size - 1)) == 0,
                  "porter supports tiles of 1, 2, 4, 8, 16 or 32 threads");

public:
    __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : thread_group(thread_rank(), Size, false), meta_rank_(meta_rank), meta_size_(meta_size) {}
    template <class Other>
    __device__ thread_block_tile(const thread_block_tile<Size, Other>& tile)
        : thread_block_tile(tile.meta_group_rank(), tile.meta_group_size()) {}

    __device__ static unsigned thread_rank() { return lane_id() % Size; }
    __host__ __device__ static constexpr unsigned size() { return Size; }
    __host__ __device__ static constexpr unsigned num_threads() { return Size; }
    __device__ static void sync() { syncwarp(); }
    __device__ static unsigned lanes() { return ~0u >> (warp_size - Size) << first_lane(); }
    __device__ unsigned meta_group_rank() const { return meta_rank_; }
    __device__ unsigned meta_group_size() const { return meta_size_; }
    __device__ int any(int predicate) const { return any_sync(lanes(), predicate); }
    __device__ int all(int predicate) const { return all_sync(lanes(), predicate); }
    __device__ unsigned ballot(int predicate) const {
        return ballot_sync(lanes(), predicate) >> first_lane();
    }

    template <class T> __device__ T shfl(T value, int rank) const { return warp_shfl(value, rank, Size); }
    template <class T> __device__ T shfl_up(T value, unsigned delta) const {
        return warp_shfl_up(value, delta, Size);
    }
    template <class T> __device__ T shfl_down(T value, unsigned delta) const {
        return warp_shfl_down(value, delta, Size);
    }
    template <class T> __device__ T shfl_xor(T value, unsigned flip) const {
        return warp_shfl_xor(value, flip, Size);
    }
    template <class T> __device__ unsigned match_any(T value) const {
        return match_any_sync(lanes(), value) >> first_lane();
    }
    template <class T> __device__ unsigned match_all(T value, int& all_same) const {
        return match_all_sync(lanes(), value, &all_same) >> first_lane();
    }

private:
    __device__ static unsigned first_lane() { return lane_id() & ~(Size - 1); }

    unsigned meta_rank_, meta_size_;
};

__device__ inline thread_block_tile<1> this_thread() {
    return thread_block_tile<1>(thread_block::thread_rank(), thread_block::size());
}

template <unsigned Size, class Parent>
__device__ inline thread_block_tile<Size> tiled_partition(const Parent& parent) {
    return thread_block_tile<Size>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}

__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
    const unsigned rank = parent.thread_rank() % size, first = parent.thread_rank() - rank;
    return thread_group(rank, min_as(size, parent.size() - first), false);
}

__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
    const unsigned tile = parent.thread_rank() / size;
    return coalesced_group(match_any_sync(parent.lanes(), tile), tile, (parent.size() + size - 1) / size);
}

template <class Group, class Label>
__device__ inline coalesced_group labeled_partition(const Group& parent, Label label) {
    const unsigned peers = match_any_sync(parent.lanes(), label), first = peers & -peers;
    const unsigned leaders = ballot_sync(parent.lanes(), first == lanemask_eq());
    return coalesced_group(peers, popc(leaders & (first - 1)), popc(leaders));
}

template <class Group> __device__ inline coalesced_group binary_partition(const Group& parent, bool side) {
    const unsigned chosen = ballot_sync(parent.lanes(), side), others = ballot_sync(parent.lanes(), !side);
    return coalesced_group(side ? chosen : others, side, 2);
}

template <class Group> __device__ inline void sync(const Group& group) { group.sync(); }

template <class Group> __device__ inline void synchronize(const Group& group) { group.sync(); }

template <class Group> __device__ inline auto thread_rank(const Group& group) -> decltype(group.size()) {
    return group.thread_rank();
}

template <class Group> __device__ inline auto group_size(const Group& group) -> decltype(group.size()) {
    return group.size();
}

template <class T> struct plus {
    __device__ T operator()(T a, T b) const { return a + b; }
};

// Unlike std::less, this gives the lesser value.
template <class T> struct less {
    __device__ T operator()(T a, T b) const { return b < a ? b : a; }
};

// Unlike std::greater, this gives the greater value.
template <class T> struct greater {
    __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

template <class T> struct bit_and {
    __device__ T operator()(T a, T b) const { return a & b; }
};

template <class T> struct bit_or {
    __device__ T operator()(T a, T b) const { return a | b; }
};

template <class T> struct bit_xor {
    __device__ T operator()(T a, T b) const { return a ^ b; }
};

template <class T> using decayed = typename std::decay<T>::type;

template <unsigned Size, class Parent, class T, class Combine>
__device__ inline auto reduce(const thread_block_tile<Size, Parent>& tile, T value, Combine combine)
    -> decayed<decltype(combine(value, value))> {
    decayed<decltype(combine(value, value))> total = value;
    for (unsigned flip = Size / 2; flip > 0; flip /= 2) total = combine(total, tile.shfl_xor(total, flip));
    return total;
}

template <class T, class Combine>
__device__ inline auto reduce(const coalesced_group& group, T value, Combine combine)
    -> decayed<decltype(combine(value, value))> {
    return reduce_lanes<decayed<decltype(combine(value, value))>>(group.lanes(), value, combine);
}

template <class Group, class T, class Combine = plus<T>>
__device__ inline auto inclusive_scan(const Group& group, T value, Combine combine = Combine())
    -> decayed<decltype(combine(value, value))> {
    decayed<decltype(combine(value, value))> total = value;
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        auto earlier = group.shfl_up(total, delta);
        if (delta <= group.thread_rank()) total = combine(total, earlier);
    }
    return total;
}

template <class Group, class T, class Combine = plus<T>>
__device__ inline auto exclusive_scan(const Group& group, T value, Combine combine = Combine())
    -> decayed<decltype(combine(value, value))> {
    auto earlier = group.shfl_up(cg::inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? decltype(earlier){} : earlier;
}

template <class Group, class Function, class... Arguments>
__device__ inline void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

// The copy is done at once, so a wait has only to synchronise the group.
template <class Group>
__device__ inline void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
    for (size_t i = group.thread_rank(); i < bytes; i += group.size())
        static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
}

template <class Group, class T>
__device__ inline void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
    for (size_t i = group.thread_rank(); i < min_as(room, count); i += group.size()) to[i] = from[i];
}

template <class Group> __device__ inline void wait(const Group& group) { group.sync(); }

template <unsigned Stages, class Group> __device__ inline void wait_prior(const Group& group) {
    group.sync();
}

}  // namespace cg
}  // namespace porter
