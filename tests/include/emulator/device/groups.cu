// Cooperative groups, and the builtins that HIP programs use in their place.
#include "expect.h"
#ifdef __HIPCC__
#include <hip/hip_cooperative_groups.h>
#else
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#endif
namespace cg = cooperative_groups;

__device__ int mirrored(cg::thread_group group, int* scratch, int value) {
    scratch[group.thread_rank()] = value;
    group.sync();
    int result = scratch[group.size() - 1 - group.thread_rank()];
    cg::sync(group);
    return result;
}

__global__ void tiles() {
    __shared__ int scratch[128];
    cg::thread_block block = cg::this_thread_block();
    int t = block.thread_rank();
    EXPECT(cg::this_grid().thread_rank() == blockIdx.x * 128 + t && cg::this_grid().size() == 256);
    EXPECT(mirrored(block, scratch, t) == 127 - t);
    EXPECT(mirrored(cg::tiled_partition(block, 4), scratch + t / 4 * 4, t) == (t ^ 3));

    auto warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(warp);
    EXPECT(warp.meta_group_rank() == t / 32 && tile.meta_group_rank() == t % 32 / 8 &&
           tile.meta_group_size() == 4);
    EXPECT(tile.shfl(t, 11) == t / 8 * 8 + 3 && tile.shfl_xor(t * 0.5, 1) == (t ^ 1) * 0.5);
    EXPECT(tile.shfl_up(t, 2) == (t % 8 < 2 ? t : t - 2) && tile.shfl_down(t, 2) == (t % 8 > 5 ? t : t + 2));
    EXPECT(tile.ballot(t % 4 == 0) == 0x11 && tile.any(t == 9) == (t / 8 == 1) &&
           tile.all(t != 9) == (t / 8 != 1));
    EXPECT(tile.match_any(t / 2) == 3u << (t & 6));

    auto side = cg::binary_partition(warp, t % 4 == 1);
    EXPECT(side.size() == (t % 4 == 1 ? 8 : 24) && side.shfl(t, 1) == t / 32 * 32 + (t % 4 == 1 ? 5 : 2));
    if (t % 2) {
        auto odd = cg::coalesced_threads();
        EXPECT(odd.size() == warpSize / 2 && odd.thread_rank() == t % warpSize / 2);
        EXPECT(odd.shfl_down(t, 1) == (t % warpSize == warpSize - 1 ? t : t + 2));
        EXPECT(cg::tiled_partition(odd, 4).shfl(t, 0) == t / 8 * 8 + 1);
    }
}

#ifdef __HIPCC__
__global__ void particular() {
    int t = threadIdx.x, lane = t % warpSize;
    EXPECT(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) == lane);
    EXPECT(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 1), t) == (t ^ 1) && __popcll(__lanemask_lt()) == lane);
    EXPECT(__builtin_amdgcn_ds_permute(4 * (lane + 1), lane) == (lane + warpSize - 1) % warpSize);
    if (lane >= 3) EXPECT(__builtin_amdgcn_readfirstlane(t) == t - lane + 3);
    EXPECT(__builtin_nontemporal_load(&t) == t && __hip_atomic_fetch_add(&t, 1, 0, 0) + 1 == t);
}
#else
__global__ void particular() {
    __shared__ int source[128], copy[128];
    auto block = cg::this_thread_block();
    int t = block.thread_rank(), lane = t % 32;
    auto warp = cg::tiled_partition<32>(block);
    EXPECT(cg::reduce(warp, lane, cg::plus<int>()) == 496 && reduce(warp, t, cg::greater<int>()) == (t | 31));
    EXPECT(cg::inclusive_scan(warp, 2) == 2 * lane + 2 && cg::exclusive_scan(warp, 2) == 2 * lane);
    auto third = cg::labeled_partition(warp, lane % 3);
    EXPECT(cg::reduce(third, 1, cg::plus<int>()) == (lane % 3 == 2 ? 10 : 11) &&
           third.meta_group_size() == 3);
    EXPECT(cg::invoke_one_broadcast(warp, [=] { return t; }) == t - lane);

    auto wide = cg::tiled_partition<64>(block);
    EXPECT(cg::reduce(wide, t, cg::less<int>()) == t / 64 * 64 && wide.any(t == 100) == (t >= 64));

    source[t] = t;
    block.sync();
    cg::memcpy_async(block, copy, source, sizeof copy);
    cg::wait(block);
    EXPECT(copy[127 - t] == 127 - t);
}
#endif

int main() {
    tiles<<<2, dim3(16, 8)>>>();
    particular<<<2, 128>>>();
    return finish();
}
