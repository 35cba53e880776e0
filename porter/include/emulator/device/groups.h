// Cooperative groups: the grid, the block, and the tiles and coalesced groups within it.
#pragma once
#include "integer_intrinsics.h"
#include "warp.h"

namespace porter_device {

constexpr unsigned most_threads = 1024;

// The threads of a group, as one of them sees it.
struct Members {
    enum class Span { wave, waves, block, grid } span;
    uint64_t lanes;  // if the span is one wave
    unsigned long long size, rank;
    unsigned index = 0, siblings = 1;  // among the parts of its parent

    static Members of_lanes(uint64_t lanes, unsigned index = 0, unsigned siblings = 1) {
        unsigned rank = __builtin_popcountll(lanes & low_bits(porter_engine::lane()));
        return {Span::wave, lanes, unsigned(__builtin_popcountll(lanes)), rank, index, siblings};
    }

    static Members of_block() {
        return {Span::block, 0, porter_engine::running.block_size, porter_engine::thread_rank()};
    }

    Members tile(unsigned width) const {
        if (width == 0 || (width & (width - 1))) porter_engine::fault("a tile's size is not a power of two");
        unsigned which = unsigned(rank / width), count = unsigned((size + width - 1) / width);
        if (width > porter_engine::wave_size()) {
            if (is_hip) porter_engine::fault("a tile is wider than the wavefront");
            return {Span::waves, 0, width, rank % width, which, count};
        }
        if (span != Span::wave) {
            uint64_t own = low_bits(width) << (porter_engine::lane() & ~(width - 1));
            return {Span::wave, own, width, rank % width, which, count};
        }
        unsigned first = which * width, last = lesser(first + width, unsigned(size)) - 1;
        return of_lanes(lanes & low_bits(lane_of(last) + 1) & ~low_bits(lane_of(first)), which, count);
    }

    unsigned lane_of(unsigned member) const {
        unsigned first = __builtin_ctzll(lanes);
        if (lanes >> first == low_bits(unsigned(size))) return first + member;
        return nth_set_bit(lanes, 64, 0, member + 1);
    }

    // Turns a set of lanes into a set of ranks.
    uint64_t ranks_of(uint64_t chosen) const {
        uint64_t ranks = 0, bit = 1;
        for (uint64_t rest = lanes; rest; rest &= rest - 1, bit <<= 1)
            ranks |= chosen & rest & -rest ? bit : 0;
        return ranks;
    }

    void sync() const {
        if (span == Span::wave) return void(porter_engine::meet(lanes, 0));
        if (span == Span::waves) return sync_waves();
        if (span == Span::grid && size > porter_engine::running.block_size)
            porter_engine::unsupported("synchronising a whole grid");
        porter_engine::barrier(false);
    }

    // The value that the member of rank `source` passes.
    template <class T> T fetch(T value, unsigned source) const {
        if (span == Span::wave) return porter_warp::from_lane(lanes, value, lane_of(source));
        static char offered[most_threads][sizeof(T)];
        unsigned own = porter_engine::thread_rank();
        memcpy(offered[own], static_cast<const void*>(&value), sizeof value);
        sync();
        memcpy(static_cast<void*>(&value), offered[own - rank + source], sizeof value);
        sync();
        return value;
    }

    uint64_t ballot(bool vote) const { return ranks_of(porter_engine::meet(lanes, vote).votes); }

    bool any(bool vote) const {
        if (span == Span::wave) return ballot(vote) != 0;
        for (unsigned step = 1; step < size; step *= 2) vote |= fetch(vote, unsigned(rank ^ step));
        return vote;
    }

    template <class T> uint64_t lanes_matching(T value) const {
        return porter_warp::lanes_like_mine(porter_engine::meet(lanes, porter_warp::bits_of(value)));
    }

private:
    // The engine has no barrier for part of a block, so each tile of each width counts its own arrivals.
    void sync_waves() const {
        static unsigned long long arrivals[2 * most_threads];
        auto& count = arrivals[porter_engine::thread_rank() - rank + size / 2];
        auto complete = (count++ / size + 1) * size;
        while (count < complete) porter_engine::pause();
    }
};

}  // namespace porter_device

namespace cooperative_groups {

class thread_group {
public:
    using Count = std::conditional_t<porter_device::is_hip, unsigned, unsigned long long>;

    explicit thread_group(const porter_device::Members& members) : porter_members(members) {}
    Count size() const { return Count(porter_members.size); }
    Count num_threads() const { return size(); }
    Count thread_rank() const { return Count(porter_members.rank); }
    void sync() const { porter_members.sync(); }
#ifdef PORTER_DIALECT_HIP
    bool is_valid() const { return true; }
#endif

    porter_device::Members porter_members;
};

class thread_block : public thread_group {
public:
    using thread_group::thread_group;
    static void sync() { __syncthreads(); }
    static unsigned size() { return porter_engine::running.block_size; }
    static unsigned num_threads() { return size(); }
    static unsigned thread_rank() { return porter_engine::thread_rank(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
#ifndef PORTER_DIALECT_HIP
    static dim3 dim_threads() { return blockDim; }
#endif
};

inline thread_block this_thread_block() { return thread_block(porter_device::Members::of_block()); }

class grid_group : public thread_group {
public:
    using thread_group::thread_group;
    bool is_valid() const { return true; }
    static dim3 group_dim() { return gridDim; }
#ifndef PORTER_DIALECT_HIP
    static dim3 dim_blocks() { return gridDim; }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
    Count num_blocks() const { return size() / thread_block::size(); }
    Count block_rank() const { return thread_rank() / thread_block::size(); }
#endif
};

inline grid_group this_grid() {
    uint64_t blocks = uint64_t(gridDim.x) * gridDim.y * gridDim.z, threads = thread_block::size();
    uint64_t block = (uint64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return grid_group({porter_device::Members::Span::grid, 0, blocks * threads,
                       block * threads + thread_block::thread_rank()});
}

namespace details {

// What tiles and coalesced groups share. Ranks stand in for lanes throughout.
class exchanging_group : public thread_group {
public:
    using thread_group::thread_group;
    unsigned size() const { return unsigned(porter_members.size); }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return unsigned(porter_members.rank); }
    unsigned meta_group_rank() const { return porter_members.index; }
    unsigned meta_group_size() const { return porter_members.siblings; }

    template <class T> T shfl(T value, unsigned source) const {
        return porter_members.fetch(value, source % size());
    }
    template <class T> T shfl_up(T value, unsigned delta) const {
        return porter_members.fetch(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T> T shfl_down(T value, unsigned delta) const {
        return porter_members.fetch(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }

    int any(int predicate) const { return porter_members.any(predicate); }
    int all(int predicate) const { return !any(!predicate); }
    porter_warp::Lanes ballot(int predicate) const {
        return porter_warp::Lanes(porter_members.ballot(predicate));
    }
    template <class T> porter_warp::Lanes match_any(T value) const {
        return porter_warp::Lanes(porter_members.ranks_of(porter_members.lanes_matching(value)));
    }
    template <class T> porter_warp::Lanes match_all(T value, int& agreed) const {
        porter_warp::Lanes alike = match_any(value);
        agreed = alike == porter_device::low_bits(size());
        return agreed ? alike : 0;
    }
};

}  // namespace details

class coalesced_group : public details::exchanging_group {
public:
    using exchanging_group::exchanging_group;
};

inline coalesced_group coalesced_threads() {
    return coalesced_group(porter_device::Members::of_lanes(porter_engine::converge(0).lanes));
}

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public details::exchanging_group {
    static_assert(Size && !(Size & (Size - 1)) && Size <= (porter_device::is_hip ? 64 : 1024),
                  "no such tile size");

public:
    using exchanging_group::exchanging_group;
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }

    // A source past the end of the tile gives the caller's own value.
    template <class T> T shfl_xor(T value, unsigned bits) const {
        return porter_members.fetch(value, thread_rank() ^ (bits < Size ? bits : 0));
    }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
    explicit thread_block_tile(const porter_device::Members& members) : thread_block_tile<Size>(members) {}
};

template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<Size, Parent>(parent.porter_members.tile(Size));
}
inline thread_group tiled_partition(const thread_group& parent, unsigned width) {
    return thread_group(parent.porter_members.tile(width));
}
inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned width) {
    return coalesced_group(parent.porter_members.tile(width));
}
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

inline coalesced_group binary_partition(const details::exchanging_group& parent, bool side) {
    return coalesced_group(
        porter_device::Members::of_lanes(parent.porter_members.lanes_matching(side), side, 2));
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }

#ifdef PORTER_DIALECT_HIP
using tiled_group = thread_group;
template <class Group> bool is_valid(const Group& group) { return group.is_valid(); }
#else
template <class Group> void synchronize(const Group& group) { group.sync(); }

// Groups are numbered in the order of their first members.
template <class Label> coalesced_group labeled_partition(const details::exchanging_group& parent,
                                                         Label label) {
    uint64_t lanes = parent.porter_members.lanes_matching(label);
    unsigned first = __builtin_ctzll(lanes);
    uint64_t leaders = porter_engine::meet(parent.porter_members.lanes, first == porter_engine::lane()).votes;
    unsigned index = __popcll(leaders & porter_device::low_bits(first));
    return coalesced_group(porter_device::Members::of_lanes(lanes, index, __popcll(leaders)));
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
    std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
    if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
    return group.shfl(result, 0);
}

// Older GPUs need this memory for tiles of several warps.
template <unsigned = 1024> struct block_tile_memory {
    char unused;
};
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads>&) {
    return this_thread_block();
}
#endif

}  // namespace cooperative_groups
