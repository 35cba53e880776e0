#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Compares each value with all 32 in its row, which the lanes pass round.
// Fused on the input: quantise.
// Fused on the result: distance, residual, clip, plus halve of `side`, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
void all_pairs_clip_10_kernel(sycl::nd_item<3> item,
        int rows, int quantum, int unit, int limit, const short* __restrict__ input,
        const short* __restrict__ target, const short* __restrict__ residual,
        const short* __restrict__ side, int* __restrict__ dst) {
    const int lane = unsigned(item.get_local_id(2)) % 32;
    const int row = (unsigned(item.get_global_id(2))) / 32;
    if (row >= rows) return;  // the whole warp leaves together

    int mine = input[row * 32 + lane];
    mine = mine / quantum * quantum;
    int sum = 0;
    for (int step = 0; step < 32; ++step) {
        const int theirs = porter::shuffle(item.get_sub_group(), mine, (lane + step) % 32);
        sum += sycl::max(theirs - mine, 0);
    }
    sum /= unit;
    sum = sycl::abs(sum - target[row * 32 + lane]);
    sum += residual[row * 32 + lane];
    sum = sycl::min(sycl::max(sum, -limit), limit);
    int side_value = side[row * 32 + lane];
    side_value = (side_value + (side_value > 0)) / 2;
    sum += side_value;
    dst[row * 32 + lane] += sum;
}

void all_pairs_clip_10(porter::Launch launch,
        int rows, int quantum, int unit, int limit, const short* __restrict__ input,
        const short* __restrict__ target, const short* __restrict__ residual,
        const short* __restrict__ side, int* __restrict__ dst) {
    launch.submit(porter::kernel(__func__, rows, quantum, unit, limit, input, target, residual, side,
            dst).needing(porter::warps), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            all_pairs_clip_10_kernel(item, rows, quantum, unit, limit, input, target, residual, side, dst);
        });
    });
}
