__device__ unsigned crc_43(unsigned x) {
  return (x >> 1) ^ (x & 1u ? 0xedb88320u : 0u);
}

__device__ inline unsigned combine_43(unsigned x, unsigned y) {
  return x ^ (y + 0x9e3779b9u + (x << 6) + (x >> 2));
}

// Reduces each short row with a group of lanes, so that a warp takes several rows.
// Fused on the input: xor crc of `side`, invert.
// Fused on the result: popcount, combine.
// Launch a grid of ceil_div(rows * 4, 64), and blocks of 64.
__global__ void __launch_bounds__(64) group_reduce_combine_43(
    int rows, int cols, const unsigned* input, const unsigned* side,
    const unsigned* digest, unsigned* dst) {
  const int GROUP = 4;
  const int BLOCK = 64;
  const int row = (blockIdx.x * BLOCK + threadIdx.x) / GROUP, member = threadIdx.x % GROUP;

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
    row_xor ^= __shfl_xor_sync(0xffffffffu, row_xor, delta, GROUP);
  }
  if (member == 0 && row < rows) {
    row_xor += __popc(row_xor);
    row_xor = combine_43(row_xor, digest[row]);
    dst[row] = row_xor;
  }
}
