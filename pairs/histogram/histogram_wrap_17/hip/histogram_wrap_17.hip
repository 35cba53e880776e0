#include <hip/hip_runtime.h>
#include "porter_hip.h"

// Counts values by their remainder, in a shared histogram that each block then adds to the global
// one.
// Fused on the result: halve, minimum, wrap.
// Launch a grid of 2, and blocks of 64.
__global__ void histogram_wrap_17(
    const int* __restrict__ input, const int* __restrict__ upper,
    unsigned* __restrict__ counts, int* __restrict__ saved, int n, int period) {
  const int BINS = 61;
  const int COPIES = 4;
  __shared__ unsigned block_counts[COPIES * BINS];  // several copies spread the contention
  for (int bin = threadIdx.x; bin < COPIES * BINS; bin += blockDim.x) block_counts[bin] = 0;
  __syncthreads();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int value = input[i];
    value = (value + (value > 0)) / 2;
    saved[i] = value;  // for a later pass
    value = min(value, upper[i]);
    value = (value % period + period) % period;
    const int bin = abs(value) % BINS;
    atomicAdd(&block_counts[threadIdx.x % COPIES * BINS + bin], 1u);
  }
  __syncthreads();

  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
    unsigned found = 0;
    for (int copy = 0; copy < COPIES; ++copy) found += block_counts[copy * BINS + bin];
    atomicAdd(&counts[bin], found);
  }
}
