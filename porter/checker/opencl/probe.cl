// Writes what a port with sub-groups relies on: 32 lanes, and a branch that only one sub-group takes.
#ifdef SUBGROUPS
__attribute__((intel_reqd_sub_group_size(32)))
#endif
kernel void probe(global int* results) {
    local int shared[128];
    const int id = get_local_id(0);
    shared[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    int value = shared[127 - id];
    if (id / 32 == 1) {
#ifdef SUBGROUPS
        for (int step = 16; step > 0; step /= 2) value += intel_sub_group_shuffle_xor(value, step);
#else
        value = 0;
        for (int other = 32; other < 64; ++other) value += shared[127 - other];
#endif
    }
    results[id] = value;
}
