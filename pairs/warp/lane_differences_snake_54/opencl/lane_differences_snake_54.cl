// OpenCL C 1.2. lane_differences_snake_54.kernels.json describes each kernel's arguments.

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

static float porter_from_lane_float(float value, uint source, local uint *scratch) {
    return as_float(porter_from_lane_uint(as_uint(value), source, scratch));
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

// A lane whose source lies after its segment of `width` lanes keeps its own value.
static float porter_shuffle_down_float(float value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane + distance % 32;
    return porter_from_lane_float(value, (source ^ lane) < width ? source : lane, scratch);
}

// A lane whose source lies before its segment of `width` lanes keeps its own value.
static float porter_shuffle_up_float(float value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane - distance % 32;
    return porter_from_lane_float(value, (source ^ lane) < width ? source : lane, scratch);
}

// Takes differences between neighbours, which lanes pass to each other. Warps overlap by a lane at
// each end.
// Fused on the input: plus scale of `side`, mish.
// Fused on the result: arctan, snake.
// Launch a grid of 2, and blocks of 96.
PORTER_WARPS
kernel void lane_differences_snake_54(global const float* restrict input, global const float* restrict side,
                                      global float* result, int n, int pieces, float scale,
                                      local uint* scratch) {
    const int lane = get_local_id(0) % 32;
    const int block_warps = get_local_size(0) / 32;
    bool looping = true;
    for (int piece = get_group_id(0) * block_warps + get_local_id(0) / 32;
         porter_any_in_step(looping = looping && piece < pieces, scratch);
         piece += get_num_groups(0) * block_warps) {
        const int i = piece * 30 + lane - 1;
        float value = 0.0f;
        if (looping && i >= 0 && i < n) {
            value = input[i];
            float side_value = side[i];
            side_value *= scale;
            value += side_value;
            value *= tanh(log1p(exp(value)));
        }
        const float before = porter_shuffle_up_float(looping ? value : 0.0f, 1, 32, scratch);
        const float after = porter_shuffle_down_float(looping ? value : 0.0f, 1, 32, scratch);
        if (looping && lane > 0 && lane < 31 && i < n) {
            float change = fmax(before, after) - value;
            change = 0.63661977f * atan(change);
            change = change + sin(change) * sin(change);
            result[i] = change;
        }
        porter_rejoin();
    }
}
