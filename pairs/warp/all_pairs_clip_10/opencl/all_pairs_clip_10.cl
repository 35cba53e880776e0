// OpenCL C 1.2. all_pairs_clip_10.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

// PoCL can lose work-items that come by different paths to the end of a loop or branch with a barrier in it.
static void porter_rejoin(void) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(PORTER_SUBGROUPS)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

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

// `width` cuts the warp into segments, and `source` counts within the caller's.
static int porter_shuffle_int(int value, uint source, uint width, local uint *scratch) {
    return porter_from_lane_int(value, (porter_lane() & -width) | (source & (width - 1)), scratch);
}

// Compares each value with all 32 in its row, which the lanes pass round.
// Fused on the input: quantise.
// Fused on the result: distance, residual, clip, plus halve of `side`, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
PORTER_WARPS
kernel void all_pairs_clip_10(int rows, int quantum, int unit, int limit, global const short* restrict input,
                              global const short* restrict target, global const short* restrict residual,
                              global const short* restrict side, global int* dst, local uint* scratch) {
    const int lane = get_local_id(0) % 32;
    const int row = (uint)get_global_id(0) / 32;
    bool active = row < rows;  // the whole warp leaves together

    int mine = active ? input[row * 32 + lane] : 0;
    if (active) mine = mine / quantum * quantum;
    int sum = 0;
    for (int step_ = 0; step_ < 32; ++step_) {
        const int theirs = porter_shuffle_int(active ? mine : 0, (lane + step_) % 32, 32, scratch);
        if (active) sum += max(theirs - mine, 0);
        porter_rejoin();
    }
    if (active) {
        sum /= unit;
        sum = (int)abs(sum - target[row * 32 + lane]);
        sum += residual[row * 32 + lane];
        sum = min(max(sum, -limit), limit);
        int side_value = side[row * 32 + lane];
        side_value = (side_value + (side_value > 0)) / 2;
        sum += side_value;
        dst[row * 32 + lane] += sum;
    }
}
