// Computes an inclusive scan of each block's part of an array.
// Fused on the input: flip, distance.
// Fused on the result: plus average of `side`, divide.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
__global__ void block_scan_divide_13(
    int n, int unit, const int* input, const unsigned char* negate,
    const int* target, const int* side, const int* partner, const int* divisor,
    int* result) {
  constexpr int BLOCK = 64;
  const int tid = threadIdx.x;
  const int i = blockIdx.x * BLOCK + tid;

  int running_min = INT_MAX;
  if (i < n) {
    running_min = input[i];
    running_min = negate[i] ? -running_min : running_min;
    running_min = abs(running_min - target[i]);
  }

  __shared__ int prefixes[BLOCK];
  for (int reach = 1; reach < BLOCK; reach *= 2) {
    prefixes[tid] = running_min;
    __syncthreads();
    if (tid >= reach) running_min = min(running_min, prefixes[tid - reach]);
    __syncthreads();
  }

  if (i < n) {
    running_min /= unit;
    int side_value = side[i];
    side_value = __hadd(side_value, partner[i]);
    running_min += side_value;
    running_min /= divisor[i];
    result[i] = running_min;
  }
}
