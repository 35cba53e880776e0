#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

unsigned crc_43(unsigned x) {
  return (x >> 1) ^ (x & 1u ? 0xedb88320u : 0u);
}

inline unsigned combine_43(unsigned x, unsigned y) {
  return x ^ (y + 0x9e3779b9u + (x << 6) + (x >> 2));
}

// Reduces each short row with a group of lanes, so that a warp takes several rows.
// Fused on the input: xor crc of `side`, invert.
// Fused on the result: popcount, combine.
// Launch a grid of ceil_div(rows * 4, 64), and blocks of 64.
void group_reduce_combine_43_kernel(sycl::nd_item<3> item,
    int rows, int cols, const unsigned* input, const unsigned* side,
    const unsigned* digest, unsigned* dst) {
  const int GROUP = 4;
  const int BLOCK = 64;
  const int row = (unsigned(item.get_group(2)) * BLOCK + unsigned(item.get_local_id(2))) / GROUP, member = unsigned(item.get_local_id(2)) % GROUP;

  // Lanes past the last row stay, since all must take part in the shuffles.
  unsigned row_xor = 0u;
  for (int col = member; row < rows && col < cols; col += GROUP) {
    unsigned value = input[row * cols + col];
    unsigned side_value = side[row];
    side_value = crc_43(side_value);
    value ^= side_value;
    value = ~value;
    row_xor ^= value;
  }
  #pragma unroll
  for (int delta = GROUP / 2; delta > 0; delta /= 2) {
    row_xor ^= porter::shuffle_xor(item.get_sub_group(), row_xor, delta, GROUP);
  }
  if (member == 0 && row < rows) {
    row_xor += int(sycl::popcount(row_xor));
    row_xor = combine_43(row_xor, digest[row]);
    dst[row] = row_xor;
  }
}

void group_reduce_combine_43(porter::Launch launch,
    int rows, int cols, const unsigned* input, const unsigned* side,
    const unsigned* digest, unsigned* dst) {
  launch.submit(porter::kernel(__func__, rows, cols, input, side, digest,
      dst).needing(porter::warps).at_most(64), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      group_reduce_combine_43_kernel(item, rows, cols, input, side, digest, dst);
    });
  });
}
