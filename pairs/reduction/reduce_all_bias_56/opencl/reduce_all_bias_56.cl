// OpenCL C 1.2. reduce_all_bias_56.kernels.json describes each kernel's arguments.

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

static int porter_from_lane_int(int value, uint source, local uint *scratch) {
    return as_int(porter_from_lane_uint(as_uint(value), source, scratch));
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
static int porter_shuffle_xor_int(int value, uint bits, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane ^ bits % 32;
    return porter_from_lane_int(value, source <= (lane | (width - 1)) ? source : lane, scratch);
}

static int warp_min_56(int x, local uint* scratch) {
    for (int delta = 1; delta < 32; delta <<= 1) {
        x = min(x, porter_shuffle_xor_int(x, delta, 32, scratch));
    }
    return x;
}

// Reduces an array: each block takes a share of it, in strides of the grid.
// Fused on the input: reflect, halve, bias.
// Launch a grid of blocks, and blocks of 128.
PORTER_WARPS
kernel void reduce_all_bias_56_128(int n, int pivot, global const char* input, global const char* bias,
                                   global int* partials, local uint* scratch) {
    const int tid = get_local_id(0);
    const int block = get_group_id(0);

    int block_min = INT_MAX;
    for (int i = block * 128 + tid; i < n; i += get_num_groups(0) * 128) {
        int value = input[i];
        value = value > pivot ? 2 * pivot - value : value;
        value = (value + (value > 0)) / 2;
        value += bias[i];
        block_min = min(block_min, value);
    }

    local int block_min_parts[4];
    block_min = warp_min_56(block_min, scratch);
    if (tid % 32 == 0) block_min_parts[tid / 32] = block_min;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    block_min = block_min_parts[0];
    for (int part = 1; part < 128 / 32; ++part) {
        block_min = min(block_min, block_min_parts[part]);
    }

    if (tid == 0 && block * 128 < n) partials[block] = block_min;
}
