#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Scans each run of equal keys within a block's part of an array. The keys are sorted.
// Fused on the input: xorshift, odd_multiple.
// Fused on the result: rotate, fibonacci, byte_swap, crc.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
void segmented_scan_crc_46_kernel(sycl::nd_item<3> item, porter::Local values_memory, porter::Local segments_memory,
        unsigned* __restrict__ dst, const int* __restrict__ keys,
        const unsigned* __restrict__ input, const unsigned* __restrict__ multiplier,
        unsigned turn, int n) {
    constexpr int BLOCK = 64;
    auto& values = porter::local_as<unsigned[BLOCK]>(values_memory);
    auto& segments = porter::local_as<int[BLOCK]>(segments_memory);
    const int tid = item.get_local_id(2), i = item.get_group(2) * BLOCK + tid;

    unsigned running_min = UINT_MAX;
    segments[tid] = i < n ? keys[i] : -1;
    if (i < n) {
        running_min = input[i];
        running_min = running_min ^ (running_min << 13) ^ (running_min >> 17);
        running_min = running_min * (multiplier[i] | 1u);
    }
    for (int reach = 1; reach < BLOCK; reach <<= 1) {
        values[tid] = running_min;
        sycl::group_barrier(item.get_group());
        if (tid >= reach && segments[tid - reach] == segments[tid]) {
            running_min = sycl::min(running_min, values[tid - reach]);
        }
        sycl::group_barrier(item.get_group());
    }
    if (i < n) {
        running_min = (running_min << turn) | (running_min >> (32u - turn));
        running_min *= 2654435761u;
        running_min = porter::byte_perm(running_min, 0u, 0x0123);
        running_min = (running_min >> 1) ^ (running_min & 1u ? 0xedb88320u : 0u);
        dst[i] = running_min;
    }
}

void segmented_scan_crc_46(porter::Launch launch,
        unsigned* __restrict__ dst, const int* __restrict__ keys,
        const unsigned* __restrict__ input, const unsigned* __restrict__ multiplier,
        unsigned turn, int n) {
    launch.submit(porter::kernel(__func__, dst, keys, input, multiplier, turn, n), [&](sycl::handler& handler) {
        constexpr int BLOCK = 64;
        auto values_memory = porter::local_bytes(handler, sizeof(unsigned[BLOCK]));
        auto segments_memory = porter::local_bytes(handler, sizeof(int[BLOCK]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            segmented_scan_crc_46_kernel(item, values_memory, segments_memory, dst, keys, input, multiplier,
                    turn, n);
        });
    });
}
