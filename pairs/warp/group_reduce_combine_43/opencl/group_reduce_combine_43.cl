// OpenCL C 1.2. group_reduce_combine_43.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

static uint porter_thread_count(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

static uint porter_thread_rank(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

// The last warp of a work-group may have fewer than 32.
static uint porter_lane_count(void) {
    return min(porter_thread_count() - porter_thread_rank() / 32 * 32, 32u);
}

// The value that lane `source` passes, or 0 if the warp has no such lane.
static uint porter_from_lane_uint(uint value, uint source, local uint *scratch) {
    uint last = porter_lane_count() - 1;
#ifdef PORTER_SUBGROUPS
    value = intel_sub_group_shuffle(value, min(source, last));
#else
    scratch[porter_thread_rank()] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = scratch[porter_thread_rank() / 32 * 32 + min(source, last)];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return source <= last ? value : 0;
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
static uint porter_shuffle_xor_uint(uint value, uint bits, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane ^ bits % 32;
    return porter_from_lane_uint(value, source <= (lane | (width - 1)) ? source : lane, scratch);
}

static uint crc_43(uint x) {
    return (x >> 1) ^ (x & 1u ? 0xedb88320u : 0u);
}

static uint combine_43(uint x, uint y) {
    return x ^ (y + 0x9e3779b9u + (x << 6) + (x >> 2));
}

// Reduces each short row with a group of lanes, so that a warp takes several rows.
// Fused on the input: xor crc of `side`, invert.
// Fused on the result: popcount, combine.
// Launch a grid of ceil_div(rows * 4, 64), and blocks of 64.
PORTER_WARPS
kernel void group_reduce_combine_43(int rows, int cols, global const uint* input, global const uint* side,
                                    global const uint* digest, global uint* dst, local uint* scratch) {
    const int GROUP = 4;
    const int BLOCK = 64;
    const int row = ((uint)get_group_id(0) * BLOCK + (uint)get_local_id(0)) / GROUP;
    const int member = (uint)get_local_id(0) % GROUP;

    // Lanes past the last row stay, since all must take part in the shuffles.
    uint row_xor = 0u;
    for (int col = member; row < rows && col < cols; col += GROUP) {
        uint value = input[row * cols + col];
        uint side_value = side[row];
        side_value = crc_43(side_value);
        value ^= side_value;
        value = ~value;
        row_xor ^= value;
    }
    #pragma unroll
    for (int delta = GROUP / 2; delta > 0; delta /= 2) {
        row_xor ^= porter_shuffle_xor_uint(row_xor, delta, GROUP, scratch);
    }
    if (member == 0 && row < rows) {
        row_xor += (int)popcount(row_xor);
        row_xor = combine_43(row_xor, digest[row]);
        dst[row] = row_xor;
    }
}
