__device__ __forceinline__ float bent_28(float x) {
  return x + 0.5f * x * x / (sqrtf(x * x + 1.0f) + 1.0f);
}

// Makes a histogram of each row, with bins between sorted edges, and scales it to a density.
// Fused on the result: decay, plus isru of `side`, mish, scale, bent.
// Launch a grid of rows, and blocks of 96.
__global__ void row_histogram_bent_28(
    float* __restrict__ dst, const float* __restrict__ input,
    const float* __restrict__ edges, const float* __restrict__ side, float scale,
    int cols) {
  const int BINS = 8;
  __shared__ int counts[BINS];
  const int row = blockIdx.x;
  if (threadIdx.x < BINS) counts[threadIdx.x] = 0;
  __syncthreads();

  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    const float value = input[row * cols + col];
    int low = 0, high = BINS - 1;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (value < edges[middle]) high = middle;
      else low = middle + 1;
    }
    atomicAdd(&counts[low], 1);
  }
  __syncthreads();

  const int bin = threadIdx.x;
  if (bin < BINS) {
    float density = (float)(counts[bin] * BINS) / cols;
    density = exp2f(-density);
    float side_value = side[row];
    side_value *= rsqrtf(1.0f + side_value * side_value);
    density += side_value;
    density *= tanhf(log1pf(expf(density)));
    density *= scale;
    density = bent_28(density);
    dst[row * BINS + bin] = density;
  }
}
