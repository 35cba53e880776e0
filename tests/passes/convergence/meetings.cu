// Each kernel has one way in which threads part or meet. The test puts divergent_kernels.cuh before it.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

#define ARGUMENTS const unsigned *in, unsigned *out, unsigned n
#define OWN out[blockIdx.x * threads() + rank()]
constexpr unsigned ALL = 0xffffffffu;

__device__ unsigned block_sum(unsigned value) {
    __shared__ unsigned total;
    if (rank() == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, value);
    __syncthreads();
    value = total;
    __syncthreads();
    return value;
}

__global__ void early_return(ARGUMENTS) {
    __shared__ unsigned tile[128];
    unsigned t = rank();
    // The threads past the end have nothing to do.
    if (t >= n) return;
    unsigned sum = in[t];
    for (unsigned step = 1; step < n; step *= 2) {
        tile[t] = sum;
        __syncthreads();
        if (t >= step) sum += tile[t - step];
        __syncthreads();
    }
    OWN = sum + block_sum(sum) + __syncthreads_count(t & 1) + __syncthreads_and(t < n);
}

// The barrier waits for the threads that pass it by, until they exit.
__global__ void padding(ARGUMENTS) {
    __shared__ unsigned tile[128];
    tile[rank()] = 0;
    __syncthreads();
    if (rank() < n) {
        __syncthreads();
        OWN = tile[rank() + 20];
    } else {
        tile[rank()] = 7;
    }
}

__global__ void uneven_trips(ARGUMENTS) {
    for (unsigned i = rank(); i < 5 * n; i += threads()) OWN += block_sum(in[i]);
}

__global__ void idle_block(ARGUMENTS) {
    unsigned k = n * blockIdx.x;
    if (rank() >= k) return;
    for (; k != 1; k /= 2) OWN += block_sum(k + in[1000000 * (1 - blockIdx.x)]);
}

__global__ void shuffle_types(ARGUMENTS) {
    unsigned v = in[rank()];
    long long wide = __shfl_xor_sync(ALL, -(long long)v << 24, 5, 8);
    double real = __shfl_up_sync(ALL, v / 7.0, 3, 16);
    float single = __shfl_down_sync(ALL, v * 0.5f, 20);
    short narrow = __shfl_sync(ALL, (short)-v, -3, 4);
    OWN =
        (wide >> 20) + unsigned(real * 7000) + unsigned(single * 2) + narrow + __shfl_xor_sync(ALL, v, 8, 8);
}

__global__ void partial_masks(ARGUMENTS) {
    unsigned v = in[rank()], lanes = __ballot_sync(ALL, v % 3);
    if (v % 3) {
        int agreed;
        unsigned same = __match_all_sync(lanes, rank() / 48, &agreed) + agreed;
        same += __match_any_sync(lanes, (unsigned long long)(v % 2) << 40 | v % 5);
        OWN = same + __reduce_min_sync(lanes, 900 - (int)v) + __reduce_xor_sync(lanes, v) +
              __uni_sync(lanes, v > 9);
    }
}

__global__ void first_warp(ARGUMENTS) {
    unsigned v = in[rank()];
    if (rank() < 32) {
        for (int step = 16; step > 0; step /= 2) v += __shfl_down_sync(ALL, v, step);
    } else {
        v = __ballot_sync(__activemask(), v & 4);
    }
    OWN = v;
}

__global__ void work_queue(ARGUMENTS) {
    unsigned v = in[rank()], sum = 0;
    bool is_waiting = v % 4 == 0;
    while (unsigned queue = __ballot_sync(ALL, is_waiting)) {
        unsigned lane = __ffs(queue) - 1;
        sum = sum * 3 + __shfl_sync(ALL, v, lane);
        if (rank() % 32 == lane) is_waiting = false;
    }
    OWN = sum;
}

__device__ void last_steps(volatile unsigned* sums, unsigned t) {
    sums[t] += sums[t + 32];
    sums[t] += sums[t + 16];
    for (int step = 8; step > 0; step /= 2) sums[t] = sums[t] + sums[t + step];
}

__global__ void lockstep(ARGUMENTS) {
    __shared__ unsigned sums[128];
    sums[rank()] = in[rank()];
    __syncthreads();
    if (rank() < 32) last_steps(sums, rank());
    __syncthreads();
    OWN = sums[0];
}

__global__ void lockstep_scan(ARGUMENTS) {
    __shared__ volatile unsigned sums[256];
    unsigned own = 2 * rank() - rank() % 32 + 32;
    sums[own - 32] = 0;
    sums[own] = in[rank()];
    __syncwarp();
    for (unsigned step = 1; step < 32; step *= 2) {
        sums[own] += sums[own - step];
        __syncwarp();
    }
    OWN = sums[own];
}

struct Pair {
    unsigned key;
    float weight;
};

__device__ unsigned group_sum(cg::thread_group group, unsigned* cells, unsigned value) {
    unsigned own = group.thread_rank();
    for (unsigned step = group.size() / 2; step > 0; step /= 2) {
        cells[own] = value;
        group.sync();
        if (own < step) value += cells[own + step];
        group.sync();
    }
    return value;
}

__global__ void tiles(ARGUMENTS) {
    __shared__ unsigned cells[128];
    cg::thread_block block = cg::this_thread_block();
    auto sixteen = cg::tiled_partition<16>(block);
    auto four = cg::tiled_partition<4>(sixteen);
    unsigned v = in[cg::this_grid().thread_rank()];
    unsigned sum = cg::reduce(sixteen, v, cg::greater<unsigned>()) + cg::exclusive_scan(four, v);
    sum += four.shfl_up(Pair{v, 1.5f}, 1).key + four.meta_group_rank() * 10 + four.ballot(v & 1);
    OWN = sum + group_sum(cg::tiled_partition(block, 8), cells + rank() / 8 * 8, v);
}

__global__ void coalesced(ARGUMENTS) {
    unsigned v = in[rank()];
    if (v % 3 == 0) return;
    cg::coalesced_group here = cg::coalesced_threads();
    cg::coalesced_group side = cg::binary_partition(here, v & 1);
    OWN =
        here.shfl(v, 2) + here.size() * 100 + cg::reduce(side, v, cg::plus<unsigned>()) + side.thread_rank();
}

int main() {
    run("early_return", early_return, dim3(80));
    run("padding", padding, dim3(80));
    run("uneven_trips", uneven_trips, dim3(80));
    run("idle_block", idle_block, dim3(80));
    run("shuffle_types", shuffle_types, dim3(32, 2));
    run("shuffle_types", shuffle_types, dim3(5, 3, 3));
    run("partial_masks", partial_masks, dim3(80));
    run("first_warp", first_warp, dim3(16, 5));
    run("work_queue", work_queue, dim3(80));
    run("lockstep", lockstep, dim3(64));
    run("lockstep_scan", lockstep_scan, dim3(64));
    run("tiles", tiles, dim3(80));
    run("coalesced", coalesced, dim3(80));
}
