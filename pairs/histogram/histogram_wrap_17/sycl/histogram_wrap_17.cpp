#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Counts values by their remainder, in a shared histogram that each block then adds to the global
// one.
// Fused on the result: halve, minimum, wrap.
// Launch a grid of 2, and blocks of 64.
void histogram_wrap_17_kernel(sycl::nd_item<3> item, porter::Local block_counts_memory,
    const int* __restrict__ input, const int* __restrict__ upper,
    unsigned* __restrict__ counts, int* __restrict__ saved, int n, int period) {
  const int BINS = 61;
  const int COPIES = 4;
  auto& block_counts = porter::local_as<unsigned[COPIES * BINS]>(block_counts_memory);  // several copies spread the contention
  for (int bin = item.get_local_id(2); bin < COPIES * BINS; bin += unsigned(item.get_local_range(2))) block_counts[bin] = 0;
  sycl::group_barrier(item.get_group());

  for (int i = item.get_global_id(2); i < n; i += unsigned(item.get_global_range(2))) {
    int value = input[i];
    value = (value + (value > 0)) / 2;
    saved[i] = value;  // for a later pass
    value = sycl::min(value, upper[i]);
    value = (value % period + period) % period;
    const int bin = sycl::abs(value) % BINS;
    porter::atomic_add(&block_counts[unsigned(item.get_local_id(2)) % COPIES * BINS + bin], 1u);
  }
  sycl::group_barrier(item.get_group());

  for (int bin = item.get_local_id(2); bin < BINS; bin += unsigned(item.get_local_range(2))) {
    unsigned found = 0;
    for (int copy = 0; copy < COPIES; ++copy) found += block_counts[copy * BINS + bin];
    porter::atomic_add(&counts[bin], found);
  }
}

void histogram_wrap_17(porter::Launch launch,
    const int* __restrict__ input, const int* __restrict__ upper,
    unsigned* __restrict__ counts, int* __restrict__ saved, int n, int period) {
  launch.submit(porter::kernel(__func__, input, upper, counts, saved, n,
      period), [&](sycl::handler& handler) {
    const int BINS = 61;
    const int COPIES = 4;
    auto block_counts_memory = porter::local_bytes(handler, sizeof(unsigned[COPIES * BINS]));
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      histogram_wrap_17_kernel(item, block_counts_memory, input, upper, counts, saved, n, period);
    });
  });
}
