#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Computes an inclusive scan of each block's part of an array.
// Fused on the input: flip, distance.
// Fused on the result: plus average of `side`, divide.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
void block_scan_divide_13_kernel(sycl::nd_item<3> item, porter::Local prefixes_memory,
    int n, int unit, const int* input, const unsigned char* negate,
    const int* target, const int* side, const int* partner, const int* divisor,
    int* result) {
  constexpr int BLOCK = 64;
  const int tid = item.get_local_id(2);
  const int i = item.get_group(2) * BLOCK + tid;

  int running_min = INT_MAX;
  if (i < n) {
    running_min = input[i];
    running_min = negate[i] ? -running_min : running_min;
    running_min = sycl::abs(running_min - target[i]);
  }

  auto& prefixes = porter::local_as<int[BLOCK]>(prefixes_memory);
  for (int reach = 1; reach < BLOCK; reach *= 2) {
    prefixes[tid] = running_min;
    sycl::group_barrier(item.get_group());
    if (tid >= reach) running_min = sycl::min(running_min, prefixes[tid - reach]);
    sycl::group_barrier(item.get_group());
  }

  if (i < n) {
    running_min /= unit;
    int side_value = side[i];
    side_value = porter::hadd(side_value, partner[i]);
    running_min += side_value;
    running_min /= divisor[i];
    result[i] = running_min;
  }
}

void block_scan_divide_13(porter::Launch launch,
    int n, int unit, const int* input, const unsigned char* negate,
    const int* target, const int* side, const int* partner, const int* divisor,
    int* result) {
  launch.submit(porter::kernel(__func__, n, unit, input, negate, target, side, partner, divisor,
      result), [&](sycl::handler& handler) {
    constexpr int BLOCK = 64;
    auto prefixes_memory = porter::local_bytes(handler, sizeof(int[BLOCK]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      block_scan_divide_13_kernel(item, prefixes_memory, n, unit, input, negate, target, side, partner,
          divisor, result);
    });
  });
}
