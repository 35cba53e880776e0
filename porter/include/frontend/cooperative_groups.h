// Cooperative groups in plain CUDA, so that they are translated like the user's code.
//
// No group stores its rank: what it holds is the same in all threads where that is possible, which keeps
// loops over `size()` uniform.
#pragma once
#pragma clang system_header
#define _COOPERATIVE_GROUPS_H_

// No target has it, so it is refused.
__device__ void __porter_sync_grid();

namespace cooperative_groups {
namespace details {

__device__ inline unsigned rank_among(unsigned lanes) {
    unsigned below = (1u << __porter_lane()) - 1;
    return __popc(lanes & below);
}

__device__ inline unsigned tile_lanes(unsigned size) {
    unsigned first = __porter_lane() / size * size;
    return 0xffffffffu >> (32 - size) << first;
}

// The lanes of the caller's tile, and a set of them as a set of ranks.
template <unsigned Size> struct Tile {
    __device__ static unsigned lanes() { return tile_lanes(Size); }
    __device__ static unsigned ranks(unsigned chosen) { return chosen >> __porter_lane() / Size * Size; }
};
template <> struct Tile<32> {
    __device__ static unsigned lanes() { return 0xffffffffu; }
    __device__ static unsigned ranks(unsigned chosen) { return chosen; }
};

__device__ inline unsigned lane_of_rank(unsigned lanes, unsigned rank) {
    for (; rank > 0; rank--) lanes &= lanes - 1;
    return __ffs(lanes) - 1;
}

// Turns a set of lanes into the set of their ranks.
__device__ inline unsigned ranks_of(unsigned chosen, unsigned lanes) {
    unsigned ranks = 0;
    for (unsigned bit = 1; lanes != 0; lanes &= lanes - 1, bit <<= 1)
        if (chosen & lanes & -lanes) ranks |= bit;
    return ranks;
}

// The `size` lanes that share a part with this one, when `lanes` is cut into such parts.
__device__ inline unsigned part_of(unsigned lanes, unsigned size) {
    unsigned own = rank_among(lanes) / size, part = 0;
    for (unsigned rank = 0; lanes != 0; lanes &= lanes - 1, rank++)
        if (rank / size == own) part |= lanes & -lanes;
    return part;
}

// Ports ignore the mask of a shuffle or of __syncwarp, since all lanes arrive together.
constexpr unsigned whichever_lanes = 0;

// Numbers go through the warp's own shuffles, and anything else word by word.
template <class T> struct Shuffles {
    __device__ static T shuffle(T value, unsigned source, unsigned width) {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof(T));
        for (unsigned i = 0; i < (sizeof(T) + 3) / 4; i++)
            words[i] = __shfl_sync(whichever_lanes, words[i], source, width);
        __builtin_memcpy(&value, words, sizeof(T));
        return value;
    }
    __device__ static T shuffle_up(T value, unsigned by, unsigned width) {
        unsigned rank = __porter_lane() % width;
        return shuffle(value, by <= rank ? rank - by : rank, width);
    }
    __device__ static T shuffle_down(T value, unsigned by, unsigned width) {
        unsigned rank = __porter_lane() % width;
        return shuffle(value, by < width - rank ? rank + by : rank, width);
    }
    __device__ static T shuffle_xor(T value, unsigned bits, unsigned width) {
        return shuffle(value, __porter_lane() ^ (bits < width ? bits : 0), width);
    }
};

#define PORTER_SHUFFLE(T, name, function)                                 \
    __device__ static T name(T value, unsigned operand, unsigned width) { \
        return function(whichever_lanes, value, operand, width);          \
    }
#define PORTER_SHUFFLES(T)                                \
    template <> struct Shuffles<T> {                      \
        PORTER_SHUFFLE(T, shuffle, __shfl_sync)           \
        PORTER_SHUFFLE(T, shuffle_up, __shfl_up_sync)     \
        PORTER_SHUFFLE(T, shuffle_down, __shfl_down_sync) \
        PORTER_SHUFFLE(T, shuffle_xor, __shfl_xor_sync)   \
    };
PORTER_SHUFFLES(bool)
PORTER_SHUFFLES(int)
PORTER_SHUFFLES(unsigned)
PORTER_SHUFFLES(long)
PORTER_SHUFFLES(unsigned long)
PORTER_SHUFFLES(long long)
PORTER_SHUFFLES(unsigned long long)
PORTER_SHUFFLES(float)
PORTER_SHUFFLES(double)
#undef PORTER_SHUFFLES
#undef PORTER_SHUFFLE

}  // namespace details

// A block, or some lanes of a warp, chosen at run time.
struct thread_group {
    unsigned width;  // of a tile; 0 for the block, and 32 for any other set of lanes
    unsigned lanes;  // in a set that is no tile, else 0

    __device__ unsigned num_threads() const {
        if (lanes) return __popc(lanes);
        return width ? width : __porter_thread_count();
    }
    __device__ unsigned size() const { return num_threads(); }
    __device__ unsigned thread_rank() const {
        return lanes ? details::rank_among(lanes) : __porter_thread_rank() % size();
    }
    __device__ void sync() const {
        if (width == 0) __syncthreads();
        else __syncwarp(details::whichever_lanes);
    }
};

struct thread_block {
    __device__ static void sync() { __syncthreads(); }
    __device__ static unsigned size() { return __porter_thread_count(); }
    __device__ static unsigned num_threads() { return __porter_thread_count(); }
    __device__ static unsigned thread_rank() { return __porter_thread_rank(); }
    __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    __device__ static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    __device__ static dim3 dim_threads() { return group_dim(); }
    __device__ operator thread_group() const { return {0, 0}; }
};

struct grid_group {
    __device__ static bool is_valid() { return true; }
    __device__ static void sync() { __porter_sync_grid(); }
    __device__ static unsigned long long num_blocks() {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    __device__ static unsigned long long num_threads() { return num_blocks() * __porter_thread_count(); }
    __device__ static unsigned long long size() { return num_threads(); }
    __device__ static unsigned long long block_rank() {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    __device__ static unsigned long long thread_rank() {
        return block_rank() * __porter_thread_count() + __porter_thread_rank();
    }
    __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    __device__ static dim3 group_dim() { return dim_blocks(); }
    __device__ static dim3 block_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ static dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
    __device__ static dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }
};

struct coalesced_group {
    unsigned lanes, index, siblings;

    __device__ unsigned size() const { return __popc(lanes); }
    __device__ unsigned num_threads() const { return __popc(lanes); }
    __device__ unsigned thread_rank() const { return details::rank_among(lanes); }
    __device__ unsigned meta_group_rank() const { return index; }
    __device__ unsigned meta_group_size() const { return siblings; }
    __device__ void sync() const { __syncwarp(lanes); }
    __device__ operator thread_group() const { return {32, lanes}; }

    template <class T> __device__ T shfl(T value, unsigned rank) const {
        return details::Shuffles<T>::shuffle(value, details::lane_of_rank(lanes, rank % size()), 32);
    }
    template <class T> __device__ T shfl_up(T value, unsigned by) const {
        unsigned rank = thread_rank();
        return shfl(value, by <= rank ? rank - by : rank);
    }
    template <class T> __device__ T shfl_down(T value, unsigned by) const {
        unsigned rank = thread_rank();
        return shfl(value, by < size() - rank ? rank + by : rank);
    }

    __device__ int any(int predicate) const { return __any_sync(lanes, predicate); }
    __device__ int all(int predicate) const { return __all_sync(lanes, predicate); }
    __device__ unsigned ballot(int predicate) const {
        return details::ranks_of(__ballot_sync(lanes, predicate), lanes);
    }
    template <class T> __device__ unsigned match_any(T value) const {
        return details::ranks_of(__match_any_sync(lanes, value), lanes);
    }
    template <class T> __device__ unsigned match_all(T value, int& agreed) const {
        return details::ranks_of(__match_all_sync(lanes, value, &agreed), lanes);
    }
};

template <unsigned Size, class Parent = void> struct thread_block_tile;

template <unsigned Size> struct thread_block_tile<Size, void> {
    static_assert(Size > 0 && Size <= 32 && (Size & (Size - 1)) == 0,
                  "porter translates tiles of 1, 2, 4, 8, 16 and 32 threads");
    unsigned parent_size;

    __device__ static constexpr unsigned size() { return Size; }
    __device__ static constexpr unsigned num_threads() { return Size; }
    __device__ static unsigned thread_rank() { return __porter_lane() % Size; }
    __device__ unsigned meta_group_rank() const { return __porter_thread_rank() % parent_size / Size; }
    __device__ unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
    __device__ static unsigned lanes() { return details::Tile<Size>::lanes(); }
    __device__ static void sync() { __syncwarp(lanes()); }
    __device__ operator thread_group() const { return {Size, 0}; }

    template <class T> __device__ static T shfl(T value, unsigned rank) {
        return details::Shuffles<T>::shuffle(value, rank, Size);
    }
    template <class T> __device__ static T shfl_up(T value, unsigned by) {
        return details::Shuffles<T>::shuffle_up(value, by, Size);
    }
    template <class T> __device__ static T shfl_down(T value, unsigned by) {
        return details::Shuffles<T>::shuffle_down(value, by, Size);
    }
    template <class T> __device__ static T shfl_xor(T value, unsigned bits) {
        return details::Shuffles<T>::shuffle_xor(value, bits, Size);
    }

    __device__ static int any(int predicate) { return __any_sync(lanes(), predicate); }
    __device__ static int all(int predicate) { return __all_sync(lanes(), predicate); }
    __device__ static unsigned ballot(int predicate) {
        return details::Tile<Size>::ranks(__ballot_sync(lanes(), predicate));
    }
    template <class T> __device__ static unsigned match_any(T value) {
        return details::Tile<Size>::ranks(__match_any_sync(lanes(), value));
    }
    template <class T> __device__ static unsigned match_all(T value, int& agreed) {
        return details::Tile<Size>::ranks(__match_all_sync(lanes(), value, &agreed));
    }
};

template <unsigned Size, class Parent> struct thread_block_tile : thread_block_tile<Size> {
    __device__ thread_block_tile(thread_block_tile<Size> tile) : thread_block_tile<Size>(tile) {}
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_block_tile<1> this_thread() { return {1}; }
__device__ inline coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size> tiled_partition(const Parent& parent) {
    return {parent.size()};
}
__device__ inline thread_group tiled_partition(const thread_block&, unsigned size) { return {size, 0}; }
__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
    if (parent.lanes) return {32, details::part_of(parent.lanes, size)};
    return {size, 0};
}
__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
    return {details::part_of(parent.lanes, size), parent.thread_rank() / size,
            (parent.size() + size - 1) / size};
}

namespace details {
__device__ inline unsigned lanes_of(const coalesced_group& group) { return group.lanes; }
template <unsigned Size> __device__ unsigned lanes_of(const thread_block_tile<Size>& tile) {
    return tile.lanes();
}
}  // namespace details

template <class Group> __device__ coalesced_group binary_partition(const Group& parent, bool side) {
    return {__match_any_sync(details::lanes_of(parent), int(side)), side, 2};
}

// The parts are numbered in the order of their first lanes.
template <class Group, class Label>
__device__ coalesced_group labeled_partition(const Group& parent, Label label) {
    unsigned lanes = __match_any_sync(details::lanes_of(parent), label);
    unsigned first = __ffs(lanes) - 1;
    unsigned firsts = __ballot_sync(details::lanes_of(parent), __porter_lane() == first);
    return {lanes, unsigned(__popc(firsts & ((1u << first) - 1))), unsigned(__popc(firsts))};
}

template <class Group> __device__ void sync(const Group& group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group& group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}
template <class Group> __device__ auto group_size(const Group& group) -> decltype(group.size()) {
    return group.size();
}

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> decltype(function(static_cast<Arguments&&>(arguments)...)) {
    decltype(function(static_cast<Arguments&&>(arguments)...)) result{};
    if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
    return group.shfl(result, 0);
}

}  // namespace cooperative_groups
