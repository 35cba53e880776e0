// Barriers and warp functions. A warp is 32 work-items with consecutive linear ids. Every work-item of the
// group must reach each of these; `scratch` has a word for each, counted in whole warps. They have no
// branch beside a barrier, since PoCL 3.1 often compiles that wrongly.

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

static uint porter_thread_count(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The last warp of a work-group may have fewer than 32.
static uint porter_lane_count(void) {
    return min(porter_thread_count() - porter_thread_rank() / 32 * 32, 32u);
}

static uint porter_all_lanes(void) { return 0xffffffffu >> (32 - porter_lane_count()); }

static void porter_sync_warp(void) {
#ifdef PORTER_SUBGROUPS
    sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#else
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

// PoCL can lose work-items that come by different paths to the end of a loop or branch with a barrier in it.
static void porter_rejoin(void) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(PORTER_SUBGROUPS)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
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

static int porter_barrier_all(bool predicate, local uint *scratch) {
    return porter_barrier_count(!predicate, scratch) == 0;
}

// Whether the predicate holds for any of the work-items that must reach a warp function together.
static bool porter_any_in_step(bool predicate, local uint *scratch) {
#ifdef PORTER_SUBGROUPS
    return sub_group_any(predicate);
#else
    return porter_barrier_any(predicate, scratch);
#endif
}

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

static int porter_any(uint lanes, bool predicate, local uint *scratch) {
    return porter_ballot(lanes, predicate, scratch) != 0;
}

static int porter_all(uint lanes, bool predicate, local uint *scratch) {
    return porter_ballot(lanes, !predicate, scratch) == 0;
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

static float porter_from_lane_float(float value, uint source, local uint *scratch) {
    return as_float(porter_from_lane_uint(as_uint(value), source, scratch));
}

static ulong porter_from_lane_ulong(ulong value, uint source, local uint *scratch) {
    uint high = porter_from_lane_uint(value >> 32, source, scratch);
    return upsample(high, porter_from_lane_uint(value, source, scratch));
}

static long porter_from_lane_long(long value, uint source, local uint *scratch) {
    return as_long(porter_from_lane_ulong(as_ulong(value), source, scratch));
}

static double porter_from_lane_double(double value, uint source, local uint *scratch) {
    return as_double(porter_from_lane_ulong(as_ulong(value), source, scratch));
}

// `width` cuts the warp into segments, and `source` counts within the caller's.
static TYPE porter_shuffle_TYPE(TYPE value, uint source, uint width, local uint *scratch) {
    return porter_from_lane_TYPE(value, (porter_lane() & -width) | (source & (width - 1)), scratch);
}

// A lane whose source lies before its segment of `width` lanes keeps its own value.
static TYPE porter_shuffle_up_TYPE(TYPE value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane - distance % 32;
    return porter_from_lane_TYPE(value, (source ^ lane) < width ? source : lane, scratch);
}

// A lane whose source lies after its segment of `width` lanes keeps its own value.
static TYPE porter_shuffle_down_TYPE(TYPE value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane + distance % 32;
    return porter_from_lane_TYPE(value, (source ^ lane) < width ? source : lane, scratch);
}

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
static TYPE porter_shuffle_xor_TYPE(TYPE value, uint bits, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane ^ bits % 32;
    return porter_from_lane_TYPE(value, source <= (lane | (width - 1)) ? source : lane, scratch);
}

// Fills `values` with what each lane passes.
static void porter_gather(uint value, private uint *values, local uint *scratch) {
    uint last = porter_lane_count() - 1;
#ifdef PORTER_SUBGROUPS
    for (uint lane = 0; lane < 32; lane++) values[lane] = intel_sub_group_shuffle(value, min(lane, last));
#else
    scratch[porter_thread_rank()] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint lane = 0; lane <= last; lane++) values[lane] = scratch[porter_thread_rank() / 32 * 32 + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// Those of `lanes` that pass the same bits as the caller.
static uint porter_match_32(uint lanes, uint bits, local uint *scratch) {
    uint values[32], alike = 0;
    porter_gather(bits, values, scratch);
    for (uint lane = 0; lane < porter_lane_count(); lane++) alike |= (uint)(values[lane] == bits) << lane;
    return lanes & alike;
}

static uint porter_match_64(uint lanes, ulong bits, local uint *scratch) {
    return porter_match_32(porter_match_32(lanes, bits >> 32, scratch), bits, scratch);
}

#define PORTER_REDUCE(T, identity, combined)                     \
    uint values[32];                                             \
    porter_gather(value, values, scratch);                       \
    T total = identity;                                          \
    for (uint lane = 0; lane < porter_lane_count(); lane++) {    \
        T next = values[lane];                                   \
        if (lanes >> lane & 1) total = combined;                 \
    }                                                            \
    return total

static uint porter_reduce_add(uint lanes, uint value, local uint *scratch) {
    PORTER_REDUCE(uint, 0, total + next);
}

static uint porter_reduce_and(uint lanes, uint value, local uint *scratch) {
    PORTER_REDUCE(uint, ~0u, total & next);
}

static uint porter_reduce_or(uint lanes, uint value, local uint *scratch) {
    PORTER_REDUCE(uint, 0, total | next);
}

static uint porter_reduce_xor(uint lanes, uint value, local uint *scratch) {
    PORTER_REDUCE(uint, 0, total ^ next);
}

static TYPE porter_reduce_min_TYPE(uint lanes, TYPE value, local uint *scratch) {
    PORTER_REDUCE(TYPE, value, min(total, next));
}

static TYPE porter_reduce_max_TYPE(uint lanes, TYPE value, local uint *scratch) {
    PORTER_REDUCE(TYPE, value, max(total, next));
}
