// Takes differences between neighbours, which lanes pass to each other. Warps overlap by a lane at
// each end.
// Fused on the input: plus scale of `side`, mish.
// Fused on the result: arctan, snake.
// Launch a grid of 2, and blocks of 96.
__global__ void lane_differences_snake_54(
    const float* __restrict__ input, const float* __restrict__ side,
    float* __restrict__ result, int n, int pieces, float scale) {
  const int lane = threadIdx.x % 32;
  const int block_warps = blockDim.x / 32;
  for (int piece = blockIdx.x * block_warps + threadIdx.x / 32; piece < pieces; piece += gridDim.x * block_warps) {
    const int i = piece * 30 + lane - 1;
    float value = 0.0f;
    if (i >= 0 && i < n) {
      value = input[i];
      float side_value = side[i];
      side_value *= scale;
      value += side_value;
      value *= tanhf(log1pf(expf(value)));
    }
    const float before = __shfl_up_sync(0xffffffffu, value, 1);
    const float after = __shfl_down_sync(0xffffffffu, value, 1);
    if (lane > 0 && lane < 31 && i < n) {
      float change = fmaxf(before, after) - value;
      change = 0.63661977f * atanf(change);
      change = change + sinf(change) * sinf(change);
      result[i] = change;
    }
  }
}
