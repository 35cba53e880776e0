// Takes several steps of diffusion in shared memory. Tiles overlap, since each step spoils a cell
// at each end.
// Fused on the input: magnitude, gamma, lorentz.
// Fused on the result: plus compress of `side`, squared_error, gain, blend, accumulate.
// Launch a grid of ceil_div(n, 64 - 2 * 3), and blocks of 64.
__global__ void diffuse_blend_25(
    const float* __restrict__ input, const float* __restrict__ side,
    const float* __restrict__ expected, const float* __restrict__ gain,
    const float* __restrict__ previous, float* __restrict__ saved,
    float* __restrict__ dst, float exponent, float beta, int n) {
  const int BLOCK = 64;
  const int STEPS = 3;
  __shared__ float cells[BLOCK];
  const int tid = threadIdx.x;
  const int i = (int)blockIdx.x * (BLOCK - 2 * STEPS) + tid - STEPS;
  const bool is_inside = i >= 0 && i < n;

  float heat = 0.0f;
  if (is_inside) {
    heat = input[i];
    heat = fabsf(heat);
    heat = powf(heat + 0.125f, exponent);
    heat = 1.0f / (1.0f + heat * heat);
  }
  for (int step = 0; step < STEPS; ++step) {
    cells[tid] = heat;
    __syncthreads();
    if (is_inside && tid > 0 && tid < BLOCK - 1) {
      heat += (cells[tid - 1] - 2.0f * heat + cells[tid + 1]) / 5.0f;
    }
    __syncthreads();
  }
  if (is_inside && tid >= STEPS && tid < BLOCK - STEPS) {
    float side_value = side[i];
    side_value = copysignf(log1pf(fabsf(side_value)), side_value);
    heat += side_value;
    const float expected_value = expected[i];
    heat = 0.25f * (heat - expected_value) * (heat - expected_value);
    heat *= gain[i];
    saved[i] = heat;  // for a later pass
    const float previous_value = previous[i];
    heat = previous_value + 0.625f * (heat - previous_value);
    dst[i] = heat + beta * dst[i];
  }
}
