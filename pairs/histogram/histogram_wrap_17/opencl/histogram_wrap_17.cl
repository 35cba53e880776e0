// OpenCL C 1.2. histogram_wrap_17.kernels.json describes each kernel's arguments.

// Counts values by their remainder, in a shared histogram that each block then adds to the global
// one.
// Fused on the result: halve, minimum, wrap.
// Launch a grid of 2, and blocks of 64.
kernel void histogram_wrap_17(global const int* restrict input, global const int* restrict upper,
                              global uint* counts, global int* saved, int n, int period) {
    const int BINS = 61;
    const int COPIES = 4;
    local uint block_counts[244];  // several copies spread the contention
    for (int bin = get_local_id(0); bin < COPIES * BINS; bin += get_local_size(0)) {
        block_counts[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        int value = input[i];
        value = (value + (value > 0)) / 2;
        saved[i] = value;  // for a later pass
        value = min(value, upper[i]);
        value = (value % period + period) % period;
        const int bin = (int)abs(value) % BINS;
        atomic_add(&block_counts[(uint)get_local_id(0) % COPIES * BINS + bin], 1u);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        uint found = 0;
        for (int copy = 0; copy < COPIES; ++copy) {
            found += block_counts[copy * BINS + bin];
        }
        atomic_add(&counts[bin], found);
    }
}
