// Metal 3.1, to be compiled with fast math off. histogram_wrap_17.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Counts values by their remainder, in a shared histogram that each block then adds to the global
// one.
// Fused on the result: halve, minimum, wrap.
// Launch a grid of 2, and blocks of 64.
kernel void histogram_wrap_17(
        device const int* input [[buffer(0)]],
        device const int* upper [[buffer(1)]],
        device uint* counts [[buffer(2)]],
        device int* saved [[buffer(3)]],
        constant int& n [[buffer(4)]],
        constant int& period [[buffer(5)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_size [[threads_per_threadgroup]]) {
    const int BINS = 61;
    const int COPIES = 4;
    threadgroup uint block_counts[244];  // several copies spread the contention
    for (int bin = local_id.x; bin < COPIES * BINS; bin += group_size.x) {
        block_counts[bin] = 0;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);

    for (int i = global_id.x; i < n; i += global_size.x) {
        int value = input[i];
        value = (value + (value > 0)) / 2;
        saved[i] = value;  // for a later pass
        value = min(value, upper[i]);
        value = (value % period + period) % period;
        const int bin = abs(value) % BINS;
        atomic_fetch_add_explicit((threadgroup atomic_uint*)&block_counts[local_id.x % COPIES * BINS + bin],
                                  1u, memory_order_relaxed);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);

    for (int bin = local_id.x; bin < BINS; bin += group_size.x) {
        uint found = 0;
        for (int copy = 0; copy < COPIES; ++copy) {
            found += block_counts[copy * BINS + bin];
        }
        atomic_fetch_add_explicit((device atomic_uint*)&counts[bin], found, memory_order_relaxed);
    }
}
