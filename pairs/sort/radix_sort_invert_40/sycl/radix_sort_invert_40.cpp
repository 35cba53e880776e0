#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Sorts each group of 32 keys by their low bits, a bit a pass. A ballot gives each key its new
// place.
// Fused on the input: reverse, xor crc of `side`.
// Fused on the result: xor add of `extra`, invert.
// Launch a grid of groups, and blocks of 32.
void radix_sort_invert_40_kernel(sycl::nd_item<3> item, unsigned (&keys)[32],
        const unsigned* input, const unsigned* side, const unsigned* extra,
        const unsigned* addend, unsigned* output) {
    constexpr int BITS = 4;
    const int group = item.get_group(2), lane = item.get_local_id(2);
    const unsigned lanes_below = (1u << lane) - 1u;

    unsigned key = input[group * 32 + lane];
    key = porter::brev(key);
    unsigned side_value = side[group * 32 + lane];
    side_value = (side_value >> 1) ^ (side_value & 1u ? 0xedb88320u : 0u);
    key ^= side_value;
    for (int bit = 0; bit < BITS; ++bit) {
        const bool is_set = (key >> bit) & 1u;
        const unsigned ones = porter::ballot(item.get_sub_group(), is_set);
        const int ones_below = int(sycl::popcount(ones & lanes_below));
        keys[is_set ? 32 - int(sycl::popcount(ones)) + ones_below : lane - ones_below] = key;
        sycl::group_barrier(item.get_group());
        key = keys[lane];
        sycl::group_barrier(item.get_group());
    }
    unsigned extra_value = extra[lane];
    extra_value += addend[lane];
    key ^= extra_value;
    key = ~key;
    output[group * 32 + lane] = key;
}

void radix_sort_invert_40(porter::Launch launch,
        const unsigned* input, const unsigned* side, const unsigned* extra,
        const unsigned* addend, unsigned* output) {
    launch.submit(porter::kernel(__func__, input, side, extra, addend,
            output).needing(porter::warps), [&](sycl::handler& handler) {
        sycl::local_accessor<unsigned[32], 0> keys(handler);
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            radix_sort_invert_40_kernel(item, keys, input, side, extra, addend, output);
        });
    });
}
