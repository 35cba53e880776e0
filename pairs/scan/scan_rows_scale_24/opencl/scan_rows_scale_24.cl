// OpenCL C 1.2. scan_rows_scale_24.kernels.json describes each kernel's arguments.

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

// `width` cuts the warp into segments, and `source` counts within the caller's.
static float porter_shuffle_float(float value, uint source, uint width, local uint *scratch) {
    return porter_from_lane_float(value, (porter_lane() & -width) | (source & (width - 1)), scratch);
}

// A lane whose source lies before its segment of `width` lanes keeps its own value.
static float porter_shuffle_up_float(float value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane - distance % 32;
    return porter_from_lane_float(value, (source ^ lane) < width ? source : lane, scratch);
}

static float prelu_24(float x, float y) {
    return fmax(x, 0.0f) + y * fmin(x, 0.0f);
}

// Scans each row of a matrix, a warp a row. A carry links the pieces of 32 columns.
// Fused on the input: magnitude, swiglu, prelu.
// Fused on the result: gain, scale.
// Launch a grid of ceil_div(rows, 4), and blocks of 128.
PORTER_WARPS
kernel void scan_rows_scale_24(global const float* restrict input, global const float* restrict up,
                               global const float* restrict slopes, global const float* restrict gain,
                               global float* output, int rows, int cols, float alpha, float scale,
                               local uint* scratch) {
    const int lane = get_local_id(0) % 32;
    const int row = (uint)get_global_id(0) >> 5;
    bool active = row < rows;  // the whole warp leaves together

    float carry = 0.0f;
    for (int first = 0; first < cols; first += 32) {
        const int col = first + lane;
        float running_sum = 0.0f;
        if (active && col < cols) {
            running_sum = input[row * cols + col];
            running_sum = fabs(running_sum);
            const float up_value = up[col];
            running_sum = running_sum * up_value / (1.0f + exp(-up_value));
            running_sum = prelu_24(running_sum, slopes[row * cols + col]);
        }
        #pragma unroll
        for (int delta = 1; delta < 32; delta <<= 1) {
            const float below = porter_shuffle_up_float(active ? running_sum : 0.0f, delta, 32, scratch);
            if (active && lane >= delta) running_sum += below;
            porter_rejoin();
        }
        if (active) running_sum += carry;
        carry = porter_shuffle_float(active ? running_sum : 0.0f, 31, 32, scratch);
        if (active && col < cols) {
            running_sum *= alpha;
            running_sum *= gain[row * cols + col];
            running_sum *= scale;
            output[row * cols + col] = running_sum;
        }
        porter_rejoin();
    }
}
