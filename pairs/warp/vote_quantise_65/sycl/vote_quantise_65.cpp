#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Packs the signs of each 32 values into a word, and gives each value the count of its word's set
// bits as a weight.
// Fused on the result: distance, shift, plus leaky_relu of `side`, gain, quantise, accumulate.
// Launch a grid of 2, and blocks of 96.
void vote_quantise_65_kernel(sycl::nd_item<3> item,
        unsigned* signs, int* dst, const int* input, const int* target,
        const int* side, const int* gain, int zero_point, int quantum, int n,
        int words) {
    const int lane = unsigned(item.get_local_id(2)) & 31;
    const int block_warps = unsigned(item.get_local_range(2)) / 32;
    for (int word = unsigned(item.get_group(2)) * block_warps + unsigned(item.get_local_id(2)) / 32; word < words; word += unsigned(item.get_group_range(2)) * block_warps) {
        const int i = word * 32 + lane;
        int value = i < n ? input[i] : 0;
        const unsigned votes = porter::ballot(item.get_sub_group(), value > 0);
        if (lane == 0) signs[word] = votes;
        const int leader = sycl::max(porter::ffs(votes) - 1, 0);
        value -= porter::shuffle(item.get_sub_group(), value, leader) / 2;  // relative to the first positive value
        if (i < n) {
            value = value * (int)int(sycl::popcount(votes)) / 16;
            value = sycl::abs(value - target[i]);
            value -= zero_point;
            int side_value = side[i];
            side_value = side_value < 0 ? side_value / 4 : side_value;
            value += side_value;
            value *= gain[i];
            value = value / quantum * quantum;
            dst[i] += value;
        }
    }
}

void vote_quantise_65(porter::Launch launch,
        unsigned* signs, int* dst, const int* input, const int* target,
        const int* side, const int* gain, int zero_point, int quantum, int n,
        int words) {
    launch.submit(porter::kernel(__func__, signs, dst, input, target, side, gain, zero_point, quantum, n,
            words).needing(porter::warps).at_most(96), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            vote_quantise_65_kernel(item, signs, dst, input, target, side, gain, zero_point, quantum, n, words);
        });
    });
}
