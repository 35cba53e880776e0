#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Reduces the values that fall in each bin, a warp a bin, so that it needs no atomics.
// Fused on the input: plus nibble_swap of `side`.
// Fused on the result: fold, whiten, gray, fibonacci.
// Launch a grid of ceil_div(bins, 2), and blocks of 64.
void bin_totals_fibonacci_50_kernel(sycl::nd_item<3> item,
        int bins, int n, const int* bin_of, const unsigned* input,
        const unsigned* side, const unsigned* pad, unsigned* out) {
    const int lane = unsigned(item.get_local_id(2)) % 32;
    const int bin = (unsigned(item.get_global_id(2))) / 32;
    if (bin >= bins) return;  // the whole warp leaves together

    unsigned bin_xor = 0u;
    bool is_used = false;
    for (int i = lane; i < n; i += 32) {
        if (bin_of[i] != bin) continue;
        unsigned value = input[i];
        unsigned side_value = side[i];
        side_value = ((side_value & 0x0f0f0f0fu) << 4) | ((side_value >> 4) & 0x0f0f0f0fu);
        value += side_value;
        bin_xor ^= value;
        is_used = true;
    }
    for (int delta = 16; delta > 0; delta /= 2) {
        bin_xor ^= porter::shuffle_down(item.get_sub_group(), bin_xor, delta);
    }
    bin_xor = porter::shuffle(item.get_sub_group(), bin_xor, 0);
    if (!sycl::any_of_group(item.get_sub_group(), is_used)) bin_xor = 0u;
    if (lane == 0) {
        bin_xor = sycl::mul_hi(bin_xor, 0x9e3779b9u) ^ (bin_xor * 0x9e3779b9u);
        bin_xor ^= pad[bin];
        bin_xor = bin_xor ^ (bin_xor >> 1);
        bin_xor *= 2654435761u;
        out[bin] = bin_xor;
    }
}

void bin_totals_fibonacci_50(porter::Launch launch,
        int bins, int n, const int* bin_of, const unsigned* input,
        const unsigned* side, const unsigned* pad, unsigned* out) {
    launch.submit(porter::kernel(__func__, bins, n, bin_of, input, side, pad,
            out).needing(porter::warps), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
            bin_totals_fibonacci_50_kernel(item, bins, n, bin_of, input, side, pad, out);
        });
    });
}
