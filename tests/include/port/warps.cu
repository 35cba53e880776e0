#include "probe.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

constexpr unsigned full = 0xffffffff;

__device__ void shuffles(Slot* slots, int thread) {
    const int lane = thread % 32, first = thread - lane;
    EXPECT(warpSize, 32);
    EXPECT(__shfl_sync(full, thread, 33), first + 1);
    EXPECT(__shfl_sync(full, thread, -1, 8), thread | 7);
    EXPECT(__shfl_up_sync(full, thread, 3, 16), lane % 16 < 3 ? thread : thread - 3);
    EXPECT(__shfl_down_sync(full, thread, 16), lane < 16 ? thread + 16 : thread);
    EXPECT(__shfl_xor_sync(full, thread, 8, 8), thread & ~8);
    for (int width = 1; width <= 32; width *= 2)
        for (int step = 0; step < 32; step += 3) {
            SHOW(__shfl_sync(full, thread * 0.1, step + lane, width));
            SHOW(__shfl_up_sync(full, -thread * (1ll << 33), step, width));
            SHOW(__shfl_down_sync(full, __float2half(thread), step, width));
            SHOW(__shfl_xor_sync(full, thread * 0.5f, step, width));
        }
    EXPECT(sizeof(__shfl_sync(full, short(thread), 0)), sizeof(int));
}

__device__ void votes(Slot* slots, int thread) {
    const int lane = thread % 32, value = int(scramble(thread) % 7) - 3;
    EXPECT(__ballot_sync(full, thread >= 36 && thread < 64), thread / 32 == 1 ? 0xfffffff0 : 0);
    EXPECT(__any_sync(full, thread == 40) != 0, thread / 32 == 1);
    EXPECT(__all_sync(full, thread != 40) != 0, thread / 32 != 1);
    EXPECT(__uni_sync(full, thread == 40) != 0, thread / 32 != 1);
    EXPECT(__match_any_sync(full, lane / 8), 0xffu << lane / 8 * 8);
    EXPECT(__reduce_add_sync(full, lane), 496);
    const unsigned masks[] = {full, 0xffu << lane / 8 * 8, 0x55555555u << lane % 2};
    for (unsigned mask : masks) {
        int same;
        SHOW(__ballot_sync(mask, value > 0));
        SHOW(__all_sync(mask, value > -3) != 0);
        SHOW(__match_any_sync(mask, value * 0.25));
        SHOW(__match_all_sync(mask, thread / 24, &same));
        SHOW(same != 0);
        SHOW(__reduce_add_sync(mask, value));
        SHOW(__reduce_min_sync(mask, value));
        SHOW(__reduce_max_sync(mask, unsigned(value)));
        SHOW(__reduce_and_sync(mask, thread));
        SHOW(__reduce_or_sync(mask, thread));
        SHOW(__reduce_xor_sync(mask, value));
    }
    __shared__ int passed[thread_count];
    passed[thread] = thread;
    __syncwarp();
    EXPECT(passed[thread ^ 31], thread ^ 31);
    if (thread % 3 == 0) SHOW(__activemask());
    __nanosleep(10);
}

template <class Group> __device__ void collectives(Slot* slots, const Group& group, int value) {
    SHOW(unsigned(group.thread_rank()));
    SHOW(unsigned(group.size()));
    SHOW(group.shfl(value, group.size() / 2));
    SHOW(group.shfl_up(value, 1));
    SHOW(group.shfl_down(value, 1));
    SHOW(group.ballot(value & 1));
    SHOW(group.any(value == 3) != 0);
    SHOW(group.all(value != 3) != 0);
    SHOW(group.match_any(value % 3));
    SHOW(cg::reduce(group, value, cg::plus<int>()));
    SHOW(cg::reduce(group, value, cg::less<int>()));
    SHOW(cg::reduce(group, value * 0.5f, cg::greater<float>()));
    SHOW(cg::reduce(group, value, cg::bit_xor<int>()));
    SHOW(cg::reduce(group, value, [](int a, int b) { return a | b; }));
    SHOW(cg::inclusive_scan(group, value));
    SHOW(cg::exclusive_scan(group, value, cg::plus<int>()));
    cg::sync(group);
}

__device__ int sum_through(cg::thread_group group, int* room, int value) {
    room[group.thread_rank()] = value;
    group.sync();
    int sum = 0;
    for (unsigned i = 0; i < group.size(); ++i) sum += room[i];
    group.sync();
    return sum;
}

__device__ void groups(Slot* slots, int thread) {
    const int value = int(scramble(thread) % 23);
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto quad = cg::tiled_partition<4>(warp);
    EXPECT(block.thread_rank(), thread);
    EXPECT(warp.meta_group_rank() * 10 + warp.meta_group_size(), thread / 32 * 10 + 3);
    EXPECT(quad.meta_group_rank() * 10 + quad.meta_group_size(), thread % 32 / 4 * 10 + 8);
    EXPECT(cg::reduce(warp, thread, cg::greater<int>()), thread | 31);
    EXPECT(cg::exclusive_scan(quad, 2), thread % 4 * 2);
    EXPECT(quad.shfl_xor(thread, 1), thread ^ 1);
    EXPECT(cg::this_grid().thread_rank(), thread);
    collectives(slots, warp, value);
    collectives(slots, quad, value);
    collectives(slots, cg::labeled_partition(warp, value % 3), value);
    collectives(slots, cg::binary_partition(warp, value > 9), value);
    if (value % 4 != 0) collectives(slots, cg::coalesced_threads(), value);
    __shared__ int room[thread_count], copy[thread_count];
    EXPECT(sum_through(block, room, 1), thread_count);
    EXPECT(sum_through(cg::tiled_partition(block, 8), room + thread / 8 * 8, thread % 8), 28);
    cg::memcpy_async(block, copy, room, sizeof room);
    cg::wait(block);
    EXPECT(copy[thread], thread % 8);
}

__device__ void probe(Slot* slots, int thread) {
    shuffles(slots, thread);
    votes(slots, thread);
    groups(slots, thread);
}
