// OpenCL C 1.2. hadamard_squareplus_21.kernels.json describes each kernel's arguments.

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

static float porter_from_lane_float(float value, uint source, local uint *scratch) {
    return as_float(porter_from_lane_uint(as_uint(value), source, scratch));
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
static float porter_shuffle_xor_float(float value, uint bits, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane ^ bits % 32;
    return porter_from_lane_float(value, source <= (lane | (width - 1)) ? source : lane, scratch);
}

static float shrink_21(float x, float y) {
    return copysign(fmax(fabs(x) - y, 0.0f), x);
}

// Takes the Walsh-Hadamard transform of each group of values, by exchanges between lanes.
// Fused on the input: scale, shrink.
// Fused on the result: normalise, centre, swiglu, squareplus, skip connection, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
PORTER_WARPS
kernel void hadamard_squareplus_21(global float* output, global const float* input,
                                   global const float* variance, global const float* centre,
                                   global const float* up, float scale, float lambda, float alpha, int rows,
                                   local uint* scratch) {
    const int GROUP = 16;
    const int lane = get_local_id(0) & 31;
    const int row = (uint)get_global_id(0) >> 5;
    bool active = row < rows;  // the whole warp leaves together

    float value = active ? input[row * 32 + lane] : 0.0f;
    if (active) {
        value *= scale;
        value = shrink_21(value, lambda);
    }
    for (int bit = 1; bit < GROUP; bit <<= 1) {
        const float other = porter_shuffle_xor_float(active ? value : 0.0f, bit, 32, scratch);
        if (active) value = lane & bit ? other - value : other + value;
        porter_rejoin();
    }
    if (active) {
        value *= alpha;
        value *= rsqrt(variance[row] + 1e-5f);
        value -= centre[row * 32 + lane];
        const float skip = value;
        const float up_value = up[row * 32 + lane];
        value = value * up_value / (1.0f + exp(-up_value));
        value = 0.5f * (value + sqrt(value * value + 4.0f));
        value += skip;
        output[row * 32 + lane] += value;
    }
}
