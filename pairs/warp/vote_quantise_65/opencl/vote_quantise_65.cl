// OpenCL C 1.2. vote_quantise_65.kernels.json describes each kernel's arguments.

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

// A barrier that returns the number of work-items for which the predicate holds.
static int porter_barrier_count(bool predicate, local uint *scratch) {
    scratch[porter_thread_rank()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_add(scratch, predicate);
    barrier(CLK_LOCAL_MEM_FENCE);
    int count = *scratch;
    barrier(CLK_LOCAL_MEM_FENCE);
    return count;
}

static int porter_barrier_any(bool predicate, local uint *scratch) {
    return porter_barrier_count(predicate, scratch) != 0;
}

// Whether the predicate holds for any of the work-items that must reach a warp function together.
static bool porter_any_in_step(bool predicate, local uint *scratch) {
#ifdef PORTER_SUBGROUPS
    return sub_group_any(predicate);
#else
    return porter_barrier_any(predicate, scratch);
#endif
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

// The position of the lowest set bit, from 1, or 0 if there is none.
static int porter_ffs_int(int x) {
    return x == 0 ? 0 : 8 * (int)sizeof(int) - (int)clz((int)(x & ~(int)((ulong)x - 1)));
}

// PoCL can lose work-items that come by different paths to the end of a loop or branch with a barrier in it.
static void porter_rejoin(void) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(PORTER_SUBGROUPS)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

static uint porter_thread_count(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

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

// `width` cuts the warp into segments, and `source` counts within the caller's.
static int porter_shuffle_int(int value, uint source, uint width, local uint *scratch) {
    return porter_from_lane_int(value, (porter_lane() & -width) | (source & (width - 1)), scratch);
}

// Packs the signs of each 32 values into a word, and gives each value the count of its word's set
// bits as a weight.
// Fused on the result: distance, shift, plus leaky_relu of `side`, gain, quantise, accumulate.
// Launch a grid of 2, and blocks of 96.
PORTER_WARPS
kernel void vote_quantise_65(global uint* signs, global int* dst, global const int* input,
                             global const int* target, global const int* side, global const int* gain,
                             int zero_point, int quantum, int n, int words, local uint* scratch) {
    const int lane = get_local_id(0) & 31;
    const int block_warps = get_local_size(0) / 32;
    bool looping = true;
    for (int word = get_group_id(0) * block_warps + get_local_id(0) / 32;
         porter_any_in_step(looping = looping && word < words, scratch);
         word += get_num_groups(0) * block_warps) {
        const int i = word * 32 + lane;
        int value = looping ? (i < n ? input[i] : 0) : 0;
        const uint votes = porter_ballot(0xffffffffu, looping && value > 0, scratch);
        if (looping && lane == 0) signs[word] = votes;
        const int leader = max(porter_ffs_int((int)votes) - 1, 0);
        // relative to the first positive value
        value -= porter_shuffle_int(looping ? value : 0, leader, 32, scratch) / 2;
        if (looping && i < n) {
            value = value * (int)popcount(votes) / 16;
            value = (int)abs(value - target[i]);
            value -= zero_point;
            int side_value = side[i];
            side_value = side_value < 0 ? side_value / 4 : side_value;
            value += side_value;
            value *= gain[i];
            value = value / quantum * quantum;
            dst[i] += value;
        }
        porter_rejoin();
    }
}
