// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "histogram_wrap_17.kernels.h"
#include "histogram_wrap_17.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace histogram_wrap_17_kernels {

// Counts values by their remainder, in a shared histogram that each block then adds to the global
// one.
// Fused on the result: halve, minimum, wrap.
// Launch a grid of 2, and blocks of 64.
static inline void histogram_wrap_17_block(porter::Block block, const int* input, const int* upper,
                                           unsigned* counts, int* saved, int n, int period) {
    unsigned block_counts[244];  // several copies spread the contention
    const int BINS = 61;
    const int COPIES = 4;
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        for (int first_bin = 0; inside.keep_below(first_bin, COPIES * BINS); first_bin += block.size.x) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int bin = first_bin + x;
                block_counts[bin] = 0;
            }
        }
    }

    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        for (int first_i = block.index.x * block.size.x; inside.keep_below(first_i, n);
             first_i += block.grid.x * block.size.x) {
            for (int x = inside.begin; x < inside.end; x++) {
                int i = first_i + x;
                int value = input[i];
                value = (value + (value > 0)) / 2;
                saved[i] = value;  // for a later pass
                value = porter_min_int(value, upper[i]);
                value = (value % period + period) % period;
                const int bin = porter_abs_int(value) % BINS;
                porter_atomic_add_shared(&block_counts[(unsigned)x % COPIES * BINS + bin], 1u);
            }
        }
    }

    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        for (int first_bin = 0; inside.keep_below(first_bin, BINS); first_bin += block.size.x) {
            for (int x = inside.begin; x < inside.end; x++) {
                int bin = first_bin + x;
                unsigned found = 0;
                for (int copy = 0; copy < COPIES; ++copy) {
                    found += block_counts[copy * BINS + bin];
                }
                porter_atomic_add_global(&counts[bin], found);
            }
        }
    }
}

void histogram_wrap_17(const porter::Launch& launch, const int* input, const int* upper, unsigned* counts,
                       int* saved, int n, int period) {
    porter::run_grid<histogram_wrap_17_block>(launch, input, upper, counts, saved, n, period);
}

}  // namespace histogram_wrap_17_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"histogram_wrap_17", porter::by_addresses<::histogram_wrap_17_kernels::histogram_wrap_17>},
    {nullptr, nullptr},
};
