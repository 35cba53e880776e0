// OpenCL C 1.2. radix_sort_invert_40.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

static uint porter_thread_rank(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

static uint porter_ballot(uint lanes, bool predicate, local uint *scratch) {
    uint own = (uint)predicate << porter_lane();
#ifdef PORTER_SUBGROUPS
    return lanes & sub_group_reduce_add(own);
#else
    local uint *votes = scratch + porter_thread_rank() / 32;
    scratch[porter_thread_rank()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_or(votes, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    lanes &= *votes;
    barrier(CLK_LOCAL_MEM_FENCE);
    return lanes;
#endif
}

static uint porter_reverse_bytes_uint(uint x) {
    uint reversed = 0;
    for (uint i = 0; i < sizeof(uint); ++i) reversed = reversed << 8 | (x >> 8 * i & 0xff);
    return reversed;
}

static uint porter_reverse_bits(uint x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return porter_reverse_bytes_uint(x);
}

// Sorts each group of 32 keys by their low bits, a bit a pass. A ballot gives each key its new
// place.
// Fused on the input: reverse, xor crc of `side`.
// Fused on the result: xor add of `extra`, invert.
// Launch a grid of groups, and blocks of 32.
PORTER_WARPS
kernel void radix_sort_invert_40(global const uint* input, global const uint* side, global const uint* extra,
                                 global const uint* addend, global uint* output, local uint* scratch) {
    const int BITS = 4;
    local uint keys[32];
    const int group = get_group_id(0);
    const int lane = get_local_id(0);
    const uint lanes_below = (1u << lane) - 1u;

    uint key = input[group * 32 + lane];
    key = porter_reverse_bits(key);
    uint side_value = side[group * 32 + lane];
    side_value = (side_value >> 1) ^ (side_value & 1u ? 0xedb88320u : 0u);
    key ^= side_value;
    for (int bit = 0; bit < BITS; ++bit) {
        const bool is_set = (key >> bit) & 1u;
        const uint ones = porter_ballot(0xffffffffu, is_set, scratch);
        const int ones_below = (int)popcount(ones & lanes_below);
        keys[is_set ? 32 - (int)popcount(ones) + ones_below : lane - ones_below] = key;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        key = keys[lane];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    uint extra_value = extra[lane];
    extra_value += addend[lane];
    key ^= extra_value;
    key = ~key;
    output[group * 32 + lane] = key;
}
